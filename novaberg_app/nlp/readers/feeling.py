"""From the network's scores to one emotion and one arousal."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from novaberg_app import packs
from novaberg_app.domain.reading import EMOTIONS, Emotion, sector_of
from novaberg_app.nlp.readers.network import Scores

_WORDS = packs.Words("feeling")
_CALMEST, _WILDEST = 0.1, 0.98
# People tell of a death in few and quiet words, which the network rates like everyday sadness.
_LOSS = re.compile(rf"(?!{_WORDS.after_a_device})\b{_WORDS.loss}\b", re.IGNORECASE)
_AROUSAL_OF_LOSS = 0.78
_INTENSIFIER = re.compile(rf"\b{_WORDS.intensifier}\b", re.IGNORECASE)
_SOFTENER = re.compile(rf"\b{_WORDS.softener}\b", re.IGNORECASE)
_STRETCHED = re.compile(r"([^\W\d_])\1{3}|([aiou])\2\2", re.IGNORECASE)
_LONG_WORD = re.compile(r"[^\W\d_]{3,}")
_LONGEST_ACRONYM = 4


def strongest(text: str, parts: Sequence[Scores]) -> tuple[Emotion, float]:
    """Return the emotion and the arousal of a text's content.

    In a long text, calm parts do not drown one with feeling.
    """
    chances = np.array([part["emotion"] for part in parts])
    weights = (1 - chances[:, -1]) ** 4 + 1e-9
    emotion = _likeliest(np.average(chances, axis=0, weights=weights))
    weights = weights * chances[:, EMOTIONS.index(emotion)] + 1e-12
    content = float(np.average([part["arousal"][0] for part in parts], weights=weights))
    if sector_of(emotion) == "sadness" and _LOSS.search(text):
        content = max(content, _AROUSAL_OF_LOSS)
    return emotion, content


def _likeliest(chances: NDArray[np.float32]) -> Emotion:
    """The sector is chosen first, or its two emotions would split its vote."""
    pairs = chances[:-1].reshape(-1, 2)
    sector = int(pairs.sum(axis=1).argmax())
    if chances[-1] > pairs[sector].sum():
        return "neutral"
    return EMOTIONS[2 * sector + int(pairs[sector].argmax())]


def arousal_of(text: str, content: float) -> float:
    """The form of a text takes its arousal a share of the remaining way to 1."""
    words = _LONG_WORD.findall(text)
    shouted = [word for word in words if word.isupper()]
    if len(shouted) == 1 and len(shouted[0]) <= _LONGEST_ACRONYM and len(words) > 1:
        shouted = []
    # A long text holds more of everything, so counts are taken per stretch of ordinary message length.
    stretches = max(1.0, len(words) / 40)
    form = (
        min(0.4, 0.2 * (text.count("!") / stretches) ** 0.6)
        + (min(0.35, 0.6 * len(shouted) / len(words)) if shouted else 0.0)
        + min(0.16, 0.08 * len(_INTENSIFIER.findall(text)) / stretches)
        + 0.1 * bool(_STRETCHED.search(text) or "??" in text or "?!" in text) / stretches
    )
    softened = 0.05 if not form and _SOFTENER.search(text) else 0.0
    return round(min(_WILDEST, max(_CALMEST, content + (1 - content) * min(form, 0.8) - softened)), 2)
