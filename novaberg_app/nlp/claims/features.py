"""What the reader of claims sees of a text: its meaning, by the encoder, and its wording, as hashed features."""

import re
from itertools import pairwise
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from novaberg_app.nlp.acts import find_acts
from novaberg_app.nlp.readers.letter_runs import BUCKETS, letter_runs

LONGEST_TEXT = 400
# Lets the embedding, a unit vector, weigh about as much as the wording.
MEANING_WEIGHT = 1.4
_PAIR_REACH = 5


def wording_of(text: str) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """Buckets and their values: runs of letters, words, pairs of words, and what the rules make of the text."""
    words = ["^", *re.findall(r"[^\W\d]+|\d|[?:]", re.sub(r"\d+", "0", text.lower().replace("’", "'"))), "$"]
    terms = {*words, *(f"{first} {second}" for first, second in pairwise(words))}
    # "Ich habe ... eingetragen": what belongs together may stand apart.
    terms |= {f"{word}~{later}" for at, word in enumerate(words) for later in words[at + 2 : at + _PAIR_REACH]}
    marks = {f"#{min(len(words) // 3, 6)}", "#?" if "?" in text else "#.", *(f"#{act.kind}" for act in find_acts(text))}
    groups = [(letter_runs(text).astype(np.int64), 1.0), (_hashed(terms), 1.0), (_hashed(marks), 0.4)]
    values = [np.full(len(buckets), weight / len(buckets) ** 0.5, np.float32) for buckets, weight in groups]
    return np.concatenate([buckets for buckets, _ in groups]), np.concatenate(values)


def _hashed(terms: set[str]) -> NDArray[np.int64]:
    return np.array(sorted(crc32(term.encode(errors="replace")) % BUCKETS for term in terms), np.int64)
