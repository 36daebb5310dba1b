"""Tells the user's own words from what they quote, report or paste."""

import re

from novaberg_app import packs
from novaberg_app.domain.sentences import sentence_spans
from novaberg_app.nlp.patterns import rx

_WORDS = packs.Words("message")
_LONGEST_COMMAND = 500
_MOST_SENTENCES = 60
QUOTED = re.compile(
    r"""```.*?(?:```|$)|["„“][^"„“”]*["“”]|(?<!\w)['‘‚][^'‘’]*['’‘](?!\w)|^>.*?$""", re.DOTALL | re.MULTILINE
)
REPORTING = rf"{_WORDS.reporting}\b[^.!?:,\n]{{0,40}}[:,]"


def without_quotations(text: str) -> str:
    """Every other character keeps its place."""
    return QUOTED.sub(lambda quoted: "_" * len(quoted[0]), text)


def own_sentences(text: str) -> list[str]:
    """Return the sentences that can hold a command: none that is quoted, reported or deep in a pasted text."""
    masked = without_quotations(text[: 4 * _LONGEST_COMMAND])
    reported = rx(rf"(?<!\w){REPORTING}").search(masked)
    spans = list(sentence_spans(masked))
    if reported and reported[0].endswith(":"):
        spans = [(start, end) for start, end in spans if start < reported.end()]
    elif len(text) > len(masked):
        spans = spans[:1]
    spans = spans if len(spans) <= _MOST_SENTENCES else spans[: _MOST_SENTENCES // 2] + spans[-_MOST_SENTENCES // 2 :]
    return [text[start:end].strip() for start, end in spans if end - start <= _LONGEST_COMMAND]


def is_reported_at(text: str, position: int) -> bool:
    return rx(rf"(?<!\w){REPORTING}(?<=:)").search(without_quotations(text), 0, position) is not None
