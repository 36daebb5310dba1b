"""Scores every chunk of a scan as a weighted sum of signals. Pure arithmetic."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from novaberg_app.domain.turn import CONVERSATION_GAP
from novaberg_app.recall.question import Question
from novaberg_app.recall.scan import Scan
from novaberg_app.recall.traits import Mark

Floats = NDArray[np.floating[Any]]

# Fitted by benchmarks/recall_weights.py. A point makes a chunk e times as likely to be the answer.
WEIGHTS = {
    "meaning": 0.20,
    "meaning_for_lack_of_words": 0.80,
    "meaning_nearby": 0.40,
    "words": 0.20,
    "words_nearby": 0.83,
    "words_just_before": 0.12,
    "words_in_conversation": 0.14,
    "answers_a_match": 0.20,
    "speaker": 2.56,
    "in_period": 3.38,
    "soon_after_period": 0.81,
    "length": 0.74,
    "ends_asking": -0.47,
    "first_person": 0.19,
    "tells_time": 0.20,
    "tells_time_as_asked": 1.75,
    "names": 0.47,
    "names_as_asked": 0.43,
}

# The sums of the weights above that go by meaning, and by words.
_ROUGHLY = {"meaning": 0.7, "words": 1.2}

_K1, _B = 1.2, 0.5
_STRONGEST_WORDS = 10
# Distance in a conversation is counted in words, so that a burst of short lines is as close as one long message.
_WORDS_PER_BREAK, _NEARBY, _JUST_BEFORE = 6, 80, 40
_OUT_OF_REACH = 40 * _NEARBY
_WEEK = 7 * 86_400
# A handful of chunks says little about how cosines are spread, so a typical spread counts as this many more.
_PRIOR_CHUNKS, _PRIOR_MEAN, _PRIOR_VARIANCE = 10, 0.15, 0.015
# A memory, fact or note is short because it is distilled, not because it says little.
_WORDS_OF_A_GIST = 8


@dataclass(frozen=True)
class Ranking:
    scores: Floats
    coverage: Floats
    """The share of the question's words that a chunk has, rare words counting more."""
    in_period: NDArray[np.bool_]


def rank(scan: Scan, question: Question) -> Ranking:
    found = signals(scan, question)
    scores = np.zeros(len(scan.cosines))
    for name, values in found.items():
        scores += WEIGHTS[name] * values
    whole = scan.overall()
    rarity = _rarity(whole.holders, whole.size)
    coverage = rarity @ np.sqrt(np.minimum(scan.counts, 1)) / max(rarity.sum(), 1e-9)
    return Ranking(scores, coverage, found["in_period"] > 0)


def signals(scan: Scan, question: Question) -> dict[str, Floats]:
    lengths = scan.chunks["words"].astype(np.float64)
    is_turn = scan.chunks["kind"] == 0
    opens = ~is_turn | (np.diff(scan.chunks["at"], prepend=-(2**40)) > CONVERSATION_GAP.total_seconds())
    conversation = np.cumsum(opens) - 1
    places = np.cumsum(lengths + _WORDS_PER_BREAK) - lengths / 2 + conversation * _OUT_OF_REACH

    whole = scan.overall()
    counts, rarity = _telling_words(scan.counts, whole.holders, whole.size)
    by_word = rarity * _saturated(counts, lengths)
    meaning, words = _standardised(scan.cosines, whole.cosines), by_word.sum(axis=0)
    faint_words = _logarithm(by_word)
    in_conversations = np.add.reduceat(counts, np.flatnonzero(opens), axis=1)
    sizes = np.add.reduceat(lengths, np.flatnonzero(opens))
    in_period, soon_after = _against_periods(scan.chunks["at"], question)
    tells_time, names = scan.marked(Mark.TELLS_TIME) * 1.0, scan.marked(Mark.NAMES) * 1.0
    return {
        "meaning": meaning,
        "meaning_for_lack_of_words": meaning * _share_unheard(scan.counts),
        "meaning_nearby": _nearby(_logarithm(meaning), places / _NEARBY),
        "words": words,
        "words_nearby": _nearby(faint_words, places / _NEARBY).sum(axis=0),
        "words_just_before": np.exp(_carried_forward(faint_words, places / _JUST_BEFORE)).sum(axis=0),
        "words_in_conversation": (rarity * _saturated(in_conversations, sizes, 2.0)).sum(axis=0)[conversation],
        "answers_a_match": _answered(scan, meaning + words, opens),
        "speaker": _spoken_as_asked(scan, question),
        "in_period": in_period,
        "soon_after_period": soon_after * tells_time,
        "length": np.log1p(np.where(is_turn, np.minimum(lengths, 30), np.clip(lengths, _WORDS_OF_A_GIST, 30))),
        "ends_asking": scan.marked(Mark.ENDS_ASKING) * 1.0,
        "first_person": scan.marked(Mark.FIRST_PERSON) * 1.0,
        "tells_time": tells_time,
        "tells_time_as_asked": tells_time * question.asks_when,
        "names": names,
        "names_as_asked": names * question.asks_name,
    }


