"""The one sentence splitter."""

import re
from collections.abc import Iterator

from novaberg_app import packs

_END = re.compile(r"(?<![.!?…])[.!?…]++[\"'“”’«»)*]*+(?=\s)|[。！？]+|\n")
_ABBREVIATION = re.compile(rf"\b(?:(?i:{packs.words('sentences.abbreviation')})|{packs.words('sentences.weekday')})$")
_ORDINAL = re.compile(
    rf"(?i)(?:\b(?:{packs.words('sentences.before_an_ordinal')}) \d\d?|\b\d\d?\.\d\d?|^\s*\d\d?)$",
)
_BEFORE_NO_END = re.compile(rf" (?:{packs.words('sentences.month')}|[a-zäöü])")
_MAY_END_ONE = re.compile(r"(?:[ap]\.m|\d)$")
_STARTS_ONE = re.compile(rf"\s+(?:{packs.words('sentences.starts_one')})\b")
_SPACE = re.compile(r"\s*")
_CHARACTERS_BEFORE = 16


def sentence_ends(text: str) -> Iterator[int]:
    """Yield the place after each mark or line that ends a sentence. "Dr. Ruiz" and "am 3. Mai" stay whole."""
    start = 0
    for end in _END.finditer(text):
        if end[0] != "." or _is_a_full_stop(text[max(start, end.start() - _CHARACTERS_BEFORE) : end.start()], end):
            start = end.end()
            yield start


def _is_a_full_stop(before: str, dot: re.Match[str]) -> bool:
    if _MAY_END_ONE.search(before) and not before.strip().isdigit() and _STARTS_ONE.match(dot.string, dot.end()):
        return True
    is_a_day = re.search(r"(?<![\d:])\d\d?$", before) and _BEFORE_NO_END.match(dot.string, dot.end())
    return not (is_a_day or _ABBREVIATION.search(before) or _ORDINAL.search(before))


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """Yield spans that add up to the text. Each has the space that follows its sentence."""
    start = 0
    for end in sentence_ends(text):
        if end > start and (space := _SPACE.match(text, end)):
            yield start, space.end()
            start = space.end()
    if start < len(text):
        yield start, len(text)


def sentences_of(text: str) -> list[str]:
    """Return sentences that add up to the text."""
    return [text[start:end] for start, end in sentence_spans(text)]


def sentences(text: str) -> list[str]:
    """Return the sentences without the space between them."""
    return [each.strip() for each in sentences_of(text) if each.strip()]


def first_whole_sentence(text: str, start: int = 0) -> int | None:
    """Return where the first sentence after `start` ends in a text that is still being written, without its space."""
    for end in sentence_ends(text):
        # After a number, only the next word tells a date from an end.
        if text[end - 2 : end - 1].isdigit() and text[end - 1] == "." and not re.match(r"\s+\S+\s", text[end:]):
            return None
        if (end := len(text[:end].rstrip())) > start:
            return end
    return None
