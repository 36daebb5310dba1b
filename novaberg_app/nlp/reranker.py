"""A cross-encoder, which reads a question together with a passage and says how well the passage answers it."""

import json
import shutil
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path

import numpy as np

from novaberg_app.domain.text import storable
from novaberg_app.hub import fetch_file
from novaberg_app.nlp.encoder import Transformer, load_tokenizer
from novaberg_app.nlp.encoder_files import PIECES, build_once, model_folder, read_tensors, write_model
from novaberg_app.nlp.unloading import Loadable

MODEL = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"

_HEAD = "head.npz"
_QUESTION_TOKENS, _PASSAGE_TOKENS = 64, 256
# XLM-R counts its positions from 2.
_FIRST_POSITION = 2


def fetch_reranker(cache: Path) -> Path:
    """Return the folder of the converted model; download and convert it first if it is missing. Raises `SetupError`."""
    return build_once(_folder(cache), lambda target: _convert(target.with_name("source"), target))


def has_reranker(cache: Path) -> bool:
    return _folder(cache).is_dir()


class Reranker:
    """Cheap to create: it is fetched and loaded on first use, and unloads at rest. Safe to share between threads."""

    def __init__(self, cache: Path) -> None:
        self._cache = cache
        self._transformer = Transformer(_folder(cache))
        self._parts = Loadable(self._load)

    def scores(self, question: str, passages: Sequence[str]) -> list[float]:
        """Return a logit for each passage. Raises `SetupError`."""
        tokenize, score = self._parts.get()
        *asked, end = tokenize(storable(question))
        rows = [
            (*asked[:_QUESTION_TOKENS], end, end, *tokenize(storable(text))[1:-1][:_PASSAGE_TOKENS], end)
            for text in passages
        ]
        with ThreadPoolExecutor(2) as pool:
            return list(pool.map(score, rows))

    def _load(self) -> tuple[Callable[[str], list[int]], Callable[[tuple[int, ...]], float]]:
        folder = fetch_reranker(self._cache)
        with np.load(folder / _HEAD) as stored:
            head = dict(stored)

        # The Router and the tool rank the same passages.
        @lru_cache(maxsize=64)
        def score(row: tuple[int, ...]) -> float:
            ((_, states),) = self._transformer.states([row])
            pooled = np.tanh(head["dense.weight"] @ states[0] + head["dense.bias"])
            return float((head["out_proj.weight"] @ pooled + head["out_proj.bias"])[0])

        return load_tokenizer(folder), score


def _folder(cache: Path) -> Path:
    return model_folder(cache, MODEL) / "ranker-1"


def _convert(source: Path, target: Path) -> None:
    for name in ("config.json", PIECES, "model.safetensors"):
        fetch_file(MODEL, name, source)
    tensors = {name.removeprefix("roberta."): value for name, value in read_tensors(source).items()}
    positions = "embeddings.position_embeddings.weight"
    tensors[positions] = tensors[positions][_FIRST_POSITION:]
    write_model(json.loads((source / "config.json").read_text("utf-8")), tensors, target)
    head = {name.removeprefix("classifier."): value for name, value in tensors.items() if "classifier" in name}
    np.savez(target / _HEAD, allow_pickle=False, **head)
    shutil.copyfile(source / PIECES, target / PIECES)
    shutil.rmtree(source)
