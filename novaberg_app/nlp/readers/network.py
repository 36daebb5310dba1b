"""Runs the trained network: the encoder with fine-tuned upper layers, and one small head for each output."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from novaberg_app.nlp.encoder import Encoder
from novaberg_app.nlp.readers.labels import HEADS
from novaberg_app.nlp.readers.letter_runs import letter_runs
from novaberg_app.nlp.tuned import TunedEncoder, softmax

WEIGHTS = Path(__file__).with_name("weights.npz")

# For each head, the probability of each of its labels.
Scores = dict[str, NDArray[np.float32]]

# Set on the development split of MASSIVE.
_SHARE_OF_WORDING = 0.5


class Network:
    """Creating one loads it; the first time with new weights, that also merges them into a copy of the encoder."""

    def __init__(self, encoder: Encoder, weights: Path = WEIGHTS) -> None:
        self._tuned = TunedEncoder(encoder, weights, "readers")
        with np.load(weights) as stored:
            self._attention = stored["attention"]
            self._heads = {head: (stored[f"{head}.weight"], stored[f"{head}.bias"]) for head in HEADS}
            self._wording = stored["wording.weight"], stored["wording.bias"]

    def score(self, parts: Sequence[tuple[str, list[int]]]) -> list[Scores]:
        """Each part is a text and its token ids."""
        rows = [ids for _, ids in parts]
        scores = {index: self._read_off(states) for index, states in self._tuned.states(rows)}
        for index, (text, _) in enumerate(parts):
            scores[index]["route"] += _SHARE_OF_WORDING * (self._route_by_wording(text) - scores[index]["route"])
        return [scores[index] for index in range(len(parts))]

    def _route_by_wording(self, text: str) -> NDArray[np.float32]:
        weight, bias = self._wording
        runs = letter_runs(text)
        return softmax(weight[runs].sum(axis=0, dtype=np.float32) / len(runs) ** 0.5 + bias)

    def _read_off(self, states: NDArray[np.float32]) -> Scores:
        mean = states.mean(axis=0)
        attended = softmax((states @ self._attention).T) @ states
        scores = {}
        for (head, (weight, bias)), focus in zip(self._heads.items(), attended, strict=True):
            logits = weight @ np.concatenate([mean, focus]) + bias
            scores[head] = softmax(logits) if len(logits) > 1 else 1 / (1 + np.exp(-logits))
        return scores
