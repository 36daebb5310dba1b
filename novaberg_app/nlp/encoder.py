"""Sentence embeddings from a local BERT-style model."""

import hashlib
import json
import threading
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from novaberg_app.domain.text import storable
from novaberg_app.errors import SetupError
from novaberg_app.nlp.encoder_files import PIECES, build_once, convert, model_folder, source_folder
from novaberg_app.nlp.unloading import Loadable
from novaberg_app.settings import DEFAULT_ENCODER

# XLM-R's ids: it puts these marks in front and moves every sentencepiece id up by one.
_START, _END, UNKNOWN = 0, 2, 3
_TOKENS_PER_BATCH = 512
_VECTORS_KEPT = 1024
# No token is this long, so the rest of a text cannot reach the model and need not be tokenized.
_CHARACTERS_PER_TOKEN = 32


def fetch_encoder(cache: Path, name: str = DEFAULT_ENCODER) -> Path:
    """Return the folder of the converted model; download and convert it first if it is missing.

    `name` is a model on the hub or a local folder. Raises `SetupError`.
    """
    return build_once(model_folder(cache, name) / "model", lambda target: convert(source_folder(cache, name), target))


class Transformer:
    """A converted model: token ids in, one state per token out."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._model = Loadable(self._load)

    def states(self, rows: Sequence[Sequence[int]]) -> Iterator[tuple[int, NDArray[np.float32]]]:
        """Yield each row's index and its states (tokens x dimensions), shortest row first."""
        for batch in _batches(rows):
            output = self._model.get().forward_batch([list(rows[index]) for index in batch])
            hidden = np.array(output.last_hidden_state)
            for position, index in enumerate(batch):
                yield index, hidden[position, : len(rows[index])]

    def _load(self) -> Any:
        import ctranslate2

        try:
            return ctranslate2.Encoder(str(self._folder), compute_type="int8", intra_threads=1, inter_threads=2)
        except (RuntimeError, ValueError) as error:
            raise _damaged(self._folder, error) from error


class Encoder:
    """Cheap to create: the model is fetched and loaded on first use. Safe to share between threads."""

    def __init__(self, cache: Path, name: str = DEFAULT_ENCODER) -> None:
        self.cache = cache
        self.name = name
        self._lock = threading.Lock()
        self._loaded: _Loaded | None = None
        # Several readers look at each message, and at the same memories as for the one before.
        self._recent: LRUCache[bytes, NDArray[np.float32]] = LRUCache(_VECTORS_KEPT)

    @property
    def dimensions(self) -> int:
        return self._load().dimensions

    @property
    def max_tokens(self) -> int:
        """The longest input, counted as by `count_tokens`; `embed` ignores what comes after."""
        return self._load().max_tokens

    def count_tokens(self, text: str) -> int:
        return len(self.token_ids(text))

    def token_ids(self, text: str) -> list[int]:
        """Return all of the text, with the model's start and end marks."""
        return self._load().tokenizer.get()(storable(text))

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Return one row of unit length for each text."""
        loaded = self._load()
        limit = loaded.max_tokens
        rows = [self.token_ids(text.strip()[: limit * _CHARACTERS_PER_TOKEN]) for text in texts]
        rows = [row if len(row) <= limit else row[: limit - 1] + row[-1:] for row in rows]
        keys = [hashlib.blake2b(np.array(row).tobytes(), digest_size=16).digest() for row in rows]
        with self._lock:
            known = {key: self._recent[key] for key in keys if key in self._recent}
        new = list({key: row for key, row in zip(keys, rows, strict=True) if key not in known}.items())
        for index, states in loaded.transformer.states([row for _, row in new]):
            mean = states.mean(axis=0)
            known[new[index][0]] = mean / np.linalg.norm(mean)
        with self._lock:
            self._recent.update(known)
        return np.array([known[key] for key in keys], np.float32).reshape(len(keys), loaded.dimensions)

    def _load(self) -> "_Loaded":
        with self._lock:
            if self._loaded is None:
                self._loaded = _Loaded(fetch_encoder(self.cache, self.name))
            return self._loaded


class _Loaded:
    def __init__(self, folder: Path) -> None:
        try:
            shape = json.loads((folder / "shape.json").read_text())
            self.tokenizer = Loadable(lambda: load_tokenizer(folder))
            self.tokenizer.get()
        except (OSError, ValueError, RuntimeError) as error:
            raise _damaged(folder, error) from error
        self.dimensions: int = shape["dimensions"]
        self.max_tokens: int = shape["max_tokens"]
        self.transformer = Transformer(folder)


def load_tokenizer(folder: Path) -> Callable[[str], list[int]]:
    # For XLM-R's vocabulary both give the same ids, but sentencepiece takes 55 MB and tokenizers 350 MB.
    if (folder / PIECES).is_file():
        from sentencepiece import SentencePieceProcessor

        pieces = SentencePieceProcessor(model_file=str(folder / PIECES))
        return lambda text: [_START, *(piece + 1 if piece else UNKNOWN for piece in pieces.encode(text)), _END]

    from tokenizers import Tokenizer

    compiled = Tokenizer.from_file(folder / "tokenizer.json").compile()
    return lambda text: compiled.encode(text, encode_special_tokens=True, padding=None, truncation=None).ids


def _damaged(folder: Path, error: Exception) -> SetupError:
    return SetupError(f"Cannot load the encoder: {error}. Delete {folder} and start again.")


def _batches(rows: Sequence[Sequence[int]]) -> Iterator[list[int]]:
    """Rows of similar length travel together, so that little of a batch is padding."""
    batch: list[int] = []
    for index in sorted(range(len(rows)), key=lambda index: len(rows[index])):
        if batch and (len(batch) + 1) * len(rows[index]) > _TOKENS_PER_BATCH:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
