"""What the readers see: mostly the verifier's inner states, which show far more than a sentence embedding does."""

import numpy as np

from novaberg_app.nlp.claims.features import MEANING_WEIGHT
from novaberg_app.nlp.encoder import Encoder
from novaberg_app.nlp.verifier import Floats, PairReading, Verifier
from novaberg_app.nlp.verifier_files import LAYERS_READ

_CHARACTERS_AT_EACH_END = 200
# The verdict is repeated, to be heard among some thousand states.
_WEIGHT_OF_THE_VERDICT = 100


def shortened(text: str) -> str:
    """What a long message is for shows at its start or its end."""
    ends = text[:_CHARACTERS_AT_EACH_END], text[-_CHARACTERS_AT_EACH_END:]
    return text.strip() if len(text) <= 2 * _CHARACTERS_AT_EACH_END else " ".join(ends)


def scaled(states: Floats) -> Floats:
    """Return the states with unit length in each layer."""
    layers = states.reshape(*states.shape[:-1], len(LAYERS_READ), -1)
    return np.asarray(layers / np.linalg.norm(layers, axis=-1, keepdims=True), np.float32).reshape(states.shape)


class Features:
    def __init__(self, encoder: Encoder, verifier: Verifier) -> None:
        self._encoder, self._verifier = encoder, verifier

    def meaning(self, text: str) -> Floats:
        return np.asarray(MEANING_WEIGHT * self._encoder.embed([text])[0], np.float32)

    def of_text(self, text: str, meaning: Floats) -> Floats:
        return np.concatenate([scaled(self._verifier.read(text, "").evidence[1:].mean(axis=0)), meaning])

    def of_statement(self, reading: PairReading, sentence: str) -> Floats:
        means = (reading.sentence.mean(axis=0), reading.evidence[1:].mean(axis=0))
        return np.concatenate([*map(scaled, means), self.meaning(sentence)])

    def of_pairs(self, *pairs: tuple[str, str]) -> Floats:
        parts = []
        for reading in (self._verifier.read(*pair) for pair in pairs):
            states = (reading.evidence[0], reading.evidence[1:].mean(axis=0), reading.sentence.mean(axis=0))
            parts += [*map(scaled, states), np.repeat(reading.logits, _WEIGHT_OF_THE_VERDICT)]
        return np.concatenate(parts)
