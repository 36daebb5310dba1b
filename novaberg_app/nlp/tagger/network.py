"""Runs the tagger: the encoder with fine-tuned upper layers, and heads that read each word."""

import re
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from novaberg_app.nlp.encoder import Encoder
from novaberg_app.nlp.tagger.labels import HEADS
from novaberg_app.nlp.tagger.stretches import Chances, Stretch, stretches_in
from novaberg_app.nlp.tagger.words import WORD, spelling_of, tokens_of
from novaberg_app.nlp.tuned import TunedEncoder, softmax
from novaberg_app.settings import DEFAULT_ENCODER

WEIGHTS = Path(__file__).with_name("weights.npz")

# A longer message is read in windows, which end with a sentence where they can.
_WORDS_PER_WINDOW = 56

_Array = NDArray[np.float32]


class Tagger:
    """Cheap to create: the network is loaded on first use. Safe to share between threads."""

    def __init__(self, encoder: Encoder, weights: Path = WEIGHTS) -> None:
        # The weights fit the default encoder only, whichever one the memory uses.
        self._encoder = encoder if encoder.name == DEFAULT_ENCODER else Encoder(encoder.cache)
        self._weights = weights
        self._lock = threading.Lock()
        self._network: _Network | None = None

    def warm_up(self) -> None:
        self.tag("Hallo")

    def tag(self, text: str, before: str = "") -> list[Stretch]:
        """Return each stretch that may be a request, however unlikely. `before` is the user's previous message."""
        return [
            stretch
            for number, words in enumerate(_windows(list(WORD.finditer(text))))
            for stretch in stretches_in(words, self.chances([word[0] for word in words], "" if number else before))
        ]

    def chances(self, words: Sequence[str], before: str = "") -> Chances:
        with self._lock:
            if self._network is None:
                self._network = _Network(self._encoder, self._weights)
        return self._network.read(*tokens_of(self._encoder, words, before), [spelling_of(word) for word in words])


class _Network:
    def __init__(self, encoder: Encoder, weights: Path) -> None:
        self._tuned = TunedEncoder(encoder, weights, "tagger")
        with np.load(weights) as stored:
            self._heads = {head: (stored[f"{head}.weight"], stored[f"{head}.bias"]) for head in HEADS}
            self._spelling, self._widening = stored["spelling.weight"], stored["widening.weight"]
            self._directions = [
                [stored[f"context.{part}_l0{way}"] for part in ("weight_ih", "bias_ih", "weight_hh", "bias_hh")]
                for way in ("", "_reverse")
            ]

    def read(self, ids: list[int], starts: list[int], spellings: list[list[int]]) -> Chances:
        ((_, states),) = self._tuned.states([ids])
        sums = np.add.reduceat(states[: starts[-1]], starts[:-1])
        words: _Array = np.asarray(sums / np.diff(starts)[:, None], np.float32)
        words += self._spelling[np.array(spellings)].sum(axis=1, dtype=np.float32) @ self._widening.T
        onward, backward = self._directions
        words = np.hstack([words, _gru(words, *onward), _gru(words[::-1], *backward)[::-1]])
        return {head: softmax(words @ weight.T + bias) for head, (weight, bias) in self._heads.items()}


def _gru(rows: _Array, weight: _Array, bias: _Array, own_weight: _Array, own_bias: _Array) -> _Array:
    """One direction of a gated recurrent layer, with torch's layout of the weights."""
    size = own_weight.shape[1]
    states = np.zeros((len(rows) + 1, size), np.float32)
    for step, given in enumerate(rows @ weight.T + bias):
        own = own_weight @ states[step] + own_bias
        gates = 0.5 + 0.5 * np.tanh((given[: 2 * size] + own[: 2 * size]) / 2)
        new = np.tanh(given[2 * size :] + gates[:size] * own[2 * size :])
        states[step + 1] = new + gates[size:] * (states[step] - new)
    return states[1:]


def _windows(words: list[re.Match[str]]) -> Iterator[list[re.Match[str]]]:
    while len(words) > _WORDS_PER_WINDOW:
        ends = [index for index, word in enumerate(words[:_WORDS_PER_WINDOW], 1) if word[0][0] in ".!?\n"]
        end = max(ends, default=_WORDS_PER_WINDOW)
        yield words[:end]
        words = words[end:]
    if words:
        yield words
