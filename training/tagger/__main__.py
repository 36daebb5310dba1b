"""Trains the tagger from the published encoder, writes its weights, and measures it on the lines held out."""

import argparse
import json
import random
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from novaberg_app.nlp.encoder import Encoder, Transformer
from novaberg_app.nlp.encoder_files import Tensors, read_config, read_tensors, source_folder, write_model
from novaberg_app.nlp.tagger import Tagger
from novaberg_app.nlp.tagger.network import WEIGHTS
from novaberg_app.settings import Settings
from training.network import FROZEN_LAYERS
from training.tagger import corpora
from training.tagger.frames import framed_lines
from training.tagger.lines import Line, key_of, spare_spans, written_lines
from training.tagger.network import TaggerNetwork, fit
from training.tagger.variants import Variants

_ERRANDS = Path(__file__).parents[2] / "benchmarks" / "data"
_RATE = 3e-4
_LONGEST_LINE = 48
# How much of the mixture each source makes up.
_SHARES = {
    "written": 0.52, "framed": 0.22, "commands": 0.02, "other commands": 0.04, "own chat": 0.03, "chat": 0.03,
    "lives": 0.06, "talk after a request": 0.08,
}  # fmt: skip


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_folder", type=Path, help="holds goemotions, xed, massive and clinc150")
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    parser.add_argument("--examples", type=int, default=160_000, help="how many to train on, variants included")
    parser.add_argument("--start-from", type=Path, nargs="+", default=[], help="weights whose mean to go on from")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    data = arguments.data_folder
    if missing := [name for name in ("goemotions", "xed", "massive", "clinc150") if not (data / name).is_dir()]:
        parser.error(f"{data} lacks {', '.join(missing)}")

    torch.set_num_threads(1)
    torch.manual_seed(arguments.seed)
    written = written_lines()
    rng = random.Random(len(written) + arguments.seed)
    mixture = _mixture(data, [line for line in written if not line.is_held_out], arguments.examples, rng)
    encoder = Encoder(Settings.from_env().cache)
    source = source_folder(encoder.cache, encoder.name)
    config, tensors = read_config(source), read_tensors(source)
    network = TaggerNetwork(config, tensors)
    if arguments.start_from:
        network.load_state_dict(_mean_of(arguments.start_from, config, tensors))
    if mixture:
        with tempfile.TemporaryDirectory() as folder:
            write_model(config | {"num_hidden_layers": FROZEN_LAYERS}, tensors, Path(folder))
            fit(network, encoder, Transformer(Path(folder)), mixture, _RATE, rng)
    np.savez_compressed(arguments.out, allow_pickle=False, **network.export())
    print(f"Wrote {arguments.out}")
    _measure(Tagger(encoder, arguments.out), [line for line in written if line.is_held_out])


def _mean_of(files: Sequence[Path], config: dict[str, Any], tensors: Tensors) -> dict[str, torch.Tensor]:
    """Runs from the same start err on different lines, and their mean on fewer."""
    states = []
    for file in files:
        (network := TaggerNetwork(config, tensors)).resume(file)
        states.append(network.state_dict())
    return {name: torch.stack([state[name] for state in states]).mean(0) for name in states[0]}


def _mixture(data: Path, written: Sequence[Line], size: int, rng: random.Random) -> list[Line]:
    errands = {
        key_of(message)
        for path in _ERRANDS.glob("*.jsonl")
        for row in path.read_text("utf-8").splitlines()
        for message in json.loads(row)["messages"]
    }
    commands = corpora.commands(data)
    sources = {
        "written": written,
        "framed": framed_lines([*written, *spare_spans()], round(size * _SHARES["framed"]), rng),
        "commands": [line for line in commands if line.intents],
        "other commands": [line for line in commands if not line.intents],
        "own chat": corpora.own_chat(),
        "chat": corpora.chat(data),
        "lives": corpora.lives(),
        "talk after a request": corpora.talk_after([line for line in written if line.intents], rng),
    }
    kept = {
        name: [line for line in lines if 0 < len(line.words) <= _LONGEST_LINE and line.key not in errands]
        for name, lines in sources.items()
    }
    variants = Variants(kept["written"], [*kept["own chat"], *rng.sample(kept["chat"], 5000)], rng)
    mixture = []
    for name, lines in kept.items():
        rng.shuffle(lines)
        for number in range(round(size * _SHARES[name])):
            line = lines[number % len(lines)]
            mixture.append(line if name == "written" and number < len(lines) else variants.of(line))
    return [line for line in mixture if line.key not in errands]


def _measure(tagger: Tagger, lines: Sequence[Line]) -> None:
    right_intents = right_spans = 0
    for line in lines:
        found = [each for each in tagger.tag(line.text, line.before) if each.chances["talk"] < 0.5]
        spans = [(span.name, key_of(line.text[span.start : span.end])) for each in found for span in each.spans]
        wanted: list[tuple[str, str]] = []
        for word in line.words:
            if word.opens_span:
                wanted.append((word.spans[0], ""))
            if word.spans != ("none",):
                wanted[-1] = (word.spans[0], wanted[-1][1] + key_of(word.text))
        right_intents += (right := [each.intent for each in found] == line.intents)
        right_spans += right and spans == wanted
    print(f"Of {len(lines)} lines held out, {right_intents} have all intents right and {right_spans} all spans too.")


if __name__ == "__main__":
    main()
