"""The tagger in torch: the readers' tuned layers, with heads that read each word, and the loop that fits it."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence

from novaberg_app.nlp.encoder import Encoder, Transformer
from novaberg_app.nlp.encoder_files import Tensors
from novaberg_app.nlp.tagger.labels import HEADS, INTENTS, SPANS
from novaberg_app.nlp.tagger.words import SPELLING_BUCKETS, spelling_of, tokens_of
from training.network import NATIVE_BFLOAT16, Network
from training.steps import Steps
from training.tagger.lines import Line

_TOKENS_PER_BATCH = 512
_HEAD_WEIGHTS = {"intent": 1.0, "span": 1.5, "opens_request": 1.0, "opens_span": 1.0}
_SMOOTHING = 0.01
_DROPOUT = 0.1
_RECURRENT = 128
_SPELLING_WIDTH = 48
# With some words' states and some spellings hidden, each has to be of use alone.
_WORD_DROPOUT, _SPELLING_DROPOUT = 0.12, 0.3


@dataclass(frozen=True)
class _Row:
    line: Line
    ids: list[int]
    starts: list[int]


class TaggerNetwork(Network):
    def __init__(self, config: dict[str, Any], tensors: Tensors) -> None:
        super().__init__(config, tensors)
        width = config["hidden_size"]
        # The encoder was made for whole sentences. A recurrent layer over its words keeps spans in one piece.
        self.heads = nn.ModuleDict({head: nn.Linear(width + 2 * _RECURRENT, size) for head, size in HEADS.items()})
        self.heads["context"] = nn.GRU(width, _RECURRENT, batch_first=True, bidirectional=True)
        self.heads["spelling"] = nn.Embedding.from_pretrained(torch.zeros(SPELLING_BUCKETS, _SPELLING_WIDTH), False)
        self.heads["widening"] = nn.Linear(_SPELLING_WIDTH, width, bias=False)

    def read(self, states: Tensor, present: Tensor, rows: Sequence[_Row]) -> dict[str, Tensor]:
        """Return a row of logits for each word of each line."""
        starts = [row.starts for row in rows]
        states = functional.dropout(states, _DROPOUT, self.training)
        with torch.autocast("cpu", torch.bfloat16, enabled=NATIVE_BFLOAT16):
            for layer in self._layers:
                states = self._layer(layer, states, present)
        means = torch.zeros(len(starts), max(map(len, starts)) - 1, states.shape[1])
        for row, bounds in enumerate(starts):
            for word in range(len(bounds) - 1):
                means[row, word, bounds[word] : bounds[word + 1]] = 1 / (bounds[word + 1] - bounds[word])
        words = functional.dropout(means @ states, _DROPOUT, self.training)
        words = words * (torch.rand(*words.shape[:2], 1) >= _WORD_DROPOUT * self.training)
        buckets = [torch.tensor([spelling_of(word.text) for word in row.line.words]) for row in rows]
        spellings = self.heads["spelling"](pad_sequence(buckets, batch_first=True))
        shown = functional.dropout(torch.ones(*spellings.shape[:3], 1), _SPELLING_DROPOUT, self.training)
        words = words + self.heads["widening"]((spellings * shown).sum(2))
        lengths = torch.tensor([len(bounds) - 1 for bounds in starts])
        packed, _ = self.heads["context"](pack_padded_sequence(words, lengths, batch_first=True, enforce_sorted=False))
        both = torch.cat([words, pad_packed_sequence(packed, batch_first=True)[0]], 2)[means.sum(2) > 0]
        return {head: self.heads[head](both) for head in HEADS}

    def export(self) -> dict[str, np.ndarray]:
        arrays = {name: array for name, array in super().export().items() if name != "attention"}
        return arrays | {"spelling.weight": arrays["spelling.weight"].astype(np.float16)}


def fit(
    network: TaggerNetwork, encoder: Encoder, lower: Transformer, lines: Sequence[Line], rate: float, rng: random.Random
) -> None:
    """Make one pass over `lines`. `lower` holds the layers that are not tuned."""
    rows = [_Row(line, *tokens_of(encoder, [word.text for word in line.words], line.before)) for line in lines]
    batches = _batches(rows, rng)
    groups = [{"params": network.tuned.parameters()}, {"params": network.heads.parameters()}]
    optimizer = torch.optim.AdamW(groups, weight_decay=0.0, betas=(0.9, 0.98), fused=True)
    network.train()
    steps = Steps(network, optimizer, len(batches))
    for step, batch in enumerate(batches):
        progress = (step + 1) / (len(batches) + 1)
        now = rate * min(progress / 0.05, 1.0, (1 - progress) / 0.7)
        states = dict(lower.states([row.ids for row in batch]))
        padded = pad_sequence([torch.from_numpy(states[index]) for index in range(len(batch))], batch_first=True)
        present = torch.arange(padded.shape[1]) < torch.tensor([len(row.ids) for row in batch])[:, None]
        loss = _loss(network.read(padded, present, batch), [row.line for row in batch])
        steps.take(loss, now, 8 * now)
    network.eval()


def _batches(rows: Sequence[_Row], rng: random.Random) -> list[list[_Row]]:
    """Lines of one length go together, so that nothing is padding."""
    batches: list[list[_Row]] = [[]]
    for row in sorted(rows, key=lambda row: len(row.ids) + rng.random()):
        if batches[-1] and (len(batches[-1]) + 1) * len(row.ids) > _TOKENS_PER_BATCH:
            batches.append([])
        batches[-1].append(row)
    rng.shuffle(batches)
    return batches


def _loss(logits: dict[str, Tensor], lines: Sequence[Line]) -> Tensor:
    """Where a word allows several labels, their probabilities count together. Short lines weigh more per word."""
    words = [word for line in lines for word in line.words]
    shares = torch.tensor([len(line.words) ** -0.5 for line in lines for _ in line.words])
    allowed = {
        "intent": [[name in word.intents for name in INTENTS] for word in words],
        "span": [[name in word.spans for name in SPANS] for word in words],
        "opens_request": [[word.opens_request is not True, word.opens_request is not False] for word in words],
        "opens_span": [[word.opens_span is not True, word.opens_span is not False] for word in words],
    }
    total = torch.zeros(())
    for head, weight in _HEAD_WEIGHTS.items():
        logs = logits[head].log_softmax(1)
        may_be = torch.tensor(allowed[head])
        right = logs.masked_fill(~may_be, -1e9).logsumexp(1)
        # Where nothing is known, smoothing alone would teach that every label is as likely.
        total -= weight * (shares * ~may_be.all(1) * ((1 - _SMOOTHING) * right + _SMOOTHING * logs.mean(1))).sum()
    return total / shares.sum()
