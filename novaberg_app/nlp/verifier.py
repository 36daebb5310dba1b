"""The entailment model: the only judge of whether one text says what another does."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from novaberg_app.domain.text import storable
from novaberg_app.errors import VerifierUnavailable
from novaberg_app.nlp.onnx_graph import open_session
from novaberg_app.nlp.tuned import softmax
from novaberg_app.nlp.unloading import Loadable
from novaberg_app.nlp.verifier_files import GRAPH, PIECES, WORDS, verifier_folder

Floats = NDArray[np.float32]
Network = Callable[[tuple[int, ...]], tuple[Floats, Floats]]

# benchmarks/verifier.py shows what other thresholds would do.
ENTAILED_FROM, CONTRADICTED_FROM = 0.5, 0.8

_START, _SEPARATOR = 1, 2
_SENTENCE_TOKENS, _MOST_TOKENS = 128, 384
_HEADS, _BUCKETS, _FARTHEST = 12, 256, 512


@dataclass(frozen=True)
class Support:
    """The probabilities that the evidence entails the sentence, and that it contradicts it."""

    entailed: float
    contradicted: float

    @property
    def verdict(self) -> Literal["entailed", "contradicted", "neither"]:
        if self.entailed >= ENTAILED_FROM:
            return "entailed"
        return "contradicted" if self.contradicted >= CONTRADICTED_FROM else "neither"


@dataclass(frozen=True)
class PairReading:
    """All that the model made of a pair, for the readers that are trained on it."""

    logits: Floats
    evidence: Floats
    """A row of states for each token, the start mark first."""
    sentence: Floats
    offsets: list[tuple[int, int]]
    """Where each token of the sentence stands in it."""

    @property
    def support(self) -> Support:
        entailed, _, contradicted = softmax(self.logits).tolist()
        return Support(entailed, contradicted)


class Verifier:
    """Cheap to create: it loads on use and unloads at rest. Safe to share between threads.

    It downloads nothing, since a person may be waiting. Without its files, every method raises `VerifierUnavailable`.
    """

    def __init__(self, cache: Path) -> None:
        self._folder = verifier_folder(cache)
        self._loaded = Loadable(self._load)

    def supports(self, evidence: str, sentence: str) -> Support:
        return self.read(evidence, sentence).support

    def entails(self, evidence: str, sentence: str) -> bool:
        return self.supports(evidence, sentence).verdict == "entailed"

    def read(self, evidence: str, sentence: str) -> PairReading:
        pieces, network = self._loaded.get()
        said = pieces.encode(storable(sentence), out_type="offset_mapping")
        ids, offsets = said["ids"][:_SENTENCE_TOKENS], said["offsets"][:_SENTENCE_TOKENS]
        first = [_START, *pieces.encode(storable(evidence))[: _MOST_TOKENS - len(ids)], _SEPARATOR]
        logits, states = network((*first, *ids, _SEPARATOR))
        return PairReading(logits, states[: len(first)], states[len(first) :], offsets)

    def count_tokens(self, text: str) -> int:
        return len(self._loaded.get()[0].encode(storable(text)))

    def is_usable(self) -> bool:
        with suppress(VerifierUnavailable):
            return bool(self._loaded.get())
        return False

    def check(self) -> None:
        self._loaded.get()

    def _load(self) -> tuple[Any, Network]:
        from sentencepiece import SentencePieceProcessor

        if not self._folder.is_dir():
            raise VerifierUnavailable(f"The verifier is not in {self._folder}. A worker fetches it once it can.")
        try:
            return SentencePieceProcessor(model_file=str(self._folder / PIECES)), _load_network(self._folder)
        except Exception as error:
            # The runtime's errors have no common root.
            raise VerifierUnavailable(f"Cannot load the verifier: {error}. Delete {self._folder}.") from error


def _load_network(folder: Path) -> Network:
    """Return a function from token ids to logits and states. Nothing else knows the runtime."""
    session = open_session(folder / GRAPH, threads=2)
    words = np.load(folder / WORDS, mmap_mode="r")

    # Several readers look at one pair, and a draft has the pairs of its message. This goes with the network.
    @lru_cache(maxsize=64)
    def run(ids: tuple[int, ...]) -> tuple[Floats, Floats]:
        buckets = _buckets(len(ids))
        places = np.tile(buckets - buckets.min(), (_HEADS, 1, 1))
        given = {"words": words[list(ids)].astype(np.float32), "buckets": np.arange(buckets.min(), buckets.max() + 1)}
        logits, states = session.run(None, given | {"places": places})
        return logits[0], states

    return run


def _buckets(length: int) -> NDArray[np.int64]:
    """Return the row of DeBERTa's position table for each pair of tokens. Far ones share rows, on a log scale."""
    distance, near = np.subtract.outer(np.arange(length), np.arange(length)), _BUCKETS // 2
    scale = np.log(np.maximum(np.abs(distance), near) / near) / np.log((_FARTHEST - 1) / near)
    far = np.sign(distance) * (np.ceil(scale * (near - 1)) + near)
    return np.where(np.abs(distance) <= near, distance, far).astype(np.int64) + _BUCKETS
