"""Writes a Llama-like network as an ONNX graph, from the tensors of a GGUF file."""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from novaberg_app.nlp.onnx_graph import MICROSOFT, GraphWriter, Shape

DESCRIPTION = "description.json"
# The weights of each layer that an adapter may change.
ADAPTABLE = ("attn_q", "attn_v", "attn_output", "ffn_down")

_BLOCK, _ROUGH_BLOCK = 32, 64
_MIXED_AT_ONCE = 128
_STEP, _ZERO = np.array(1 / 127, np.float32), np.array(128, np.uint8)
_SCORED_EXACTLY, _ROWS_AT_ONCE = 64, 4096


@dataclass(frozen=True)
class Description:
    """`rotates` says for each layer whether it encodes positions. Every fourth of SmolLM3 does not."""

    rotates: list[bool]
    key_heads: int
    head_size: int
    rope_base: float
    template: str
    end_token: int

    @classmethod
    def read(cls, folder: Path) -> "Description":
        return cls(**json.loads((folder / DESCRIPTION).read_bytes()))


class Decoder:
    """A Llama-like network for one sequence.

    In: `tokens`; `last` and `length`, of the sequence with them; `cos` and `sin`, for every position; each layer's
    `keys` and `values`, which are extended in place; and, if wanted, an adapter's `down` and `up` for some of the
    weights. Out: the `logits` after the last token.
    """

    def __init__(self, path: Path, description: Description, fields: dict[str, Any], tensors: dict[str, Any]) -> None:
        self._graph, self._description, self._fields, self._tensors = GraphWriter(path), description, fields, tensors
        self._add = self._graph.add
        self._tables: dict[str, tuple[str, str]] = {}

    def write(self) -> None:
        layers = range(len(self._description.rotates))
        states = self._scaled(self._rows("token_embd", "tokens"), self._fields.get("embedding_scale"))
        for layer in layers:
            attended = self._attention(self._norm(states, f"blk.{layer}.attn_norm"), layer)
            states = self._add("Add", states, self._scaled(attended, self._fields.get("residual_scale")))
            fed = self._feed_forward(self._norm(states, f"blk.{layer}.ffn_norm"), layer)
            states = self._add("Add", states, self._scaled(fed, self._fields.get("residual_scale")))
        logits = self._logits(self._norm(self._add("Gather", states, np.array([-1]), axis=1), "output_norm"))
        self._add("Div", logits, np.array(self._fields.get("logit_scale", 1), np.float32), outputs=["logits"])

        caches = [f"{part}{layer}" for layer in layers for part in ("keys", "values")]
        inputs: dict[str, Shape] = {"tokens": (np.int64, [1, "tokens"])}
        inputs |= {"last": (np.int32, [1]), "length": (np.int32, [1])}
        inputs |= dict.fromkeys(("cos", "sin"), (np.float32, ["context", self._description.head_size // 2]))
        cache_shape: list[int | str] = [1, self._description.key_heads, "context", self._description.head_size]
        inputs |= dict.fromkeys(caches, (np.float32, cache_shape))
        self._graph.save(inputs, ["logits", *(f"new_{name}" for name in caches)])

    def _rows(self, table: str, tokens: str) -> str:
        """Look the tokens up in a table of 8-bit weights."""
        if table not in self._tables:
            scales, steps = self._blocks(table)
            self._tables[table] = self._graph.constant(scales), self._graph.constant(steps.view(np.int8))
        of_blocks, rows = (self._add("Gather", each, tokens) for each in self._tables[table])
        blocks = self._add("Mul", self._add("CastLike", rows, of_blocks), of_blocks)
        return self._add("Reshape", blocks, np.array([1, -1, self._fields["embedding_length"]]))

    def _logits(self, state: str) -> str:
        """Writing is bound by the bytes read, so all tokens are scored with 4 bits and only the best with their 8."""
        table = "output" if "output.weight" in self._tensors else "token_embd"
        scales, steps = self._blocks(table)
        parts = [
            _roughly(scales[at : at + _ROWS_AT_ONCE] * steps[at : at + _ROWS_AT_ONCE].view(np.int8))
            for at in range(0, len(steps), _ROWS_AT_ONCE)
        ]
        rough = self._graph.quantised_product(state, *map(np.concatenate, zip(*parts, strict=True)), bits=4)
        self._add("TopK", rough, np.array([_SCORED_EXACTLY]), outputs=["best_roughly", "best"])
        exact = self._add("MatMul", state, self._add("Transpose", self._rows(table, "best"), perm=(0, 2, 1)))
        return self._add("ScatterElements", rough, "best", exact, axis=2)

    def _attention(self, states: str, layer: int) -> str:
        parts = [self._dense(states, f"blk.{layer}.attn_{part}") for part in "qkv"]
        rotates = self._description.rotates[layer]
        mixed = self._add(
            "GroupQueryAttention",
            *(*parts, f"keys{layer}", f"values{layer}", "last", "length", *(("cos", "sin") if rotates else ())),
            outputs=[f"mixed{layer}", f"new_keys{layer}", f"new_values{layer}"],
            domain=MICROSOFT,
            num_heads=self._fields["attention.head_count"],
            kv_num_heads=self._description.key_heads,
            scale=self._fields.get("attention.scale", self._description.head_size**-0.5),
            do_rotary=int(rotates),
            rotary_interleaved=1,
        )
        return self._dense(mixed, f"blk.{layer}.attn_output")

    def _feed_forward(self, states: str, layer: int) -> str:
        gate, up = (self._dense(states, f"blk.{layer}.ffn_{part}") for part in ("gate", "up"))
        opened = self._add("Mul", self._add("Mul", gate, self._add("Sigmoid", gate)), up)
        return self._dense(opened, f"blk.{layer}.ffn_down")

    def _dense(self, states: str, name: str) -> str:
        product = self._product(states, name)
        if not name.endswith(ADAPTABLE):
            return product
        # Without an adapter the rank is zero, which adds nothing and takes no time.
        given, made = self._tensors[f"{name}.weight"].shape.tolist()
        down = self._graph.optional_input(f"{name}.down", [given, "rank"])
        up = self._graph.optional_input(f"{name}.up", ["rank", made])
        return self._add("Add", product, self._add("MatMul", self._add("MatMul", states, down), up))

    def _product(self, states: str, name: str) -> str:
        scales, steps = self._blocks(name)
        if steps.shape[2] == _BLOCK:
            return self._graph.quantised_product(states, steps ^ np.uint8(128), scales, bits=8)
        # In GGUF a byte holds the weights n and n + 16 of its block, in ONNX two neighbours.
        in_order = np.concatenate([steps & 15, steps >> 4], axis=2)
        return self._graph.quantised_product(states, _two_to_a_byte(in_order), scales, bits=4)

    def _blocks(self, name: str) -> tuple[NDArray[np.float32], NDArray[np.uint8]]:
        """Return the scale and the bytes of each block of each row."""
        tensor = self._tensors[f"{name}.weight"]
        blocks = tensor.data.reshape(len(tensor.data), int(tensor.shape[0]) // _BLOCK, -1)
        return blocks[..., :2].copy().view(np.float16).astype(np.float32), blocks[..., 2:].copy()

    def _norm(self, states: str, name: str) -> str:
        epsilon = self._fields["attention.layer_norm_rms_epsilon"]
        return self._add("SimplifiedLayerNormalization", states, self._tensors[f"{name}.weight"].data, epsilon=epsilon)

    def _scaled(self, states: str, factor: float | None) -> str:
        return self._add("Mul", states, np.array(factor, np.float32)) if factor else states


class QuickReader(Decoder):
    """The same network with one scale for each row of weights and each token, which suits VNNI and AMX.

    A few states are huge, and one scale would round the others away. So weights and states are first turned by
    a Hadamard matrix, which spreads them out and leaves their product as it was.
    """

    def __init__(self, path: Path, description: Description, fields: dict[str, Any], tensors: dict[str, Any]) -> None:
        super().__init__(path, description, fields, tensors)
        self._quantised: dict[str, tuple[str, str]] = {}

    def _product(self, states: str, name: str) -> str:
        import gguf

        tensor = self._tensors[f"{name}.weight"]
        plain = gguf.dequantize(tensor.data, tensor.tensor_type)
        turn = hadamard(math.gcd(plain.shape[1], _MIXED_AT_ONCE))
        turned = (plain.reshape(-1, len(turn)) @ turn).reshape(plain.shape)
        scales = np.maximum(np.abs(turned).max(axis=1), 1e-8) / 127
        steps = np.rint(turned / scales[:, None]).astype(np.int8).T
        if states not in self._quantised:
            self._quantised[states] = self._in_bytes(states, turn, plain.shape[1])
        in_bytes, peaks = self._quantised[states]
        product = self._add("MatMulIntegerToFloat", in_bytes, steps, _STEP, scales, _ZERO, domain=MICROSOFT)
        return self._add("Mul", product, peaks)

    def _in_bytes(self, states: str, turn: NDArray[np.float32], width: int) -> tuple[str, str]:
        """Return the turned states as shares of each token's largest, and that."""
        turned = self._add("MatMul", self._add("Reshape", states, np.array([-1, len(turn)])), turn)
        turned = self._add("Reshape", turned, np.array([1, -1, width]))
        peaks = self._add("ReduceMax", self._add("Abs", turned), np.array([-1]))
        return self._add("QuantizeLinear", self._add("Div", turned, peaks), _STEP, _ZERO), peaks


def hadamard(size: int) -> NDArray[np.float32]:
    matrix = np.ones((1, 1))
    while len(matrix) < size:
        matrix = np.kron(matrix, [[1, 1], [1, -1]]) / 2**0.5
    return matrix.astype(np.float32)


def _roughly(rows: NDArray[np.float32]) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
    blocks = rows.reshape(len(rows), -1, _ROUGH_BLOCK)
    scales = np.maximum(np.abs(blocks).max(axis=2, keepdims=True), 1e-8) / 7
    return _two_to_a_byte((np.rint(blocks / scales) + 8).astype(np.uint8)), scales


def _two_to_a_byte(steps: NDArray[Any]) -> NDArray[np.uint8]:
    packed: NDArray[np.uint8] = steps[..., ::2] | steps[..., 1::2] << 4
    return packed
