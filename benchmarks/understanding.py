"""Measures the understanding of single messages from public data, for a user who has events and lists.

Usage: python -m benchmarks.understanding DATA_FOLDER [rings|others|locomo ...] [--every N] [--show]

Each message goes through the Router, the Planner node without a model, and the agents. Nothing is stored.
"""

import argparse
import json
import re
import statistics
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from uuid import UUID, uuid4

from novaberg_app.agents.context import Result
from novaberg_app.domain.turn import Turn
from novaberg_app.language.names import key_words
from novaberg_app.pipeline.nodes.planner import needs_the_model
from novaberg_app.planning.plans import outcomes_of
from novaberg_app.planning.proposals import read_message
from novaberg_app.planning.reports import agent_context
from novaberg_app.store.characters import find_pair
from novaberg_app.work.run import Run
from novaberg_app.work.state import State
from tests.support.servers import running_servers
from tests.support.stack import Stack

NOW = datetime.fromisoformat("2093-03-11T06:10:00+01:00")
EVENTS = {"Dentist": "12T14:00", "Meeting with Tom": "13T10:00", "Call Mum": "11T18:00", "Konzert": "14T20:00"}
LISTS = {"Shopping list": ["milk", "eggs", "Brot", "coffee"], "To-do list": ["call the bank", "Steuer machen"]}


@dataclass(frozen=True)
class Heard:
    results: list[Result]
    needs_the_model: bool
    seconds: float


class Listener:
    def __init__(self, stack: Stack) -> None:
        self._services, self._pairs = stack.services, {}
        for language in ("en", "de"):
            user = stack.new_user(language=language)
            for title, start in EVENTS.items():
                user.post("/events", title=title, starts_at=f"2093-03-{start}")
            for title, items in LISTS.items():
                user.post("/notes", title=title, items=[{"text": item} for item in items])
            with self._services.database.transaction() as db:
                self._pairs[language] = find_pair(db, UUID(user.id))
        self._services.warm_up()

    def hear(self, text: str, language: str) -> Heard:
        pair, run, started = self._pairs[language], Run(self._services), time.perf_counter()
        route = self._services.readers.route(text)
        state = State(
            pair, Turn(id=uuid4(), seq=1, role="user", content=text, at=NOW, timezone=pair.timezone, route=route)
        )
        with closing(run.db):
            context = agent_context(run, state)
            found = read_message(run, state, context)
            results = [result for _, result in outcomes_of(run, state, context, found)]
        return Heard(results, needs_the_model(state, found), time.perf_counter() - started)


def mtop(data: Path) -> Iterator[tuple[str, str, str]]:
    """Yield text, language and tree, with the tokeniser's spaces taken out."""
    for row in map(json.loads, (data / "mtop/dev.jsonl").read_text("utf-8").splitlines()):
        text = re.sub(r" (?=[.,?!]|'s\b)|(?<=\d) (?=: \d)|(?<=\d :) (?=\d)", "", row["text"])
        yield text, row["language"], row["tree"]


def rings(listener: Listener, data: Path, show: bool) -> None:
    """Right is a write that rings, at once, with half the words of the thing or more in its title."""
    for language in ("en", "de"):
        rights = []
        for text, spoken, tree in mtop(data):
            if spoken == language and re.match(r"\[IN:CREATE_(REMINDER|ALARM|TIMER)", tree) and "DATE_TIME" in tree:
                results = listener.hear(text, language).results
                writes = [write.payload for result in results for write in result.writes]
                titles = [
                    w.get("title", "")
                    for w in writes
                    if w.get("kind") == "reminder" or w.get("remind_seconds_before") is not None
                ]
                thing, named = _thing(tree), key_words(" ".join(titles))
                shared = sum(any(word[:4] == other[:4] or word[-4:] == other[-4:] for other in named) for word in thing)
                rights.append(bool(titles) and 2 * shared >= len(thing))
                if show and not rights[-1]:
                    print(f"  {text} -> {titles or _described(results)}")
        print(f"MTOP {language}: {statistics.mean(rights):.3f} of {len(rights)} ring and are named after the thing")


def _thing(tree: str) -> frozenset[str]:
    found = re.search(r"\[SL:(?:TODO|ALARM_NAME|TIMER_NAME) (.*)", tree)
    depth, words = 1, []
    for token in re.sub(r"\[SL:DATE_TIME [^\]]*\]", "", found[1]).split() if found else ():
        depth += token.startswith("[") - (token == "]")
        if not depth:
            break
        words += [] if token[0] in "[]" else [token]
    return key_words(" ".join(words))


def talk(listener: Listener, name: str, messages: list[tuple[str, str]], show: bool) -> None:
    heard = [listener.hear(*message) for message in messages]
    for (text, _), each in zip(messages, heard, strict=True):
        if show and each.results:
            print(f"  {text} -> {_described(each.results)}")
    writes = sum(any(result.writes for result in each.results) for each in heard)
    questions = sum(any(result.question for result in each.results) for each in heard)
    told = sum(any(result.lines for result in each.results) for each in heard)
    times = sorted(each.seconds * 1000 for each in heard)
    print(
        f"{name}: of {len(heard)}, {writes} write, {questions} get a question, {told} get something read out, "
        f"{statistics.mean(each.needs_the_model for each in heard):.1%} would reach the model Planner; "
        f"median {statistics.median(times):.0f} ms, 95% under {times[len(times) * 95 // 100]:.0f} ms"
    )


def _described(results: list[Result]) -> list[object]:
    return [result.writes or (result.question.text if result.question else result.lines) for result in results]


def locomo(data: Path) -> Iterator[tuple[str, str]]:
    for sample in json.loads((data / "locomo/locomo10.json").read_text("utf-8")):
        for name, turns in sample["conversation"].items():
            if re.fullmatch(r"session_\d+", name):
                yield from ((turn["text"], "en") for turn in turns)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_folder", type=Path)
    parser.add_argument("parts", nargs="*", default=["rings", "others", "locomo"])
    parser.add_argument("--every", type=int, default=1, help="take only each Nth line of talk")
    parser.add_argument("--show", action="store_true", help="print what went wrong")
    arguments = parser.parse_args()
    data, show = arguments.data_folder, arguments.show
    with running_servers() as servers, Stack(servers, ["api"]) as stack:
        listener = Listener(stack)
        if "rings" in arguments.parts:
            rings(listener, data, show)
        if "others" in arguments.parts:
            others = [row[:2] for row in mtop(data) if not re.match(r"\[IN:\w*(REMINDER|ALARM|TIMER)", row[2])]
            talk(listener, "MTOP's other requests", others[:: arguments.every], show)
        if "locomo" in arguments.parts:
            talk(listener, "LoCoMo", list(locomo(data))[:: arguments.every], show)


if __name__ == "__main__":
    main()
