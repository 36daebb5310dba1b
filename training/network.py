"""The part of the encoder that is fine-tuned, and the heads on top of it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from novaberg_app.nlp.encoder import Encoder, Transformer
from novaberg_app.nlp.encoder_files import Tensors, write_model
from novaberg_app.nlp.readers.labels import HEADS
from novaberg_app.nlp.readers.spelling import respell

FROZEN_LAYERS = 6
MAX_TOKENS = 96
# Where the processor lacks it, bfloat16 is emulated and many times slower than float32.
NATIVE_BFLOAT16 = any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))


class FrozenLayers:
    """The lower layers never change, so each text passes through them once, in int8 as it does when reading."""

    def __init__(self, encoder: Encoder, config: dict[str, Any], tensors: Tensors, folder: Path) -> None:
        write_model(config | {"num_hidden_layers": FROZEN_LAYERS}, tensors, folder)
        self._encoder = encoder
        self._transformer = Transformer(folder)
        self._known: dict[str, Tensor] = {}

    def states(self, texts: Sequence[str]) -> list[Tensor]:
        new = sorted(set(texts) - self._known.keys())
        rows = [self._encoder.token_ids(respell(text))[:MAX_TOKENS] for text in new]
        for index, states in self._transformer.states(rows):
            self._known[new[index]] = torch.from_numpy(states).bfloat16()
        return [self._known[text] for text in texts]


class Network(nn.Module):
    def __init__(self, config: dict[str, Any], tensors: Tensors) -> None:
        super().__init__()
        self._config = config
        self._layers = [f"encoder.layer.{index}." for index in range(FROZEN_LAYERS, config["num_hidden_layers"])]
        self._base = {name: value for name, value in tensors.items() if name.startswith(tuple(self._layers))}
        self.tuned = nn.ParameterDict({_key(name): torch.tensor(value) for name, value in self._base.items()})
        size = config["hidden_size"]
        # Each head reads the mean of the tokens, and a mean weighted by its own attention.
        self.attention = nn.Parameter(torch.zeros(size, len(HEADS)))
        self.heads = nn.ModuleDict({head: nn.Linear(2 * size, len(labels)) for head, labels in HEADS.items()})

    def forward(self, states: Tensor, present: Tensor) -> dict[str, Tensor]:
        states = states if NATIVE_BFLOAT16 else states.float()
        with torch.autocast("cpu", torch.bfloat16, enabled=NATIVE_BFLOAT16):
            for layer in self._layers:
                states = self._layer(layer, states, present)
        states = states.float()
        mean = (states * present[..., None]).sum(1) / present.sum(1, keepdim=True)
        shares = (states @ self.attention).masked_fill(~present[..., None], -1e9).softmax(1)
        attended = shares.transpose(1, 2) @ states
        return {
            head: self.heads[head](functional.dropout(torch.cat([mean, attended[:, index]], 1), 0.1, self.training))
            for index, head in enumerate(HEADS)
        }

    def _layer(self, layer: str, states: Tensor, present: Tensor) -> Tensor:
        def weights(name: str) -> tuple[Tensor, Tensor]:
            return self.tuned[_key(f"{layer}{name}.weight")], self.tuned[_key(f"{layer}{name}.bias")]

        def add_and_norm(name: str, inner: Tensor, residual: Tensor) -> Tensor:
            total = functional.linear(inner, *weights(f"{name}.dense")).float() + residual
            return functional.layer_norm(total, total.shape[-1:], *weights(f"{name}.LayerNorm"), eps=1e-12)

        query, key, value = (
            functional.linear(states, *weights(f"attention.self.{part}"))
            .unflatten(-1, (self._config["num_attention_heads"], -1))
            .transpose(1, 2)
            .float()
            for part in ("query", "key", "value")
        )
        # bfloat16 kernels are compiled for each new shape, which costs more than these small products save.
        with torch.autocast("cpu", enabled=False):
            scores = query @ key.transpose(2, 3) / query.shape[-1] ** 0.5
            mixed = scores.masked_fill(~present[:, None, None], -1e9).softmax(-1) @ value
        states = add_and_norm("attention.output", mixed.transpose(1, 2).flatten(2), states)
        inner = functional.gelu(functional.linear(states, *weights("intermediate.dense")))
        return add_and_norm("output", inner, states)

    def export(self) -> dict[str, np.ndarray]:
        """The layers are stored as their difference from the published ones, in steps of a scale per row."""
        arrays = {"attention": self.attention.detach().numpy()}
        for head, linear in self.heads.items():
            arrays |= {f"{head}.{name}": value.detach().numpy() for name, value in linear.named_parameters()}
        for name, base in self._base.items():
            change = self.tuned[_key(name)].detach().numpy() - base
            scale = np.abs(change).max(axis=-1, keepdims=True) / 15 + 1e-12
            arrays[f"steps/{name}"] = np.round(change / scale).astype(np.int8)
            arrays[f"scale/{name}"] = scale
        return arrays

    def resume(self, weights: Path) -> None:
        """Take over exported weights."""
        with np.load(weights) as stored, torch.no_grad():
            for key, value in self.tuned.items():
                name = key.replace("/", ".")
                value += torch.from_numpy(stored[f"steps/{name}"] * stored[f"scale/{name}"])
            if "attention" in stored:
                self.attention += torch.from_numpy(stored["attention"])
            heads = {name: torch.from_numpy(stored[name]) for name in self.heads.state_dict() if name in stored}
            self.heads.load_state_dict(heads, strict=False)


def _key(name: str) -> str:
    return name.replace(".", "/")
