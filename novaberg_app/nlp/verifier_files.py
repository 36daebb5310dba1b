"""Downloads the entailment model and writes it as ONNX graphs with 8-bit weights, once and without torch.

The upper layers are written twice: as they were published, and tuned to chat. Both read the states of the lower ones.
"""

import hashlib
import json
import shutil
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from novaberg_app.hub import fetch_file
from novaberg_app.nlp.encoder_files import Tensors, build_once, model_folder, read_tensors
from novaberg_app.nlp.onnx_graph import GraphWriter, Shape

MODEL = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
TUNING = Path(__file__).with_name("verifier_tuning.npz")
LOWER, PUBLISHED, TUNED, PIECES, WORDS = "lower.onnx", "published.onnx", "tuned.onnx", "spm.model", "words.npy"
SHARED_LAYERS = 8
# The layers whose states the trained readers see.
LAYERS_READ = (SHARED_LAYERS, 10)

# A few of DeBERTa's activations are huge. Scaled by block, they cost their neighbours no precision.
_BLOCK = 128


def verifier_folder(cache: Path) -> Path:
    return model_folder(cache, MODEL) / f"graphs-{_version()}"


def fetch_verifier(cache: Path) -> Path:
    """Return the folder of the converted model; download and convert it first if it is missing. Raises `SetupError`."""
    return build_once(verifier_folder(cache), lambda target: _convert(target.with_name("source"), target))


def published_model(source: Path) -> tuple[dict[str, Any], Tensors]:
    """Download it into `source`, and return its configuration and its weights."""
    for name in ("config.json", PIECES, "model.safetensors"):
        fetch_file(MODEL, name, source)
    tensors = {name.removeprefix("deberta."): value for name, value in read_tensors(source).items()}
    return json.loads((source / "config.json").read_text("utf-8")), tensors


def positions_of(projection: str, config: dict[str, Any], tensors: Tensors) -> NDArray[np.float32]:
    """Return the table of relative positions, projected for each head. It depends on neither text nor tuning."""
    table = tensors["encoder.rel_embeddings.weight"]
    spread = np.sqrt(table.var(axis=1, keepdims=True) + config["layer_norm_eps"])
    table = (table - table.mean(axis=1, keepdims=True)) / spread
    table = table * tensors["encoder.LayerNorm.weight"] + tensors["encoder.LayerNorm.bias"]
    table = table @ tensors[f"{projection}.weight"].T + tensors[f"{projection}.bias"]
    return np.reshape(table, (len(table), config["num_attention_heads"], -1))


@cache
def _version() -> str:
    return hashlib.sha256(TUNING.read_bytes()).hexdigest()[:12]


def _convert(source: Path, target: Path) -> None:
    config, tensors = published_model(source)
    # Two thirds of the weights. They stay on disk, and only the rows of a text's tokens are read.
    np.save(target / WORDS, tensors.pop("embeddings.word_embeddings.weight").astype(np.float16))
    shutil.copyfile(source / PIECES, target / PIECES)
    _Graph(target / LOWER, config, tensors, {}).save_lower()
    _Graph(target / PUBLISHED, config, tensors, {}).save_published()
    with np.load(TUNING) as tuning:
        _Graph(target / TUNED, config, tensors, {name: tuning[name].astype(np.float32) for name in tuning}).save_tuned()
    shutil.rmtree(source)


