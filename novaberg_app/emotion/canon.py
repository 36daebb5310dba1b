"""The ring of eight sectors, and how fast each emotion fades."""

from typing import Literal

from novaberg_app.domain.reading import SECTORS, Emotion, Sector, sector_of

Valence = Literal["positive", "neutral", "negative"]

NEUTRAL_AROUSAL = 0.2

FADE_PER_TURN: dict[Emotion, float] = {
    "enthusiasm": 0.15, "joy": 0.10,
    "gratitude": 0.08, "contentment": 0.05,
    "stress": 0.04, "insecurity": 0.05,
    "surprise": 0.20, "puzzlement": 0.15,
    "despair": 0.02, "sadness": 0.03,
    "frustration": 0.04, "disappointment": 0.05,
    "rage": 0.08, "annoyance": 0.06,
    "hope": 0.08, "curiosity": 0.12,
}  # fmt: skip

_VALENCE: dict[Sector | None, Valence] = {
    "joy": "positive", "trust": "positive", "anticipation": "positive",
    "surprise": "neutral", None: "neutral",
    "fear": "negative", "sadness": "negative", "disappointment": "negative", "anger": "negative",
}  # fmt: skip


def valence(emotion: Emotion) -> Valence:
    return _VALENCE[sector_of(emotion)]


def distance(one: Emotion, other: Emotion) -> int | None:
    """Steps on the ring, 0 to 4. Neutral is not on the ring and has no distance to anything."""
    first, second = sector_of(one), sector_of(other)
    if first is None or second is None:
        return None
    steps = abs(SECTORS.index(first) - SECTORS.index(second))
    return min(steps, len(SECTORS) - steps)
