"""Twenty turns through `novaberg up` with its embedded model, beside the same model called bare. Needs an idle machine.

python -m benchmarks.conversation [--language de] [--ways plain draft bare] [--server llama.cpp] [--save FILE]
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

DATA = Path(__file__).parent / "data"
MESSAGE_FILES = {"en": DATA / "conversation.txt", "de": DATA / "conversation.de.txt"}
BARE_REPLY_TOKENS = 160
DRAFT_LEAD_SECONDS = 5


def through_novaberg(user, messages, pause, with_draft=False):
    for message in messages:
        lead = min(pause, DRAFT_LEAD_SECONDS) if with_draft else 0
        time.sleep(pause - lead)
        if with_draft:
            user.request("POST", "/chat/draft", json={"message": message}).raise_for_status()
            time.sleep(lead)
        owed = user.get("/me")["pending_jobs"]
        started, first = time.perf_counter(), None
        response = user.request("POST", "/chat", json={"message": message, "stream": True}, stream=True)
        for name, data, _ in events_of(response):
            assert name != "error", data
            first = first or (time.perf_counter() - started if name == "delta" else None)
        seconds = time.perf_counter() - started
        print(f"> {message}\n  [{first:.1f} s, {seconds:.1f} s, {owed} jobs owed] {data['reply']}", flush=True)
        measured = {"seconds": seconds, "first": first, "words": words_in(data["reply"]), "owed": owed}
        yield {"message": message, "answer": data, **measured}


def bare(model, exchanges):
    """The same history, so Nova's replies stand in it and not the bare model's own. It has no use for a pause."""
    history = []
    for exchange in exchanges:
        history.append(Message("user", exchange["message"]))
        started, first, pieces = time.perf_counter(), None, []
        for piece in model.stream(Call(list(history), BARE_REPLY_TOKENS, 0.6), Outcome()):
            first = first or time.perf_counter() - started
            pieces.append(piece.text)
        yield {"seconds": time.perf_counter() - started, "first": first, "words": words_in("".join(pieces))}
        history.append(Message("assistant", exchange["answer"]["reply"]))


def words_in(text):
    return len(text.split())


def idle_megabytes(installation):
    roots = [psutil.Process(pid) for name, pid in installation.processes() if name != "model"]
    processes = {psutil.Process(installation.process.pid), *roots, *(c for r in roots for c in r.children(True))}
    sizes = [process.memory_full_info() for process in processes]
    return round(sum(size.rss for size in sizes) / 1e6), round(sum(size.pss for size in sizes) / 1e6)


def first_text(rows):
    return median(row["first"] for row in rows)


def per_word(rows):
    return sum(row["seconds"] for row in rows) / sum(row["words"] for row in rows)


def report(runs):
    for way, rows in runs.items():
        line = (
            f"{way}: first text {first_text(rows):.2f} s (median),"
            f" whole reply {fmean(row['seconds'] for row in rows):.2f} s,"
            f" {fmean(row['words'] for row in rows):.0f} words, {per_word(rows):.3f} s a word"
        )
        if way != "bare" and (theirs := runs.get("bare", [])[: len(rows)]):
            line += f"; against bare: first text {first_text(rows) / first_text(theirs):.2f}"
            line += f", per word {per_word(rows) / per_word(theirs):.2f}"
        print(line)


def new_user(novaberg, language):
    """Somebody who has opened the page, which has the model read the start of the prompt."""
    created = Client(novaberg.url, "benchmark").post("/users", name="Sam", language=language)
    user = Client(novaberg.url, created["key"])
    user.request("POST", "/chat/draft", json={"message": ""}).raise_for_status()
    return user


def main(options):
    messages = MESSAGE_FILES[options.language].read_text(encoding="utf-8").splitlines()[: options.turns]
    with (
        tempfile.TemporaryDirectory() as folder,
        Installation(Path(folder) / "home", admin_key="benchmark", llm_server=options.server) as novaberg,
    ):
        novaberg.up()
        runs = {}
        for way in (way for way in options.ways if way != "bare"):
            user = new_user(novaberg, options.language)
            some = messages[: options.draft_turns] if way == "draft" else messages
            runs[way] = list(through_novaberg(user, some, options.pause, with_draft=way == "draft"))
            # Its background work, which waits for a longer pause, would otherwise run beside the next measurement.
            user.delete("/me")
        ours = next(iter(runs.values()))
        if options.save:
            options.save.write_text(json.dumps(ours))
        time.sleep(options.pause)
        print("memory without the model server: {} MB resident, {} MB proportional".format(*idle_megabytes(novaberg)))
        if "bare" in options.ways:
            settings = Settings.from_env(Home(novaberg.home).read_record().variables)
            runs["bare"] = list(bare(connect(replace(settings, llm_timeout=600)), ours))
        report(runs)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--language", choices=MESSAGE_FILES, default="en")
    parser.add_argument("--ways", nargs="+", choices=("plain", "draft", "bare"), default=("plain", "draft", "bare"))
    parser.add_argument("--server", choices=("onnx", "llama.cpp"), default="")
    parser.add_argument("--pause", type=float, default=10, help="Seconds between a reply and the next message.")
    parser.add_argument("--turns", type=int, default=20)
    parser.add_argument("--draft-turns", type=int, help="Fewer turns for the run with drafts.")
    parser.add_argument("--save", type=Path, help="Keep the answers, for benchmarks.plot_emotions.")
    main(parser.parse_args())
