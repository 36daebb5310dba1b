"""Reads the files in training/data/knowing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

FOLDER = Path(__file__).parents[1] / "data" / "knowing"
_LANGUAGES = ("de", "en")
_MARKED = re.compile(r"\{(?P<name>[^}]+)\}|<(?P<role>[^>]+)>|\[(?P<value>[^\]]+)\]")


@dataclass(frozen=True)
class Restated:
    message: str
    sentence: str
    standing: str
    kind: str
    about: str
    spans: list[tuple[int, int, str]]
    language: str


@dataclass(frozen=True)
class Asked:
    """A question about a message. Without `best`, the sentence that answers it, the message does not."""

    message: str
    sentences: list[str]
    question: str
    best: str | None
    true: str | None
    wrong: str
    language: str


def lines_of(name: str, language: str = "*") -> Iterator[str]:
    for file in sorted(FOLDER.glob(f"{name}.{language}.txt")):
        yield from (line for line in file.read_text("utf-8").splitlines() if line.strip() and line[0] != "#")


def rows_of(name: str, language: str = "*") -> list[list[str]]:
    return [[field.strip() for field in line.split("|")] for line in lines_of(name, language)]


def blocks_of(name: str, language: str = "*", folder: Path = FOLDER) -> Iterator[tuple[str, list[str]]]:
    for file in sorted(folder.glob(f"{name}.{language}.txt")):
        lines = (line.strip() for line in file.read_text("utf-8").splitlines() if not line.startswith("#"))
        yield from ((file.suffixes[0][1:], list(block)) for is_text, block in groupby(lines, bool) if is_text)


def restated(*names: str) -> list[Restated]:
    return [
        each
        for name in names or ("sentences", "diaries", "implied")
        for language in _LANGUAGES
        for each in _restated(name, language)
    ]


def unfounded() -> Iterator[tuple[str, str]]:
    """Yield messages, each with a sentence that it does not show to be true."""
    message = ""
    for line in lines_of("implied"):
        message = line[2:] if line.startswith("> ") else message
        if line.startswith("- "):
            yield message, line[2:]


def asked() -> Iterator[Asked]:
    for language in _LANGUAGES:
        told, message = list(_restated("diaries", language)), ""
        for line in lines_of("diaries", language):
            message = line[2:] if line.startswith("> ") else message
            if line[0] in "?!":
                question, *rest, wrong = (field.strip() for field in line[2:].split("|"))
                sentences = [each.sentence for each in told if each.message == message]
                best, true = (sentences[int(rest[0]) - 1], rest[1]) if rest else (None, None)
                yield Asked(message, sentences, question, best, true, wrong, language)


def _restated(name: str, language: str) -> Iterator[Restated]:
    message = ""
    for line in (each for each in lines_of(name, language) if each[0] not in "?!-"):
        if line.startswith("> "):
            message = line[2:]
            continue
        labels, _, marked = line.partition(" | ")
        spans = []
        for found in _MARKED.finditer(marked):
            start = found.start() - 2 * len(spans)
            spans.append((start, start + len(found[0]) - 2, found.lastgroup))
        yield Restated(message, _MARKED.sub(lambda found: found[0][1:-1], marked), *labels.split(), spans, language)
