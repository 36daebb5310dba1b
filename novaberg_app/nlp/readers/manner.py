"""The fields of a reading that tell how someone talks and how to answer them. Each is None when unsure."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from novaberg_app import packs
from novaberg_app.domain.reading import Dynamic, Emotion, Intent, Mode, Style, Tone, sector_of
from novaberg_app.nlp.readers.labels import HEADS
from novaberg_app.nlp.readers.network import Scores

_WORDS = packs.Words("manner")
_SURE = 0.55
_NEGATIVE = ("fear", "sadness", "disappointment", "anger")
_STIRRED = 0.7
_STYLES: dict[Style, re.Pattern[str]] = {
    "formal": re.compile(rf"(?<=[\w,] ){_WORDS.formal_you}\b|(?i:\b{_WORDS.styles_formal}\w*)"),
    "technical": re.compile(rf"```|\w\(\)|\b{_WORDS.styles_technical}\b", re.IGNORECASE),
    "youthful": re.compile(rf"\b{_WORDS.styles_youthful}\b", re.IGNORECASE),
}
_AT_THE_LISTENER = re.compile(rf"\b{_WORDS.at_the_listener}\b", re.IGNORECASE)
_CASUAL = re.compile(
    rf"\b(?:{_WORDS.casual}|{_WORDS.contracted}'s)\b|[\U0001f300-\U0001faff]|[:;]-?[()D]",
    re.IGNORECASE,
)


def label_if_sure(head: str, parts: Sequence[Scores]) -> Any:
    """Return one of the head's labels, or None."""
    chances = np.mean([part[head] for part in parts], axis=0)
    return HEADS[head][int(chances.argmax())] if chances.max() >= _SURE else None


def mode_for(emotion: Emotion, guess: Mode | None) -> Mode | None:
    if sector_of(emotion) == "sadness":
        return "emotional"
    return None if emotion == "neutral" and guess == "emotional" else guess


def dynamic_for(text: str, emotion: Emotion, guess: Dynamic | None) -> Dynamic | None:
    """The dynamic is about the companion: anger at someone else is no attack, and good news is no thanks."""
    sector = sector_of(emotion)
    if guess == "attack":
        return guess if sector in ("anger", "disappointment") and _AT_THE_LISTENER.search(text) else None
    if guess == "grateful":
        return guess if emotion == "gratitude" else None
    return None if guess == "trust" and sector in ("joy", "anger", "surprise") else guess


def style_of(text: str, emotion: Emotion, arousal: float) -> Style | None:
    if not any(character.isalpha() for character in text):
        return None
    for style, sign in _STYLES.items():
        if sign.search(text):
            return style
    if emotion != "neutral" and arousal >= _STIRRED:
        return "emotional"
    return "casual" if text.islower() or _CASUAL.search(text) else "neutral"


def tone_for(emotion: Emotion, intent: Intent | None, mode: Mode | None) -> Tone | None:
    if sector_of(emotion) in _NEGATIVE or mode == "emotional":
        return "empathic"
    if intent == "creative" or mode in ("creative", "playful"):
        return "creative"
    if intent == "knowledge" or mode in ("expert", "learning"):
        return "factual"
    if intent == "personal" and emotion != "neutral":
        return "empathic"
    return "direct" if intent else None
