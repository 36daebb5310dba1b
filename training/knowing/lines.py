"""Reads the files in training/data/knowing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).parents[1] / "data" / "knowing"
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


def lines_of(name: str, language: str = "*") -> Iterator[str]:
    for file in sorted(FOLDER.glob(f"{name}.{language}.txt")):
        yield from (line for line in file.read_text("utf-8").splitlines() if line.strip() and line[0] != "#")


def rows_of(name: str) -> list[list[str]]:
    return [[field.strip() for field in line.split("|")] for line in lines_of(name)]


def restated() -> list[Restated]:
    return [*_restated("de"), *_restated("en")]


def _restated(language: str) -> Iterator[Restated]:
    message = ""
    for line in lines_of("sentences", language):
        if line.startswith("> "):
            message = line[2:]
            continue
        labels, _, marked = line.partition(" | ")
        spans = []
        for found in _MARKED.finditer(marked):
            start = found.start() - 2 * len(spans)
            spans.append((start, start + len(found[0]) - 2, found.lastgroup))
        yield Restated(message, _MARKED.sub(lambda found: found[0][1:-1], marked), *labels.split(), spans, language)
