"""Perception and the Router without a chat model: a fine-tuned copy of the encoder, and rules around it."""

from novaberg_app.nlp.readers.harm import signs_of_self_harm
from novaberg_app.nlp.readers.language_detection import detect_language
from novaberg_app.nlp.readers.passages import own_words
from novaberg_app.nlp.readers.reader import Readers

__all__ = ["Readers", "detect_language", "own_words", "signs_of_self_harm"]
