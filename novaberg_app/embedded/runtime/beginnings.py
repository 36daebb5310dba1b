"""Writes the beginning of a reply while its message is still a draft, for the case that it is sent as it is."""

from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from threading import Event, Lock, Thread

from novaberg_app.embedded.runtime.writing import Answer, Writer
from novaberg_app.errors import Postponed

# A reply is sent by the sentence, and this is enough for most first ones.
_TOKENS = 32


@dataclass(frozen=True)
class _Beginning:
    answer: Answer
    thread: Thread
    dropped: Event


class Beginnings:
    """Holds one, for the latest draft. Safe to share between threads."""

    def __init__(self, writer: Writer) -> None:
        self._writer, self._lock = writer, Lock()
        self._latest: _Beginning | None = None

    def start(self, draft: Answer) -> None:
        """Return at once."""
        dropped = Event()
        answer = Answer(draft.prompt, _TOKENS, draft.temperature, None, draft.priority, draft.conversation)
        answer.is_unwanted = dropped.is_set
        with self._lock:
            self._stop()
            self._latest = _Beginning(answer, Thread(target=self._write, args=(answer,), daemon=True), dropped)
            self._latest.thread.start()

    def take(self, wanted: Answer) -> list[int]:
        """Return the tokens that were written for this very request. Any other of its conversation drops them."""
        with self._lock:
            if not self._latest or self._latest.answer.conversation != wanted.conversation:
                return []
            self._stop()
            begun, self._latest = self._latest.answer, None
        is_the_same = (begun.prompt, begun.temperature, None) == (wanted.prompt, wanted.temperature, wanted.schema)
        return begun.tokens if is_the_same else []

    def _stop(self) -> None:
        if self._latest:
            self._latest.dropped.set()
            # Until it has given its cache back, the next request would have to copy that.
            self._latest.thread.join()

    def _write(self, answer: Answer) -> None:
        with suppress(Postponed):
            deque(self._writer.write(answer), maxlen=0)
