"""Hashed runs of letters. A linear model on them is the Router's second opinion: it knows wordings, not meanings."""

import re

import numpy as np
from numpy.typing import NDArray

_BITS = 16
BUCKETS = 1 << _BITS
_LENGTHS = (3, 4, 5, 7, 10)
_MULTIPLIER = np.uint32(0x9E3779B1)


def letter_runs(text: str) -> NDArray[np.uint32]:
    """Return the buckets of the runs in the text, each once. Case and punctuation are left out."""
    words = " ".join(re.findall(r"\w+", re.sub(r"\d+", "0", text.lower().replace("'", ""))))
    letters = np.frombuffer(f"^^ {words} $$".encode(), np.uint8).astype(np.uint32)
    hashes, found = np.zeros(len(letters), np.uint32), []
    for length in range(1, min(max(_LENGTHS), len(letters)) + 1):
        hashes = (hashes[: len(letters) - length + 1] + letters[length - 1 :]) * _MULTIPLIER
        if length in _LENGTHS:
            found.append(hashes >> (32 - _BITS))
    return np.unique(np.concatenate(found))
