"""Twenty turns through `novaberg up` with its embedded model, beside the same model called bare. Needs an idle machine.

python -m benchmarks.conversation [--save FILE]
"""

import argparse
import json
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from statistics import fmean, median

import psutil

from novaberg_app.embedded.home import Home
from novaberg_app.llm.clients import connect
from novaberg_app.llm.model import Call, Message, Outcome
from novaberg_app.settings import Settings
from tests.support.client import Client, events_of
from tests.support.launched import Installation

MESSAGES = (Path(__file__).parent / "data" / "conversation.txt").read_text(encoding="utf-8").splitlines()
BARE_REPLY_TOKENS = 360


def through_novaberg(user):
    for message in MESSAGES:
        started, first = time.perf_counter(), None
        response = user.request("POST", "/chat", json={"message": message, "stream": True}, stream=True)
        for name, data, _ in events_of(response):
            assert name != "error", data
            first = first or (time.perf_counter() - started if name == "delta" else None)
        yield {"message": message, "answer": data, "seconds": time.perf_counter() - started, "first": first}


def bare(model, exchanges):
    """The same history, so Nova's replies stand in it and not the bare model's own."""
    history = []
    for exchange in exchanges:
        history.append(Message("user", exchange["message"]))
        started, first, pieces = time.perf_counter(), None, []
        for piece in model.stream(Call(list(history), BARE_REPLY_TOKENS, 0.6), Outcome()):
            first = first or time.perf_counter() - started
            pieces.append(piece)
        yield {"seconds": time.perf_counter() - started, "first": first, "words": len("".join(pieces).split())}
        history.append(Message("assistant", exchange["answer"]["reply"]))


def idle_megabytes(installation):
    roots = [psutil.Process(pid) for name, pid in installation.processes() if name != "ollama"]
    processes = {psutil.Process(installation.process.pid), *roots, *(c for r in roots for c in r.children(True))}
    sizes = [process.memory_full_info() for process in processes]
    return round(sum(size.rss for size in sizes) / 1e6), round(sum(size.pss for size in sizes) / 1e6)


def uncached_tokens(log):
    """Ollama's API counts cached tokens too. Only its debug log tells them apart."""
    lines = (line for line in log.splitlines() if "loading cache slot" in line)
    return [int(line.rpartition("remaining=")[2].split()[0]) for line in lines]


def report(name, rows, uncached):
    print(
        f"{name}: whole reply {fmean(row['seconds'] for row in rows):.2f} s, "
        f"first text {median(row['first'] for row in rows):.2f} s (median), "
        f"{fmean(row['words'] for row in rows):.0f} words, uncached prompt tokens per call {uncached}"
    )


def main(save):
    with (
        tempfile.TemporaryDirectory() as folder,
        Installation(Path(folder) / "home", admin_key="benchmark") as novaberg,
    ):
        novaberg.environment["OLLAMA_DEBUG"] = "1"
        novaberg.up()
        settings = Settings.from_env(Home(novaberg.home).read_record().variables)
        model, log = connect(replace(settings, llm_timeout=600)), novaberg.home / "logs" / "ollama.log"
        "".join(model.stream(Call([Message("user", "Hi")], 1), Outcome()))
        user = Client(novaberg.url, Client(novaberg.url, "benchmark").post("/users", name="Sam")["key"])
        start = len(log.read_text())
        ours = [row | {"words": len(row["answer"]["reply"].split())} for row in through_novaberg(user)]
        report("Novaberg", ours, uncached_tokens(log.read_text()[start:]))
        if save:
            save.write_text(json.dumps(ours))
        user.settle(seconds=900)
        print(
            "idle memory without the model server: {} MB resident, {} MB proportional".format(*idle_megabytes(novaberg))
        )
        start = len(log.read_text())
        theirs = list(bare(model, ours))
        report("bare", theirs, uncached_tokens(log.read_text()[start:]))
        print(f"ratio: {sum(row['seconds'] for row in ours) / sum(row['seconds'] for row in theirs):.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--save", type=Path, help="Keep the answers, for benchmarks.plot_emotions.")
    main(parser.parse_args().save)
