"""Trains the readers from the published encoder and writes their weights."""

import argparse
import random
import tempfile
from copy import deepcopy
from pathlib import Path

import numpy as np
import torch

from novaberg_app.nlp.encoder import Encoder
from novaberg_app.nlp.encoder_files import read_config, read_tensors, source_folder
from novaberg_app.nlp.readers.network import WEIGHTS
from novaberg_app.settings import Settings
from training import crises, mixture
from training.examples import model_labelled
from training.fit import fit
from training.meaning import fit_meaning
from training.network import FrozenLayers, Network
from training.wording import fit_wording

# For each pass: the learning rate, how many chat mixtures it draws, and their share of the public data.
_CHAT_PASSES = ((1.8e-4, 2, 0.5), (1.5e-4, 2, 0.6), (1.2e-4, 1, 0.6))
_RATE_GOING_ON = 1.2e-4


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_folder", type=Path, help="holds goemotions, xed, massive, clinc150 and perhaps enisear")
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    parser.add_argument("--start-from", type=Path, help="weights to go on from with one pass, after adding lines")
    arguments = parser.parse_args()
    data = arguments.data_folder
    if missing := [name for name in ("goemotions", "xed", "massive", "clinc150") if not (data / name).is_dir()]:
        parser.error(f"{data} lacks {', '.join(missing)}")

    torch.set_num_threads(1)
    torch.manual_seed(1)
    rng = random.Random(1)
    encoder = Encoder(Settings.from_env().cache)
    source = source_folder(encoder.cache, encoder.name)
    config, tensors = read_config(source), read_tensors(source)
    network = Network(config, tensors)
    with tempfile.TemporaryDirectory() as folder:
        frozen = FrozenLayers(encoder, config, tensors, Path(folder))
        if arguments.start_from:
            network.resume(arguments.start_from)
            start = deepcopy(network.state_dict())
            talk = mixture.talk_in(model_labelled("train"))
            signs = [example for _ in range(2) for example in crises.drawn(talk, rng)]
            fit(network, frozen, [*mixture.chat_stage(data, rng, 0.4), *signs], _RATE_GOING_ON, rng)
            _take_the_mean(network, start)
        else:
            _fit_from_the_start(network, frozen, data, rng)
    linear = fit_wording(mixture.routed(data, rng)) | fit_meaning(encoder, data, rng)
    np.savez_compressed(arguments.out, allow_pickle=False, **network.export(), **linear)
    print(f"Wrote {arguments.out}")


def _fit_from_the_start(network: Network, frozen: FrozenLayers, data: Path, rng: random.Random) -> None:
    fit(network, frozen, mixture.public_stage(data, rng), 2e-4, rng)
    for rate, draws, share in _CHAT_PASSES:
        before = deepcopy(network.state_dict())
        fit(network, frozen, [each for _ in range(draws) for each in mixture.chat_stage(data, rng, share)], rate, rng)
    _take_the_mean(network, before)


def _take_the_mean(network: Network, before: dict[str, torch.Tensor]) -> None:
    """Each pass ends close to its own draw of the data. The mean of the last two is steadier than either."""
    network.load_state_dict({name: (before[name] + last) / 2 for name, last in network.state_dict().items()})


if __name__ == "__main__":
    main()
