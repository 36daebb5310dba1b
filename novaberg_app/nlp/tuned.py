"""The encoder with fine-tuned upper layers, as the trained networks run it."""

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from novaberg_app.nlp.encoder import UNKNOWN, Encoder, Transformer
from novaberg_app.nlp.encoder_files import (
    build_once,
    model_folder,
    read_config,
    read_tensors,
    source_folder,
    write_model,
)

_GERMAN_OR_ENGLISH = re.compile(r"▁?[ -~äöüÄÖÜß]*")
_COMMONEST_TOKENS = 20_000


class TunedEncoder:
    """Creating one loads it; the first time with new weights, that also merges them into a copy of the encoder."""

    def __init__(self, encoder: Encoder, weights: Path, name: str) -> None:
        with weights.open("rb") as file:
            version = hashlib.file_digest(file, "sha256").hexdigest()[:12]
        folder = build_once(
            model_folder(encoder.cache, encoder.name) / f"{name}-{version}",
            lambda target: _merge(source_folder(encoder.cache, encoder.name), weights, target),
        )
        self._transformer = Transformer(folder)
        self._kept_id = np.load(folder / "kept_id.npy")

    def states(self, rows: Sequence[list[int]]) -> Iterator[tuple[int, NDArray[np.float32]]]:
        """Yield each row's index and its states. The rows hold the published encoder's token ids."""
        return self._transformer.states([self._kept_id[ids].tolist() for ids in rows])


def softmax(logits: NDArray[np.float32]) -> NDArray[np.float32]:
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