def rough_scores(chunks: dict[str, NDArray[Any]], likeness: Floats, counts: Floats, question: Question) -> Floats:
    """Return a cheap estimate of the scores, for choosing the chunks that are worth ranking."""
    has = np.minimum(counts, 1)
    has, rarity = _telling_words(has, has.sum(axis=1), len(likeness))
    scores: Floats = _ROUGHLY["meaning"] * (likeness - likeness.mean()) / max(float(likeness.std()), 1e-9)
    scores += _ROUGHLY["words"] * (rarity[:, 0].astype(has.dtype) @ has)
    if question.speaker is not None:
        scores += WEIGHTS["speaker"] * (chunks["speaker"] == question.speaker)
    for start, end in question.periods:
        scores += WEIGHTS["in_period"] * (
            (chunks["at"] >= start.timestamp()) & (chunks["at"] < end.timestamp() + _WEEK)
        )
    return scores


def _rarity(holders: Floats, size: int) -> Floats:
    """BM25's inverse document frequency."""
    rarity: Floats = np.log(1 + (size + _PRIOR_CHUNKS - holders + 0.5) / (holders + 0.5))
    return rarity


def _share_unheard(counts: Floats) -> float:
    """Return how much of the question occurs nowhere, as when it is asked in another language."""
    return float(np.mean(~counts.any(axis=1))) ** 2 if len(counts) else 0.0


def _telling_words(counts: Floats, holders: Floats, size: int) -> tuple[Floats, Floats]:
    """Return the rarest words that occur at all, with weights scaled so that short and long questions score alike."""
    present, rarity = counts[holders > 0], _rarity(holders[holders > 0], size)
    rarest = np.argsort(-rarity)[:_STRONGEST_WORDS]
    return present[rarest], 3 * rarity[rarest, None] / max(float(np.linalg.norm(rarity[rarest])), 1e-9)


def _saturated(counts: Floats, lengths: Floats, k1: float = _K1) -> Floats:
    """BM25's term frequency."""
    typical = max(float(lengths @ lengths / max(lengths.sum(), 1)), 1.0)
    return counts * (k1 + 1) / (counts + k1 * (1 - _B + _B * lengths / typical))


def _standardised(cosines: Floats, typical: Floats) -> Floats:
    known = typical[~np.isnan(typical)]
    total = len(known) + _PRIOR_CHUNKS
    mean = (known.sum() + _PRIOR_CHUNKS * _PRIOR_MEAN) / total
    variance = (np.square(known - mean).sum() + _PRIOR_CHUNKS * _PRIOR_VARIANCE) / total
    standard: Floats = np.nan_to_num((cosines - mean) / np.sqrt(variance))
    return standard


def _logarithm(values: Floats) -> Floats:
    return np.log(np.maximum(values, 1e-9))


def _carried_forward(logarithms: Floats, places: Floats) -> Floats:
    """Return the largest value at or before each place, faded by its distance.

    In logarithms that is one running maximum.
    """
    return np.maximum(np.maximum.accumulate(logarithms + places, axis=-1) - places, -30)


def _nearby(logarithms: Floats, places: Floats) -> Floats:
    backward = _carried_forward(logarithms[..., ::-1], -places[::-1])[..., ::-1]
    return np.exp(np.maximum(_carried_forward(logarithms, places), backward))


def _answered(scan: Scan, match: Floats, opens: NDArray[np.bool_]) -> Floats:
    """Return how well the other speaker's last question matches; an answer may take several lines."""
    speakers = scan.chunks["speaker"].astype(np.int64) * 2 + scan.marked(Mark.BY_USER)
    positions = np.arange(len(match))
    start_of_run = np.maximum.accumulate(np.where(opens | (speakers != np.roll(speakers, 1)), positions, 0))
    asked = np.where(opens, 0.0, np.roll(match * scan.marked(Mark.ASKS), 1))
    answered: Floats = asked[start_of_run] / (1 + (positions - start_of_run) / 2)
    return answered


def _spoken_as_asked(scan: Scan, question: Question) -> Floats:
    is_turn = scan.chunks["kind"] == 0
    if question.speaker is not None:
        return np.where(is_turn, scan.chunks["speaker"] == question.speaker, 0.5)
    if question.role is None:
        return np.zeros(len(is_turn))
    # "I" and "you" say less than a name does: "Did you save my list?"
    by_user = scan.marked(Mark.BY_USER)
    return np.where(by_user, 0.8, 0.0) if question.role == "user" else np.where(by_user, 0.0, 0.4)


def _against_periods(at: NDArray[np.int64], question: Question) -> tuple[Floats, Floats]:
    """People tell of a day in the days after it, too."""
    inside, after = np.zeros(len(at)), np.zeros(len(at))
    for start, end in question.periods:
        inside[(at >= start.timestamp()) & (at < end.timestamp())] = 1
        late = (at - end.timestamp()) / _WEEK
        after = np.maximum(after, np.exp(-np.clip(late, 0, 30)) * (late >= 0))
    return inside, after
