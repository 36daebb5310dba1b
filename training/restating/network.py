"""The embedded chat model in torch, with a low-rank change of some weights of its upper layers.

The weights are those of the GGUF file, so the change is learned for the model as it runs.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from novaberg_app.embedded.runtime.files import contents_of, folder_for
from novaberg_app.embedded.runtime.graphs import ADAPTABLE, Description, hadamard

_RANK, _LAYERS_CHANGED = 8, 24
_TURN = torch.from_numpy(hadamard(128))
_TOGETHER = (("attn_q", "attn_k", "attn_v"), ("attn_output",), ("ffn_gate", "ffn_up"), ("ffn_down",))


def _in_bytes(rows: Tensor) -> tuple[Tensor, Tensor]:
    """Return the rows in 8 bits and their scales. They are turned first, as for the quick reader."""
    turned = (rows.reshape(-1, len(_TURN)) @ _TURN.to(rows.dtype)).reshape(rows.shape).float()
    scales = torch.maximum(turned.amax(1, keepdim=True), -turned.amin(1, keepdim=True)).clamp(min=1e-20) / 127
    return turned.div_(scales).round_().to(torch.int8), scales


class _Product:
    """Multiplies by fixed weights in 8 bits, which with VNNI is nearly three times as fast as in 16."""

    def __init__(self, weights: Tensor) -> None:
        steps, scales = _in_bytes(weights)
        self._steps, self._scales = steps.T.contiguous(), scales.T

    def __call__(self, states: Tensor) -> Tensor:
        steps, scales = _in_bytes(states.bfloat16())
        return torch._int_mm(steps, self._steps).float().mul_(self._scales).mul_(scales)


class _Fixed(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, states: Tensor, ahead: _Product, back: _Product | None) -> Tensor:
        context.back = back
        return ahead(states)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return context.back(gradient), None, None


class Network(nn.Module):
    def __init__(self, weights: Path) -> None:
        super().__init__()
        self._description, (self._fields, self._tensors) = Description.read(folder_for(weights)), contents_of(weights)
        layers = range(len(self._description.rotates))
        self._words = self._weights("token_embd").bfloat16()
        self._products: dict[str, tuple[_Product, _Product | None]] = {}
        for layer in layers:
            for parts in _TOGETHER:
                joined = torch.cat([self._weights(f"blk.{layer}.{part}").bfloat16() for part in parts])
                back = _Product(joined.T.contiguous()) if layer in layers[-_LAYERS_CHANGED:] else None
                self._products[f"blk.{layer}.{parts[0]}"] = _Product(joined), back
        self._names = [f"blk.{layer}.{part}" for layer in layers[-_LAYERS_CHANGED:] for part in ADAPTABLE]
        shapes = [self._tensors[f"{name}.weight"].shape.tolist() for name in self._names]
        self.down = nn.ParameterList(torch.randn(given, _RANK) / given**0.5 for given, _ in shapes)
        self.up = nn.ParameterList(torch.zeros(_RANK, made) for _, made in shapes)

    def forward(self, sequences: Sequence[Sequence[int]], scored: Tensor) -> Tensor:
        """Return the logits after the `scored` ones of all their tokens."""
        lengths, size = [len(each) for each in sequences], self._description.head_size
        speeds = self._description.rope_base ** (-torch.arange(0, size, 2) / size)
        angles = torch.cat([torch.arange(length) for length in lengths])[:, None, None] * speeds
        turns = torch.polar(torch.ones_like(angles), angles)
        states = self._words[[token for each in sequences for token in each]].float()
        for layer, rotates in enumerate(self._description.rotates):
            at = f"blk.{layer}"
            mixed = self._attention(self._norm(states, f"{at}.attn_norm"), at, lengths, turns if rotates else None)
            states = states + self._dense(mixed, at, "attn_output")[0]
            gate, up = self._dense(self._norm(states, f"{at}.ffn_norm"), at, "ffn_gate", "ffn_up")
            states = states + self._dense(functional.silu(gate) * up, at, "ffn_down")[0]
        return functional.linear(self._norm(states[scored], "output_norm").bfloat16(), self._words).float()

    def export(self) -> dict[str, np.ndarray]:
        return {name: each.detach().half().numpy() for name, each in self._changes().items()}

    @torch.no_grad()
    def resume(self, adapter: Path) -> None:
        with np.load(adapter) as stored:
            for name, each in self._changes().items():
                each.copy_(torch.from_numpy(stored[name]))

    def _changes(self) -> dict[str, Tensor]:
        return {
            f"{name}.{part}": each
            for part, values in (("down", self.down), ("up", self.up))
            for name, each in zip(self._names, values, strict=True)
        }

    def _attention(self, states: Tensor, at: str, lengths: list[int], turns: Tensor | None) -> Tensor:
        parts = [
            each.unflatten(1, (-1, self._description.head_size)) for each in self._dense(states, at, *_TOGETHER[0])
        ]
        if turns is not None:
            pairs = (torch.view_as_complex(each.unflatten(2, (-1, 2)).contiguous()) for each in parts[:2])
            parts[:2] = (torch.view_as_real(each * turns).flatten(2) for each in pairs)
        mixed = [
            functional.scaled_dot_product_attention(*own, is_causal=True, enable_gqa=True)[0]
            for own in zip(*(each.transpose(0, 1)[None].split(lengths, 2) for each in parts), strict=True)
        ]
        return torch.cat(mixed, 1).transpose(0, 1).flatten(1)

    def _dense(self, states: Tensor, at: str, *parts: str) -> list[Tensor]:
        names = [f"{at}.{part}" for part in parts]
        widths = [int(self._tensors[f"{name}.weight"].shape[1]) for name in names]
        made = list(_Fixed.apply(states, *self._products[names[0]]).split(widths, 1))
        for place, name in enumerate(names):
            if name in self._names:
                index = self._names.index(name)
                made[place] = torch.addmm(made[place], states @ self.down[index], self.up[index])
        return made

    def _norm(self, states: Tensor, name: str) -> Tensor:
        epsilon = self._fields["attention.layer_norm_rms_epsilon"]
        return functional.rms_norm(states, states.shape[1:], self._weights(name), epsilon)

    def _weights(self, name: str) -> Tensor:
        tensor = self._tensors[f"{name}.weight"]
        return torch.tensor(gguf.dequantize(tensor.data, tensor.tensor_type))
