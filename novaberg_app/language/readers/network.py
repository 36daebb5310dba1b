"""Runs the trained network: the encoder with fine-tuned upper layers, and one small head for each output."""

import hashlib
import json
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from novaberg_app.language.encoder import UNKNOWN, Encoder, Transformer
from novaberg_app.language.encoder_files import (
    build_once,
    model_folder,
    read_config,
    read_tensors,
    source_folder,
    write_model,
)
from novaberg_app.language.readers.labels import HEADS
from novaberg_app.language.readers.wording import letter_runs

WEIGHTS = Path(__file__).with_name("weights.npz")

# For each head, the probability of each of its labels.
Scores = dict[str, NDArray[np.float32]]

_GERMAN_OR_ENGLISH = re.compile(r"▁?[ -~äöüÄÖÜß]*")
_COMMONEST_TOKENS = 20_000
# Set on the development split of MASSIVE.
_SHARE_OF_WORDING = 0.5


class Network:
    """Creating one loads it; the first time with new weights, that also merges them into a copy of the encoder."""

    def __init__(self, encoder: Encoder, weights: Path = WEIGHTS) -> None:
        with weights.open("rb") as file:
            version = hashlib.file_digest(file, "sha256").hexdigest()[:12]
        folder = build_once(
            model_folder(encoder.cache, encoder.name) / f"readers-{version}",
            lambda target: _merge(source_folder(encoder.cache, encoder.name), weights, target),
        )
        self._transformer = Transformer(folder)
        self._kept_id = np.load(folder / "kept_id.npy")
        with np.load(weights) as stored:
            self._attention = stored["attention"]
            self._heads = {head: (stored[f"{head}.weight"], stored[f"{head}.bias"]) for head in HEADS}
            self._wording = stored["wording.weight"], stored["wording.bias"]

    def score(self, parts: Sequence[tuple[str, list[int]]]) -> list[Scores]:
        """Each part is a text and its token ids."""
        kept = [self._kept_id[ids].tolist() for _, ids in parts]
        scores = {index: self._read_off(states) for index, states in self._transformer.states(kept)}
        for index, (text, _) in enumerate(parts):
            scores[index]["route"] += _SHARE_OF_WORDING * (self._route_by_wording(text) - scores[index]["route"])
        return [scores[index] for index in range(len(parts))]

    def _route_by_wording(self, text: str) -> NDArray[np.float32]:
        weight, bias = self._wording
        runs = letter_runs(text)
        return _softmax(weight[runs].sum(axis=0, dtype=np.float32) / len(runs) ** 0.5 + bias)

    def _read_off(self, states: NDArray[np.float32]) -> Scores:
        mean = states.mean(axis=0)
        attended = _softmax((states @ self._attention).T) @ states
        scores = {}
        for (head, (weight, bias)), focus in zip(self._heads.items(), attended, strict=True):
            logits = weight @ np.concatenate([mean, focus]) + bias
            scores[head] = _softmax(logits) if len(logits) > 1 else 1 / (1 + np.exp(-logits))
        return scores


def _softmax(logits: NDArray[np.float32]) -> NDArray[np.float32]:
    powers = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(powers / powers.sum(axis=-1, keepdims=True), np.float32)


def _merge(source: Path, weights: Path, target: Path) -> None:
    tensors = read_tensors(source)
    with np.load(weights) as stored:
        for name in tensors:
            if f"steps/{name}" in stored:
                tensors[name] = tensors[name] + stored[f"steps/{name}"] * stored[f"scale/{name}"]
    # The table of tokens is most of a model's memory. The rare ones of other scripts go, which halves it.
    tokens = json.loads((source / "tokenizer.json").read_text("utf-8"))["model"]["vocab"]
    kept = [
        index
        for index, (token, _) in enumerate(tokens)
        if index < _COMMONEST_TOKENS or len(token) == 1 or _GERMAN_OR_ENGLISH.fullmatch(token)
    ]
    kept_id = np.full(len(tokens), UNKNOWN, np.int32)
    kept_id[kept] = np.arange(len(kept))
    np.save(target / "kept_id.npy", kept_id)
    tensors["embeddings.word_embeddings.weight"] = tensors["embeddings.word_embeddings.weight"][kept]
    write_model(read_config(source), tensors, target)
