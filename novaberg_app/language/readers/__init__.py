"""Perception and the Router without a chat model: a fine-tuned copy of the encoder, and rules around it."""

from novaberg_app.language.readers.harm import signs_of_self_harm
from novaberg_app.language.readers.language_detection import detect_language
from novaberg_app.language.readers.passages import own_words, sentences
from novaberg_app.language.readers.reader import Readers

__all__ = ["Readers", "detect_language", "own_words", "sentences", "signs_of_self_harm"]
