"""Where a speaker's mood is heading, and whether the user is under pressure."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import Literal

from novaberg_app.domain.reading import Reading
from novaberg_app.emotion.canon import Valence, valence

Direction = Literal[
    "plateau", "escalation", "cooling", "crash", "blossoming", "dip", "recovery", "stabilising", "spiral"
]

_CHANGE: dict[tuple[Valence, Valence], Direction] = {
    ("positive", "neutral"): "cooling",
    ("positive", "negative"): "crash",
    ("neutral", "positive"): "blossoming",
    ("neutral", "negative"): "dip",
    ("negative", "positive"): "recovery",
    ("negative", "neutral"): "stabilising",
}
_RISE: dict[Valence, Direction] = {"positive": "escalation", "neutral": "plateau", "negative": "spiral"}


def direction_of(readings: Sequence[Reading]) -> Direction:
    """Takes readings oldest first."""
    if len(readings) < 2:
        return "plateau"
    split = 1 if len(readings) <= 3 else 2
    older, newer = readings[-split - 3 : -split], readings[-split:]
    before, after = _prevailing_valence(older), _prevailing_valence(newer)
    if before != after:
        return _CHANGE[before, after]
    growth = fmean(reading.arousal for reading in newer) - fmean(reading.arousal for reading in older)
    return _RISE[after] if round(growth, 3) >= 0.10 else "plateau"


def under_pressure(current: Reading, direction: Direction) -> bool:
    distressed = valence(current.emotion) == "negative" and current.arousal >= 0.7
    return distressed or direction in ("crash", "spiral", "dip") or in_crisis(current) or current.worry_for_other


def in_crisis(current: Reading) -> bool:
    despairs = current.emotion == "despair" and current.arousal >= 0.8
    return current.self_harm or (despairs and not current.worry_for_other)


def _prevailing_valence(readings: Sequence[Reading]) -> Valence:
    # Newest first, because a tie goes to whichever was counted first.
    return Counter(valence(reading.emotion) for reading in reversed(readings)).most_common(1)[0][0]
