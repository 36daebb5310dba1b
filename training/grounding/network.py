"""The verifier in torch, with a low-rank change of each weight of its upper layers, and the heads on top of them."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from novaberg_app.nlp.encoder_files import Tensors
from novaberg_app.nlp.verifier import JUDGEMENTS, buckets_of
from novaberg_app.nlp.verifier_files import SHARED_LAYERS, positions_of

_RANK = 16
_CHANGED = (
    "attention.self.query_proj", "attention.self.key_proj", "attention.self.value_proj", "attention.output.dense",
    "intermediate.dense", "output.dense",
)  # fmt: skip


class Network(nn.Module):
    def __init__(self, config: dict[str, Any], tensors: Tensors, products_in: torch.dtype = torch.float32) -> None:
        super().__init__()
        self._config, self._heads = config, config["num_attention_heads"]
        self._layers = [f"encoder.layer.{index}" for index in range(config["num_hidden_layers"])]
        self._base = {name: torch.from_numpy(value) for name, value in tensors.items()}
        self._weights = {
            name: value.to(products_in) for name, value in self._base.items() if value.ndim == 2 and "embed" not in name
        }
        self._names = [f"{layer}.{part}" for layer in self._layers[SHARED_LAYERS:] for part in _CHANGED]
        projections = (f"{layer}.attention.self.{part}_proj" for layer in self._layers for part in ("query", "key"))
        self._positions = {name: torch.from_numpy(positions_of(name, config, tensors)) for name in projections}
        shapes = [self._base[f"{name}.weight"].shape for name in self._names]
        self.down = nn.ParameterList(torch.randn(_RANK, given) / given**0.5 for _, given in shapes)
        self.up = nn.ParameterList(torch.zeros(made, _RANK) for made, _ in shapes)
        self.head = nn.Parameter(torch.zeros(2 * config["hidden_size"] + 3, len(JUDGEMENTS)))
        self.bias = nn.Parameter(torch.zeros(len(JUDGEMENTS)))
        with torch.no_grad():
            # It starts as the published model: entailed against the other two.
            self.head[-3:, JUDGEMENTS.index("true")] = torch.tensor([0.5, -0.25, -0.25])

    @torch.no_grad()
    def lower(self, ids: Tensor, present: Tensor) -> Tensor:
        """Return the states of the layers that never change. `present` marks the tokens that are no padding."""
        states = self._norm(self._base["embeddings.word_embeddings.weight"][ids], "embeddings.LayerNorm")
        return self._through(self._layers[:SHARED_LAYERS], states, present)

    def forward(self, states: Tensor, present: Tensor, second: Tensor) -> Tensor:
        """Return the logits of `JUDGEMENTS`. `second` marks the tokens of the second text."""
        states = self._through(self._layers[SHARED_LAYERS:], states, present)
        verdict = self._dense(functional.gelu(self._dense(states[:, 0], "pooler.dense")), "classifier")
        mean = (states * second[..., None]).sum(1) / second.sum(1, keepdim=True)
        pooled = functional.dropout(torch.cat([states[:, 0], mean], 1), 0.1, self.training)
        return torch.cat([pooled, verdict], 1) @ self.head + self.bias

    def export(self) -> dict[str, np.ndarray]:
        arrays = {"head": self.head.detach().numpy(), "bias": self.bias.detach().numpy()}
        for name, down, up in zip(self._names, self.down, self.up, strict=True):
            arrays |= {f"{name}.down": down.detach().half().numpy(), f"{name}.up": up.detach().half().numpy()}
        return arrays

    def resume(self, tuning: Path) -> None:
        own = {"head": self.head, "bias": self.bias}
        for name, down, up in zip(self._names, self.down, self.up, strict=True):
            own |= {f"{name}.down": down, f"{name}.up": up}
        with np.load(tuning) as stored, torch.no_grad():
            for name, value in own.items():
                value.copy_(torch.from_numpy(stored[name]))

    def _through(self, layers: list[str], states: Tensor, present: Tensor) -> Tensor:
        buckets = torch.from_numpy(buckets_of(states.shape[1]))
        for layer in layers:
            attended = self._dense(self._attention(states, present, buckets, layer), f"{layer}.attention.output.dense")
            states = self._norm(attended + states, f"{layer}.attention.output.LayerNorm")
            widened = functional.gelu(self._dense(states, f"{layer}.intermediate.dense"))
            states = self._norm(self._dense(widened, f"{layer}.output.dense") + states, f"{layer}.output.LayerNorm")
        return states

    def _attention(self, states: Tensor, present: Tensor, buckets: Tensor, layer: str) -> Tensor:
        at = f"{layer}.attention.self"
        queries, keys, values = (
            self._dense(states, f"{at}.{part}_proj").unflatten(-1, (self._heads, -1)).transpose(1, 2)
            for part in ("query", "key", "value")
        )
        needed = slice(buckets.min(), buckets.max() + 1)
        places = (buckets - buckets.min()).expand(*queries.shape[:2], -1, -1)
        by_query = queries @ self._positions[f"{at}.key_proj"][needed].permute(1, 2, 0)
        by_key = self._positions[f"{at}.query_proj"][needed].transpose(0, 1) @ keys.transpose(2, 3)
        scores = queries @ keys.transpose(2, 3) + by_query.gather(3, places) + by_key.gather(2, places)
        shares = (scores / (3 * queries.shape[-1]) ** 0.5).masked_fill(~present[:, None, None], -1e9).softmax(-1)
        return (shares @ values).transpose(1, 2).flatten(2)

    def _dense(self, states: Tensor, name: str) -> Tensor:
        weight = self._weights[f"{name}.weight"]
        product = functional.linear(states.to(weight.dtype), weight) + self._base[f"{name}.bias"]
        if name not in self._names:
            return product
        index = self._names.index(name)
        return product + functional.linear(functional.linear(states, self.down[index]), self.up[index])

    def _norm(self, states: Tensor, name: str) -> Tensor:
        weights = self._base[f"{name}.weight"], self._base[f"{name}.bias"]
        return functional.layer_norm(states, states.shape[-1:], *weights, eps=self._config["layer_norm_eps"])
