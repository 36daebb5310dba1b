"""Messages with a label on each word, and the reader of the model-labelled files in training/data/requests."""

import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass

from novaberg_app.nlp.tagger.labels import INTENTS, SPANS, TALK
from novaberg_app.nlp.tagger.words import WORD
from training.examples import DATA

_MARKUP = re.compile(r"(\{\w+\||\[\w+ |[\]}])")
_HELD_OUT_ONE_IN = 20


@dataclass(frozen=True)
class Word:
    """`intents` and `spans` hold all labels that would be right. What is None is not trained."""

    text: str
    intents: tuple[str, ...] = (TALK,)
    spans: tuple[str, ...] = ("none",)
    opens_request: bool | None = False
    opens_span: bool | None = False


@dataclass(frozen=True)
class Line:
    words: tuple[Word, ...]
    language: str
    before: str = ""

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def intents(self) -> list[str]:
        return [word.intents[0] for word in self.words if word.opens_request]

    @property
    def key(self) -> str:
        return key_of(self.text)

    @property
    def is_held_out(self) -> bool:
        return zlib.crc32(self.key.encode()) % _HELD_OUT_ONE_IN == 0


def key_of(text: str) -> str:
    """The same for two messages that differ only in case and marks."""
    return "".join(re.findall(r"\w+", text.lower()))


def talk(text: str, language: str, intents: tuple[str, ...] = (TALK,)) -> Line:
    """With more `intents` than talk, nothing is known about the spans."""
    labels = () if intents == (TALK,) else (intents, SPANS, None, None)
    return Line(tuple(Word(word[0], *labels) for word in WORD.finditer(text)), language)


def groups_of(line: Line) -> Iterator[list[Word]]:
    """Yield each span as a whole, and each other word alone."""
    group: list[Word] = []
    for word in line.words:
        if group and (word.opens_span or not group[0].opens_span or word.spans != group[0].spans):
            yield group
            group = []
        group.append(word)
    yield group


def written_lines() -> list[Line]:
    return [
        parse(line, path.suffixes[0].lstrip("."))
        for path in sorted((DATA / "requests").glob("*.txt"))
        for line in path.read_text("utf-8-sig").splitlines()
        if line.strip() and not line.startswith("#")
    ]


def spare_spans() -> list[Line]:
    """The choices in training/data/spans, each as a line that holds nothing but one span."""
    lines = []
    for path in sorted((DATA / "spans").glob("*.txt")):
        for row in path.read_text("utf-8").splitlines()[1:]:
            kind, choices = row.split(": ", 1)
            intent, span = kind.split()
            lines += [parse(f"{{{intent}|[{span} {choice}]}}", path.stem) for choice in choices.split(" | ")]
    return lines


def parse(marked: str, language: str) -> Line:
    """Read a line such as `earlier message >> well, {remind|ping me [when at 8]}`. Raises ValueError."""
    before, _, message = marked.rpartition(" >> ")
    try:
        return Line(tuple(_words(message)), language, before)
    except ValueError as error:
        raise ValueError(f"{error} in: {marked}") from None


def _words(message: str) -> Iterator[Word]:
    intent, span, opens_request, opens_span = TALK, "none", False, False
    for piece in _MARKUP.split(message):
        if not _MARKUP.fullmatch(piece):
            for word in WORD.finditer(piece):
                yield Word(word[0], (intent,), (span,), opens_request, opens_span)
                opens_request = opens_span = False
        elif piece[0] == "{" and intent == TALK and piece[1:-1] in INTENTS:
            intent, opens_request = piece[1:-1], True
        elif piece[0] == "[" and span == "none" and piece[1:-1] in SPANS:
            span, opens_span = piece[1:-1], True
        elif piece == "]" and span != "none":
            span = "none"
        elif piece == "}" and intent != TALK and span == "none":
            intent = TALK
        else:
            raise ValueError(f"Unknown or misplaced {piece!r}")
    if (intent, span) != (TALK, "none"):
        raise ValueError("Unclosed mark")
