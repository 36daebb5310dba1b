"""Tunes the verifier's upper layers, writes the change, and measures it on the cases held out."""

import argparse
import random
import shelve
import tempfile
from collections import defaultdict
from collections.abc import MutableMapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from sentencepiece import SentencePieceProcessor
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from novaberg_app.nlp.encoder import Encoder
from novaberg_app.nlp.verifier import JUDGEMENTS, STANDINGS, asked_and_said, tokens_of
from novaberg_app.nlp.verifier_files import PIECES, TUNING, published_model
from novaberg_app.settings import Settings
from training.grounding.case import Case
from training.grounding.cases import cases
from training.grounding.network import Network
from training.steps import Steps

_RATE, _LATER_RATE, _CASES_PER_BATCH, _SMOOTHING = 1e-3, 4e-4, 24, 0.02
# A standing has four outputs, and would outweigh the rest.
_WEIGHTS = torch.tensor([0.3 if name in STANDINGS else 1.0 for name in JUDGEMENTS])
# With fewer, the new cases would shift every judgement their way.
_OLD_CASES = 7000

States = MutableMapping[str, np.ndarray]


@dataclass(frozen=True)
class Row:
    case: Case
    first: list[int]
    second: list[int]

    @property
    def ids(self) -> list[int]:
        return self.first + self.second


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=TUNING)
    parser.add_argument("--passes", type=int, default=2)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the model and its lower states for a later run")
    parser.add_argument("--start-from", type=Path, help="a tuning to go on from, on the new cases and some old ones")
    parser.add_argument("--new", nargs="+", default=(), help="with --start-from: the sources of the new cases")
    parser.add_argument("--bfloat16", action="store_true", help="three times as fast where the processor has it")
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)
    torch.manual_seed(1)
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        network = Network(*published_model(folder), torch.bfloat16 if arguments.bfloat16 else torch.float32)
        pieces = SentencePieceProcessor(model_file=str(folder / PIECES))
        rows = [
            Row(case, *tokens_of(pieces, case.text, asked_and_said(case.question, case.reply))[:2])
            for case in cases(Encoder(Settings.from_env().cache))
        ]
        with shelve.open(str(folder / "states")) as states:
            taught = [row for row in rows if not row.case.is_held_out]
            if arguments.start_from:
                network.resume(arguments.start_from)
                taught = _new_and_some_old(taught, arguments.new)
            _read_lower(network, [*taught, *(row for row in rows if row.case.is_held_out)], states)
            for number in range(arguments.passes):
                _fit(network, taught, states, number, arguments.passes, _LATER_RATE if arguments.start_from else _RATE)
                np.savez_compressed(arguments.out, allow_pickle=False, **network.export())
                _measure(network, [row for row in rows if row.case.is_held_out], states)


def _new_and_some_old(rows: Sequence[Row], sources: Sequence[str]) -> list[Row]:
    new, old = ([row for row in rows if (row.case.source in sources) == is_new] for is_new in (True, False))
    return [*new, *random.Random(7).sample(old, _OLD_CASES)]


def _batches(rows: Sequence[Row], rng: random.Random) -> list[list[Row]]:
    """Rows of about one length go together, so that little is padding."""
    ordered = sorted(rows, key=lambda row: len(row.ids) + 3 * rng.random())
    batches = [ordered[start : start + _CASES_PER_BATCH] for start in range(0, len(ordered), _CASES_PER_BATCH)]
    return rng.sample(batches, len(batches))


def _up_to(lengths: Sequence[int], width: int) -> Tensor:
    return torch.arange(width) < torch.tensor(lengths)[:, None]


def _read_lower(network: Network, rows: Sequence[Row], states: States) -> None:
    new = [row for row in rows if str(row.ids) not in states]
    print(f"{len(rows)} cases; {sum(len(row.ids) for row in new)} tokens are new", flush=True)
    for batch in _batches(new, random.Random(1)):
        ids = pad_sequence([torch.tensor(row.ids) for row in batch], batch_first=True)
        read = network.lower(ids, _up_to([len(row.ids) for row in batch], ids.shape[1]))
        for row, own in zip(batch, read, strict=True):
            states[str(row.ids)] = own[: len(row.ids)].half().numpy()


def _logits(network: Network, batch: Sequence[Row], states: States) -> Tensor:
    given = pad_sequence([torch.from_numpy(states[str(row.ids)]).float() for row in batch], batch_first=True)
    present = _up_to([len(row.ids) for row in batch], given.shape[1])
    return network(given, present, present & ~_up_to([len(row.first) for row in batch], given.shape[1]))


def _labels(batch: Sequence[Row]) -> Tensor:
    """What is not known is NaN."""
    return torch.from_numpy(np.array([row.case.labels for row in batch], np.float32))


def _fit(network: Network, rows: Sequence[Row], states: States, number: int, passes: int, rate: float) -> None:
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.01, betas=(0.9, 0.98))
    batches = _batches(rows, random.Random(number))
    steps = Steps(network, optimizer, len(batches))
    network.train()
    for step, batch in enumerate(batches):
        left = 1 - (number + step / len(batches)) / passes
        labels = _labels(batch)
        known = ~labels.isnan()
        wanted = labels[known] * (1 - 2 * _SMOOTHING) + _SMOOTHING
        logits, weights = _logits(network, batch, states)[known], _WEIGHTS.expand_as(labels)[known]
        loss = functional.binary_cross_entropy_with_logits(logits, wanted, weights, reduction="sum") / len(batch)
        steps.take(loss, rate * min((step + 1) / 30, 1.0, left / 0.8))


@torch.no_grad()
def _measure(network: Network, rows: Sequence[Row], states: States) -> None:
    network.eval()
    shares = defaultdict(list)
    for batch in _batches(rows, random.Random(1)):
        for row, found in zip(batch, _logits(network, batch, states).sigmoid().tolist(), strict=True):
            for name, share, label in zip(JUDGEMENTS, found, row.case.labels, strict=True):
                if label is not None:
                    shares[row.case.source, name, label].append(share)
    for (source, name, label), found in sorted(shares.items()):
        passing = ", ".join(f"{np.mean(np.array(found) >= least):.0%} from {least}" for least in (0.3, 0.5, 0.7, 0.85))
        print(f"{source}, {name}={label}, {len(found)} cases: {passing}", flush=True)


if __name__ == "__main__":
    main()
