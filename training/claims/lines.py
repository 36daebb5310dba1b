"""The lines that the reader of claims learns from."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

DATA = Path(__file__).parents[1] / "data"
_DRAWS_PER_PATTERN = 45
_CHOICE = re.compile(r"\(([^()]*\|[^()]*)\)")
# Intents of the tagger's lines that change nothing, or that nobody asked for.
_NO_REQUEST = {"list_read", "agenda", "find", "mention", "directive"}


@dataclass(frozen=True)
class Line:
    """`label` is one of the reader's, or "assent": a claim after a request, and talk after anything else."""

    label: str
    sentence: str
    message: str = ""
    weight: float = 1.0


def rows_of(path: Path) -> list[str]:
    return [row for row in path.read_text("utf-8").splitlines() if row.strip() and not row.startswith("#")]


def written_lines() -> Iterator[Line]:
    for path in sorted(DATA.glob("claims/replies*.txt")):
        for label, text in (row.split("\t") for row in rows_of(path)):
            message, _, sentence = text.rpartition(" >> ")
            yield Line(label, sentence, message)


def drawn_lines(rng: random.Random) -> Iterator[Line]:
    for label, sentence in _drawn_from("claims/patterns.*.txt", rng):
        yield Line(label, sentence, weight=0.4)


def messages(rng: random.Random) -> Iterator[tuple[str, str]]:
    """The tagger's lines without their marks, and requests for texts, each with what it asks for."""
    for path in sorted(DATA.glob("requests/*.txt")):
        for row in rows_of(path):
            marked = row.rpartition(" >> ")[2]
            intents = set(re.findall(r"\{(\w+)\|", marked))
            yield re.sub(r"\{\w+\||\[\w+ |[\]}]", "", marked), "write" if intents - _NO_REQUEST else "talk"
    yield from ((text, label) for label, text in _drawn_from("claims/messages.*.txt", rng))


def _drawn_from(files: str, rng: random.Random) -> Iterator[tuple[str, str]]:
    for path in sorted(DATA.glob(files)):
        rows = [row.split("\t") for row in rows_of(path)]
        slots = {name: options.split("|") for name, options in rows if name.startswith("$")}
        for label, pattern in (row for row in rows if row[0] not in slots):
            draws = max(_DRAWS_PER_PATTERN, 3 * pattern.count("|"))
            yield from ((label, text) for text in sorted({_drawn(pattern, slots, rng) for _ in range(draws)}))


def _drawn(pattern: str, slots: dict[str, list[str]], rng: random.Random) -> str:
    slot = re.compile("|".join(re.escape(name) for name in sorted(slots, key=len, reverse=True)))
    while _CHOICE.search(pattern):
        pattern = _CHOICE.sub(lambda found: rng.choice(found[1].split("|")), pattern)
    while slot.search(pattern):
        pattern = slot.sub(lambda found: rng.choice(slots[found[0]]), pattern)
    text = " ".join(pattern.split()).replace(" ,", ",")
    return text[0].upper() + text[1:]
