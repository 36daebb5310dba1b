"""Runs linear models over a text's hashed wording and a row of numbers, such as its embedding."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Wording = tuple[NDArray[np.int64], NDArray[np.float32]]


class LinearModels:
    """The models in one file of weights, by name. They are loaded on first use."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def logits(self, name: str, rows: NDArray[np.float32], wordings: Sequence[Wording] = ()) -> NDArray[np.float32]:
        logits = rows @ self._weights[f"{name}.meaning"] + self._weights[f"{name}.bias"]
        if wordings:
            logits += np.array([values @ self._weights[f"{name}.wording"][buckets] for buckets, values in wordings])
        return np.asarray(logits, np.float32)

    @cached_property
    def _weights(self) -> dict[str, NDArray[np.float16]]:
        with np.load(self._path) as stored:
            return dict(stored)
