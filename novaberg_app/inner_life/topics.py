"""What a text is about, as a vector. Always by the readers' encoder: the thresholds were set for that one."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from novaberg_app.llm.templates import prompt
from novaberg_app.nlp.encoder import Encoder

Vectors = NDArray[np.float32]


def topics_of(encoder: Encoder, texts: Sequence[str]) -> Vectors:
    return without_small_talk(encoder, encoder.embed(texts))


def without_small_talk(encoder: Encoder, vectors: Vectors) -> Vectors:
    """All friendly chat points the same way, so "Keep it up!" would seem to be about every goal."""
    small_talk = _small_talk(encoder)
    rest = vectors - np.outer(vectors @ small_talk, small_talk)
    unit: Vectors = rest / np.linalg.norm(rest, axis=1, keepdims=True)
    return unit


@cache
def _small_talk(encoder: Encoder) -> Vectors:
    mean = encoder.embed(prompt("small_talk").splitlines()).mean(axis=0)
    unit: Vectors = mean / np.linalg.norm(mean)
    return unit
