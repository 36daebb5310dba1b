"""The training loop."""

import random
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from novaberg_app.nlp.readers.labels import HEADS
from training.examples import Example
from training.network import FrozenLayers, Network
from training.steps import Steps

_TOKENS_PER_BATCH = 768
_TOKEN_DROPOUT = 0.05
_SMOOTHING = 0.03
_HEAD_WEIGHTS = {"emotion": 1.0, "route": 1.0, "self_harm": 0.7, "intent": 0.25, "mode": 0.25, "dynamic": 0.25}
_AROUSAL_WEIGHT = 8.0


def fit(network: Network, frozen: FrozenLayers, examples: Sequence[Example], rate: float, rng: random.Random) -> None:
    """One pass over `examples`, which may hold a text several times."""
    states = frozen.states([example.text for example in examples])
    batches = _batches([len(row) for row in states], rng)
    groups = [{"params": network.tuned.parameters()}, {"params": [network.attention, *network.heads.parameters()]}]
    optimizer = torch.optim.AdamW(groups, weight_decay=0.0, betas=(0.9, 0.99), fused=True)
    network.train()
    steps = Steps(network, optimizer, len(batches))
    for step, batch in enumerate(batches):
        progress = (step + 1) / (len(batches) + 1)
        now = rate * min(progress / 0.05, (1 - progress) / 0.95)
        padded, present = _pad([states[index] for index in batch])
        present[:, 1:] &= torch.rand(present[:, 1:].shape) > _TOKEN_DROPOUT
        loss = _loss(network(padded, present), [examples[index] for index in batch])
        steps.take(loss, now, 10 * now)
    network.eval()


def _pad(rows: list[Tensor]) -> tuple[Tensor, Tensor]:
    padded = pad_sequence(rows, batch_first=True)
    return padded, torch.arange(padded.shape[1]) < torch.tensor([len(row) for row in rows])[:, None]


def _batches(lengths: list[int], rng: random.Random) -> list[list[int]]:
    """Texts of one length go together: no padding, and few shapes for the bfloat16 kernels."""
    batches: list[list[int]] = [[]]
    for index in sorted(range(len(lengths)), key=lambda index: lengths[index] + rng.random()):
        if (len(batches[-1]) + 1) * lengths[index] > _TOKENS_PER_BATCH:
            batches.append([])
        batches[-1].append(index)
    rng.shuffle(batches)
    return batches


def _loss(outputs: dict[str, Tensor], examples: list[Example]) -> Tensor:
    """Where an example allows several labels, their probabilities count together."""
    total = torch.zeros(())
    for head, weight in _HEAD_WEIGHTS.items():
        allowed = torch.tensor([[label in one.labels.get(head, ()) for label in HEADS[head]] for one in examples])
        labelled = allowed.any(1)
        logs = outputs[head][labelled].log_softmax(1)
        right = logs.masked_fill(~allowed[labelled], -1e9).logsumexp(1)
        total -= weight * ((1 - _SMOOTHING) * right + _SMOOTHING * logs.mean(1)).sum()
    rated = [index for index, example in enumerate(examples) if example.arousal is not None]
    error = outputs["arousal"][rated, 0].sigmoid() - torch.tensor([examples[index].arousal for index in rated])
    return (total + _AROUSAL_WEIGHT * error.square().sum()) / len(examples)
