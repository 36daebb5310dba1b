"""The entailment model: the only judge of whether one text says what another does."""

from collections.abc import Mapping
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
from novaberg_app.nlp.verifier_files import LOWER, PIECES, PUBLISHED, TUNED, WORDS, verifier_folder

Floats = NDArray[np.float32]

# benchmarks/verifier.py shows what other thresholds would do.
ENTAILED_FROM, CONTRADICTED_FROM = 0.5, 0.8

STANDINGS = ("lasting", "news", "trivial", "unreal")
JUDGEMENTS = ("true", "answers", "holds", *STANDINGS, "clashes", "ends")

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
class Judgement:
    """What the layers that are tuned to chat make of a text, a question and a reply. Each is a probability."""

    true: float
    """The text bears out all that the reply says."""
    answers: float
    """The reply answers the question, rightly or not."""
    holds: float
    """The text holds the answer. This is for a question without a reply."""
    standing: Mapping[str, float]
    """For each of `STANDINGS`. This is for a reply that restates the text, without a question."""
    clashes: float
    """The text goes against the reply, an earlier fact, without saying that anything has changed."""
    ends: float
    """By the text, that earlier fact does not hold: it has changed, was a mistake, or is gone against."""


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
        network = self._loaded.get()
        first, second, offsets = tokens_of(network.pieces, evidence, sentence)
        logits, states = network.run(PUBLISHED, (*first, *second))
        return PairReading(logits[0], states[: len(first)], states[len(first) :], offsets)

    def judge(self, text: str, question: str = "", reply: str = "") -> Judgement:
        network = self._loaded.get()
        first, second, _ = tokens_of(network.pieces, text, asked_and_said(question, reply))
        whole, by_token = network.run(TUNED, (*first, *second))
        logits = whole[0] + by_token[len(first) :].mean(axis=0)
        true, answers, holds, *standing, clashes, ends = (0.5 + 0.5 * np.tanh(logits / 2)).tolist()
        shares = {name: share / sum(standing) for name, share in zip(STANDINGS, standing, strict=True)}
        return Judgement(true, answers, holds, shares, clashes, ends)

    def count_tokens(self, text: str) -> int:
        return len(self._loaded.get().pieces.encode(storable(text)))

    def is_usable(self) -> bool:
        with suppress(VerifierUnavailable):
            return bool(self._loaded.get())
        return False

    def check(self) -> None:
        self._loaded.get()

    def _load(self) -> "_Network":
        if not self._folder.is_dir():
            raise VerifierUnavailable(f"The verifier is not in {self._folder}. A worker fetches it once it can.")
        try:
            return _Network(self._folder)
        except Exception as error:
            # The runtime's errors have no common root.
            raise VerifierUnavailable(f"Cannot load the verifier: {error}. Delete {self._folder}.") from error


def asked_and_said(question: str, reply: str) -> str:
    """Return the second text of a pair for the tuned layers. People leave out the mark that ends a question."""
    return f"{question.rstrip('?!. ')}? {reply}".strip() if question else reply


class _Network:
    """The tokenizer and the graphs. Nothing else knows the runtime."""

    def __init__(self, folder: Path) -> None:
        from sentencepiece import SentencePieceProcessor

        self.pieces = SentencePieceProcessor(model_file=str(folder / PIECES))
        sessions = {name: open_session(folder / name, threads=2) for name in (LOWER, PUBLISHED, TUNED)}
        words = np.load(folder / WORDS, mmap_mode="r")

        def through(graph: str, given: Floats) -> list[Floats]:
            buckets = buckets_of(len(given))
            places, needed = buckets - buckets.min(), np.arange(buckets.min(), buckets.max() + 1)
            inputs = {"given": given, "buckets": needed, "places": np.tile(places, (_HEADS, 1, 1))}
            return list(sessions[graph].run(None, inputs))

        # Several readers look at one pair, and a draft has the pairs of its message.
        lower = lru_cache(32)(lambda ids: through(LOWER, words[list(ids)].astype(np.float32))[0])
        self.run = lru_cache(64)(lambda graph, ids: through(graph, lower(ids)))


def tokens_of(pieces: Any, evidence: str, sentence: str) -> tuple[list[int], list[int], list[tuple[int, int]]]:
    """Return the ids of both texts with their marks, and where each token of the sentence stands in it."""
    said = pieces.encode(storable(sentence), out_type="offset_mapping")
    ids, offsets = said["ids"][:_SENTENCE_TOKENS], said["offsets"][:_SENTENCE_TOKENS]
    first = [_START, *pieces.encode(storable(evidence))[: _MOST_TOKENS - len(ids)], _SEPARATOR]
    return first, [*ids, _SEPARATOR], offsets


def buckets_of(length: int) -> NDArray[np.int64]:
    """Return the row of DeBERTa's position table for each pair of tokens. Far ones share rows, on a log scale."""
    distance, near = np.subtract.outer(np.arange(length), np.arange(length)), _BUCKETS // 2
    scale = np.log(np.maximum(np.abs(distance), near) / near) / np.log((_FARTHEST - 1) / near)
    far = np.sign(distance) * (np.ceil(scale * (near - 1)) + near)
    return np.where(np.abs(distance) <= near, distance, far).astype(np.int64) + _BUCKETS
