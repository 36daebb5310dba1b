"""Fills the frames in training/data/frames, so that the commonest wordings are seen with many different spans."""

import random
import re
from collections import defaultdict
from collections.abc import Iterable

from training.examples import DATA
from training.tagger.lines import Line, groups_of, parse

_CHOICE = re.compile(r"<([^<>]*)>")
_BLANK = re.compile(r"\$([a-z]+)(\d?)")
# Each blank, with the intent and span of the written lines whose words fill it.
_FILLED_FROM = {
    "item": ("list_add", "item"), "list": ("list_add", "list"), "job": ("todo", "item"), "task": ("remind", "title"),
    "event": ("event", "title"), "dish": ("timer", "title"), "when": ("remind", "when"), "at": ("event", "when"),
    "length": ("timer", "when"), "wake": ("alarm", "when"), "to": ("move", "when"), "old": ("cancel", "old"),
    "note": ("note", "text"), "name": ("note", "title"), "fact": ("remember", "text"), "topic": ("forget", "text"),
    "order": ("directive", "text"),
}  # fmt: skip
_AND = {"en": "and", "de": "und"}


def framed_lines(written: Iterable[Line], count: int, rng: random.Random) -> list[Line]:
    spans: dict[tuple[str, str, str], set[str]] = defaultdict(set)
    for line in written:
        for group in groups_of(line):
            spans[line.language, group[0].intents[0], group[0].spans[0]].add(" ".join(word.text for word in group))
    frames = [
        (frame, path.stem)
        for path in sorted((DATA / "frames").glob("*.txt"))
        for frame in path.read_text("utf-8").splitlines()[1:]
    ]
    # Telling one item from the next is the hardest part, and needs the most examples.
    weights = [3 if "$items" in frame else 1 for frame, _ in frames]
    words = {(tongue, name): sorted(spans[tongue, *kind]) for tongue in _AND for name, kind in _FILLED_FROM.items()}
    return [
        parse(_filled(frame, language, words, rng), language)
        for frame, language in rng.choices(frames, weights, k=count)
    ]


def _filled(frame: str, language: str, words: dict[tuple[str, str], list[str]], rng: random.Random) -> str:
    """A blank that comes twice gets the same words."""
    while _CHOICE.search(frame):
        frame = _CHOICE.sub(lambda choice: rng.choice(choice[1].split("/")), frame)
    *first, last = (f"[item $item{number}]" for number in range(3, 3 + rng.choice((1, 1, 2, 2, 3, 3, 4))))
    between = rng.choice((" ", " ", ", "))
    before_last = rng.choice((between, f" {_AND[language]} ", f" {_AND[language]} "))
    frame = frame.replace("$items", between.join(first) + before_last + last if first else last)
    chosen = {blank: rng.choice(words[language, blank[0]]) for blank in _BLANK.findall(frame)}
    return _BLANK.sub(lambda blank: chosen[blank[1], blank[2]], frame)
