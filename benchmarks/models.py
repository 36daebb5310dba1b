"""Tries embedded chat models on the whole set of `novaberg doctor --model`. Needs an idle machine.

python -m benchmarks.models smollm3-3b granite-3.3-2b
"""

import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from statistics import median

from novaberg_app.drafts.model_trial import SKILLS, try_model
from novaberg_app.embedded.home import Home
from novaberg_app.embedded.model_server import own_model_server
from novaberg_app.llm.clients import connect
from novaberg_app.settings import Settings


def measure(name):
    wanted = replace(Settings.from_env(), llm_model=name)
    with tempfile.TemporaryDirectory() as folder, own_model_server(wanted, Home(Path(folder))) as settings:
        started, results = time.perf_counter(), []
        for result in try_model(connect(settings), short=False):
            print(f"{'+' if result.passed else '-'} {result.message}\n    {result.reply!r}", flush=True)
            results.append(result)
        seconds = time.perf_counter() - started
    passed = {skill: [result.passed for result in results if result.skill == skill] for skill in SKILLS}
    speed = median(result.tokens_per_second for result in results if result.tokens_per_second)
    scores = ", ".join(f"{skill} {sum(each)}/{len(each)}" for skill, each in passed.items())
    print(f"{name}: {scores}; {speed:.1f} tokens a second; {seconds:.0f} s in all")


if __name__ == "__main__":
    for model in sys.argv[1:]:
        measure(model)
