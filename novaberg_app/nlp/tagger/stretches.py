"""From each word's chances to stretches of words, each with one intent and its spans."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from novaberg_app.nlp.tagger.labels import INTENTS, SPANS, SPANS_OF

# For each head, a row of probabilities per word.
Chances = dict[str, NDArray[np.float32]]

# If no word is more likely part of a request than talk, the second level still finds what could be offered.
_LEVELS = (0.5, 0.1)
_WIDEST_GAP, _SURELY = 3, 0.6
_FOR_A_LIST = np.array([("list" in SPANS_OF[name]) - (SPANS_OF[name] == ("title", "when")) for name in INTENTS])


@dataclass(frozen=True)
class Span:
    name: str
    start: int
    end: int


@dataclass(frozen=True)
class Stretch:
    """`start` and `end` count characters. `intent` is the likeliest of `chances`, talk aside."""

    intent: str
    start: int
    end: int
    chances: Mapping[str, float]
    spans: tuple[Span, ...] = ()


def stretches_in(words: Sequence[re.Match[str]], chances: Chances) -> list[Stretch]:
    opens = (chances["opens_request"][:, 1] > 0.5) | _turns_to_another_store(chances["intent"])
    for level in _LEVELS:
        runs = _runs(1 - chances["intent"][:, 0] > level, opens)
        if found := [_stretch(words[run], {head: rows[run] for head, rows in chances.items()}) for run in runs]:
            return found
    return []


def _turns_to_another_store(intents: NDArray[np.float32]) -> NDArray[np.bool_]:
    """Mark each word that is surely about a list after those about a time, or the reverse. No request is both."""
    leaning = intents @ _FOR_A_LIST
    sure = np.flatnonzero(np.abs(leaning) > _SURELY)
    marks = np.zeros(len(intents), bool)
    marks[sure[1:][np.diff(np.sign(leaning[sure])) != 0]] = True
    return marks


def _runs(inside: NDArray[np.bool_], opens: NDArray[np.bool_]) -> list[slice]:
    runs: list[slice] = []
    for index in np.flatnonzero(inside).tolist():
        # Of two openings side by side, the first counts.
        opening = opens[index] and bool(runs) and index - runs[-1].start > 1
        if runs and index - runs[-1].stop <= _WIDEST_GAP and not opening:
            runs[-1] = slice(runs[-1].start, index + 1)
        else:
            runs.append(slice(index, index + 1))
    return runs


def _stretch(words: Sequence[re.Match[str]], chances: Chances) -> Stretch:
    mean = chances["intent"].mean(axis=0)
    intent = INTENTS[1 + int(mean[1:].argmax())]
    fitting = chances["span"] * [name in ("none", "dropped", *SPANS_OF[intent]) for name in SPANS] + 1e-9
    names = [SPANS[index] for index in fitting.argmax(axis=1)]
    return Stretch(
        intent,
        words[0].start(),
        words[-1].end(),
        dict(zip(INTENTS, mean.tolist(), strict=True)),
        tuple(_spans(words, names, chances["opens_span"][:, 1] > 0.5)),
    )


def _spans(words: Sequence[re.Match[str]], names: list[str], opens: NDArray[np.bool_]) -> Iterator[Span]:
    cuts = [index for index, name in enumerate(names) if not index or name != names[index - 1] or opens[index]]
    for first, after in pairwise([*cuts, len(names)]):
        if names[first] != "none":
            yield Span(names[first], words[first].start(), words[after - 1].end())
