"""What a speaker feels now, from the readings of their turns."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from novaberg_app.domain.reading import SECTORS, Emotion, Reading, Sector, sector_of
from novaberg_app.emotion.canon import FADE_PER_TURN, distance

TURNS_REMEMBERED = 100
_SATURATION = 4.0
_FAINTEST_WEIGHT = 0.05
# By distance from the dominant emotion: its neighbours are lifted, its opposites damped.
_CONTRAST = (1.0, 0.7, 1.0, 1.2, 1.4)


@dataclass(frozen=True)
class Feeling:
    emotion: Emotion
    weight: float
    arousal: float

    @property
    def presence(self) -> float:
        """Ranks feelings. Weight alone would let many mild echoes outvote the present."""
        return self.weight * self.arousal**2


def feelings_from(readings: Sequence[Reading]) -> list[Feeling]:
    """Takes readings oldest first, and gives feelings strongest first."""
    strength: dict[Emotion, float] = defaultdict(float)
    arousal: dict[Emotion, float] = defaultdict(float)
    for age, reading in enumerate(reversed(readings[-TURNS_REMEMBERED:])):
        if (emotion := reading.emotion) != "neutral":
            strength[emotion] += _contribution(reading.arousal, age)
            arousal[emotion] = max(arousal[emotion], reading.arousal * math.exp(-FADE_PER_TURN[emotion] * age))
    feelings = [Feeling(emotion, _saturate(raw), arousal[emotion]) for emotion, raw in strength.items()]
    if not feelings:
        return []
    dominant = max(feelings, key=lambda feeling: feeling.presence)
    contrasted = (_against(dominant, feeling) for feeling in feelings)
    return ranked(feeling for feeling in contrasted if feeling.weight >= _FAINTEST_WEIGHT)


def ranked(feelings: Iterable[Feeling]) -> list[Feeling]:
    rounded = (Feeling(each.emotion, round(each.weight, 2), round(each.arousal, 2)) for each in feelings)
    return sorted(rounded, key=lambda feeling: feeling.presence, reverse=True)


def radar(feelings: Iterable[Feeling]) -> dict[Sector, float]:
    values = dict.fromkeys(SECTORS, 0.0)
    for feeling in feelings:
        if sector := sector_of(feeling.emotion):
            values[sector] = max(values[sector], feeling.weight)
    return values


def _contribution(arousal: float, age: int) -> float:
    if age == 0:
        return _SATURATION * arousal**3
    return 0.15 / (1 + 0.8 * (1 - 0.6 * arousal) * math.log10(1 + age))


def _saturate(raw: float) -> float:
    return math.sqrt(math.sin(min(raw, _SATURATION) / _SATURATION * math.pi / 2))


def _against(dominant: Feeling, feeling: Feeling) -> Feeling:
    contrast = _CONTRAST[distance(dominant.emotion, feeling.emotion) or 0]
    return Feeling(feeling.emotion, feeling.weight ** (1 + (contrast - 1) * dominant.arousal), feeling.arousal)