class _Graph:
    """Some layers of DeBERTa, for one sequence.

    In: `given`, a row for each token; `buckets`, the relative positions that occur; `places`, for each head and pair
    of tokens the place of theirs in `buckets`.
    """

    def __init__(self, path: Path, config: dict[str, Any], tensors: Tensors, tuning: Tensors) -> None:
        self._config, self._tensors, self._tuning = config, tensors, tuning
        self._heads, self._width = config["num_attention_heads"], config["hidden_size"]
        self._graph = GraphWriter(path)
        self._add = self._graph.add

    def save_lower(self) -> None:
        """Out: the states that the upper layers are given."""
        states = self._norm("given", "embeddings.LayerNorm")
        for layer in range(SHARED_LAYERS):
            states = self._layer(states, f"encoder.layer.{layer}")
        self._save([states])

    def save_published(self) -> None:
        """Out: the verdict's logits, and the states of `LAYERS_READ`."""
        states, verdict = self._upper()
        self._save([verdict, self._add("Concat", *(states[layer - SHARED_LAYERS] for layer in LAYERS_READ), axis=1)])

    def save_tuned(self) -> None:
        """Out: the judgements' logits for the pair, and what each token of the second text adds to their mean."""
        (*_, last), verdict = self._upper()
        of_first, of_token, of_verdict = np.split(self._tuning["head"], [self._width, 2 * self._width])
        first = self._add("MatMul", self._add("Gather", last, np.array([0]), axis=0), of_first)
        whole = self._add("Sum", first, self._add("MatMul", verdict, of_verdict), self._tuning["bias"])
        self._save([whole, self._add("MatMul", last, of_token)])

    def _upper(self) -> tuple[list[str], str]:
        states = ["given"]
        for layer in range(SHARED_LAYERS, self._config["num_hidden_layers"]):
            states.append(self._layer(states[-1], f"encoder.layer.{layer}"))
        first = self._add("Gather", states[-1], np.array([0]), axis=0)
        return states, self._dense(self._add("Gelu", self._dense(first, "pooler.dense")), "classifier")

    def _save(self, outputs: list[str]) -> None:
        inputs: dict[str, Shape] = {
            "given": (np.float32, ["tokens", self._width]),
            "buckets": (np.int64, ["buckets"]),
            "places": (np.int64, [self._heads, "tokens", "tokens"]),
        }
        self._graph.save(inputs, outputs)

    def _layer(self, states: str, at: str) -> str:
        attended = self._dense(self._attention(states, f"{at}.attention.self"), f"{at}.attention.output.dense")
        states = self._norm(self._add("Add", attended, states), f"{at}.attention.output.LayerNorm")
        widened = self._add("Gelu", self._dense(states, f"{at}.intermediate.dense"))
        narrowed = self._dense(widened, f"{at}.output.dense")
        return self._norm(self._add("Add", narrowed, states), f"{at}.output.LayerNorm")

    def _attention(self, states: str, at: str) -> str:
        """A score has three parts: content with content, content with position, and position with content."""
        queries, keys, values = (
            self._by_head(self._dense(states, f"{at}.{x}_proj")) for x in ("query", "key", "value")
        )
        by_query = self._add("MatMul", queries, self._positions(f"{at}.key_proj", (1, 2, 0)))
        keys = self._add("Transpose", keys, perm=(0, 2, 1))
        by_key = self._add("MatMul", self._positions(f"{at}.query_proj", (1, 0, 2)), keys)
        scores = self._add(
            "Sum",
            self._add("MatMul", queries, keys),
            self._add("GatherElements", by_query, "places", axis=2),
            self._add("GatherElements", by_key, "places", axis=1),
        )
        scale = np.array((3 * self._width / self._heads) ** -0.5, np.float32)
        mixed = self._add("MatMul", self._add("Softmax", self._add("Mul", scores, scale), axis=-1), values)
        return self._add("Reshape", self._add("Transpose", mixed, perm=(1, 0, 2)), np.array([-1, self._width]))

    def _positions(self, projection: str, order: tuple[int, ...]) -> str:
        needed = self._add("Gather", positions_of(projection, self._config, self._tensors), "buckets", axis=0)
        return self._add("Transpose", needed, perm=order)

    def _by_head(self, states: str) -> str:
        return self._add("Transpose", self._add("Reshape", states, np.array([0, self._heads, -1])), perm=(1, 0, 2))

    def _dense(self, states: str, name: str) -> str:
        weight = self._tensors[f"{name}.weight"]
        if f"{name}.up" in self._tuning:
            weight = weight + self._tuning[f"{name}.up"] @ self._tuning[f"{name}.down"]
        blocks = weight.reshape(len(weight), -1, _BLOCK)
        scales = np.maximum(np.abs(blocks).max(axis=2), 1e-8) / 127
        steps = (np.rint(blocks / scales[..., None]) + 128).astype(np.uint8)
        product = self._graph.quantised_product(states, steps, scales, bits=8)
        return self._add("Add", product, self._tensors[f"{name}.bias"])

    def _norm(self, states: str, name: str) -> str:
        scale, shift = self._tensors[f"{name}.weight"], self._tensors[f"{name}.bias"]
        return self._add("LayerNormalization", states, scale, shift, epsilon=self._config["layer_norm_eps"])
