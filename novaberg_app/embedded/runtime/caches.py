"""Keeps what was read of several prompts, and finds the parts that a new prompt can do with."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path
from threading import Lock

from novaberg_app.embedded.runtime.network import Cache, Network

# With the default context and model this is 1.5 GB: a few conversations, and the prompts of the background work.
_CONTEXTS_KEPT, _MOST_CACHES = 2.5, 16
# A shorter stretch is likely to be a turn of phrase, which meant something else where it stood.
_SHORTEST_MOVED = 24
# The prompt's end is always read, so that it is read in the light of all that stands before it.
_ALWAYS_READ = 8


@dataclass(frozen=True)
class Stretch:
    """`count` tokens of `source` from `start` on, which the prompt has at `place`."""

    place: int
    source: Cache
    start: int
    count: int


class Caches:
    def __init__(self, network: Network) -> None:
        self._network, self._lock = network, Lock()
        self._kept: list[Cache] = []

    @contextmanager
    def lend(self, prompt: Sequence[int], conversation: str) -> Iterator[tuple[Cache, list[Stretch]]]:
        """Lend a cache with the longest known start of the prompt, and the later stretches that were read before.

        A start is the same wherever it was read. A stretch that has moved carries traces of what stood before it,
        so it is taken only from the same `conversation`.
        """
        with self._lock:
            cache, moved = self._prepared(prompt, conversation)
            used = {cache, *(each.source for each in moved)}
            for each in used:
                each.users += 1
        try:
            yield cache, moved
        finally:
            with self._lock:
                for each in used:
                    each.users -= 1
                self._put_back(cache, replaced=used - {cache})

    def save(self, conversation: str, file: Path) -> None:
        """Write the conversation's latest cache, if there is one."""
        with self._lock:
            for cache in [each for each in self._kept if each.conversation == conversation][-1:]:
                self._network.save(cache, file)

    def restore(self, file: Path) -> None:
        """Take over what was saved. The file goes, so that nothing that is forgotten later stays on disk."""
        with self._lock:
            self._kept += filter(None, [self._network.restored(file)])
        file.unlink(missing_ok=True)

    def _prepared(self, prompt: Sequence[int], conversation: str) -> tuple[Cache, list[Stretch]]:
        known = {each: _shared_start(each.tokens[:], prompt[:-1]) for each in self._kept}
        best = max(known, key=lambda each: (known[each], each.conversation == conversation), default=None)
        start = known[best] if best else 0
        own = [each for each in self._kept if conversation and each.conversation == conversation]
        options = (_moved(each, prompt, start) for each in own)
        moved = max(options, key=lambda stretches: sum(each.count for each in stretches), default=[])
        if best and best.conversation == conversation and not (moved or best.users) and 2 * start >= len(best.tokens):
            del best.tokens[start:]
            return best, []
        cache = self._network.new_cache(conversation)
        self._kept.append(cache)
        if best:
            self._network.take_over(cache, best, 0, start)
        return cache, moved

    def _put_back(self, cache: Cache, replaced: set[Cache]) -> None:
        """A cache is `replaced` once all that it had to give was taken over, and else goes when it is the oldest."""
        cache.longest = max(cache.longest, len(cache.tokens))
        own = [each for each in self._kept if cache.conversation and each.conversation == cache.conversation]
        # Reading ahead is often cut off. What it leaves would pile up, and push the other prompts out.
        share = 0.5 if cache.is_whole else 1
        outgrown = (each for each in own if _shared_start(each.tokens[:], cache.tokens[:]) >= share * len(each.tokens))
        spent = {each for each in (*outgrown, *(replaced if cache.is_whole else ())) if not each.users}
        self._kept = [*(each for each in self._kept if each is not cache and each not in spent), cache]
        for oldest in [each for each in self._kept[:-1] if not each.users]:
            size = sum(each.longest for each in self._kept)
            if size > _CONTEXTS_KEPT * self._network.context or len(self._kept) > _MOST_CACHES:
                self._kept.remove(oldest)


def _shared_start(one: Sequence[int], other: Sequence[int]) -> int:
    differing = (at for at, (ours, theirs) in enumerate(zip(one, other, strict=False)) if ours != theirs)
    return next(differing, min(len(one), len(other)))


def _moved(source: Cache, prompt: Sequence[int], start: int) -> list[Stretch]:
    same = _shared_start(source.tokens[:], prompt[:start])
    matcher = SequenceMatcher(None, source.tokens[same:], prompt[start:-_ALWAYS_READ], autojunk=False)
    return [
        Stretch(start + new, source, same + old, count)
        for old, new, count in matcher.get_matching_blocks()
        if count >= _SHORTEST_MOVED
    ]
