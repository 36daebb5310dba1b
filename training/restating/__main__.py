"""Trains the adapter in one pass, so the loss that it prints is that of examples not seen before."""

import argparse
import random
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from novaberg_app.embedded import chat_models
from novaberg_app.embedded.runtime.adapters import adapter_file
from novaberg_app.embedded.runtime.files import folder_for
from novaberg_app.embedded.runtime.prompts import Prompts
from novaberg_app.facts.restatement import JSON_SCHEMA
from novaberg_app.settings import Settings
from training.restating.examples import examples
from training.restating.network import Network
from training.steps import Steps

_RATE_DOWN, _RATE_UP, _EXAMPLES_PER_STEP, _STEPS_OF_WARMING = 3e-4, 1.2e-3, 5, 10
_LATER_SHARE = 0.7


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", help="of those in training/data/restating")
    parser.add_argument("--start-from", type=Path, help="an adapter to go on from, at lower rates")
    parser.add_argument("--out", type=Path, default=adapter_file(chat_models.DEFAULT.name, JSON_SCHEMA["title"]))
    arguments = parser.parse_args()
    torch.manual_seed(1)
    weights = chat_models.weights_of(Settings.from_env().cache, chat_models.DEFAULT)
    prompts, network = Prompts(folder_for(weights)), Network(weights)
    if arguments.start_from:
        network.resume(arguments.start_from)
    rows = [
        (prompts.tokens_of([asdict(asked)]), prompts.tokenizer.tokenize_str(answer.content))
        for name in arguments.sets
        for asked, answer in examples(name)
    ]
    random.Random(1).shuffle(rows)
    batches = [rows[start : start + _EXAMPLES_PER_STEP] for start in range(0, len(rows), _EXAMPLES_PER_STEP)]
    print(f"{len(rows)} examples, {sum(len(asked) + len(answer) for asked, answer in rows)} tokens", flush=True)
    optimizer = torch.optim.AdamW([{"params": network.down}, {"params": network.up}], betas=(0.9, 0.98))
    steps = Steps(network, optimizer, len(batches))
    # The same for every step, so that a token counts as much in a short answer as in a long one.
    usual_tokens = sum(len(answer) for _, answer in rows) / len(batches)
    for step, batch in enumerate(batches):
        scored = [at >= len(asked) - 1 for asked, answer in batch for at in range(len(asked) + len(answer) - 1)]
        logits = network([asked + answer[:-1] for asked, answer in batch], torch.tensor(scored))
        wanted = torch.tensor([token for _, answer in batch for token in answer])
        share = min((step + 1) / _STEPS_OF_WARMING, 1.0, (1 - step / len(batches)) / 0.7)
        share *= _LATER_SHARE if arguments.start_from else 1
        loss = functional.cross_entropy(logits, wanted, reduction="sum") / usual_tokens
        steps.take(loss, share * _RATE_DOWN, share * _RATE_UP)
    np.savez(arguments.out, allow_pickle=False, **network.export())


if __name__ == "__main__":
    main()
