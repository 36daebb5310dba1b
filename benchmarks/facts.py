"""How many stored facts are right, and how many are found, with a real chat model and through the HTTP API.

NOVABERG_LLM_URL=... NOVABERG_LLM_MODEL=... python -m benchmarks.facts [--answers FILE] [--verbose]
"""

import argparse
import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from novaberg_app.llm.clients import connect
from novaberg_app.llm.model import Call, Message, Outcome
from novaberg_app.settings import Settings
from tests.support.scripted_model import Reply, schema_of
from tests.support.servers import running_servers
from tests.support.stack import Stack

STATEMENTS = Path(__file__).parent / "data" / "fact_statements.txt"


@dataclass(frozen=True)
class Label:
    forms: tuple[list[str], ...]
    required: bool

    def matches(self, fact: dict) -> bool:
        parts = (fact[name].lower() for name in ("subject", "attribute", "value"))
        return all(any(form in part for form in forms) for forms, part in zip(self.forms, parts, strict=True))


def load() -> list[tuple[str, list[Label]]]:
    cases = []
    for line in STATEMENTS.read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            text, _, facts = line.partition(" => ")
            cases.append((text, [_label(fact.strip()) for fact in facts.split(";") if fact]))
    return cases


def _label(fact: str) -> Label:
    return Label(tuple(part.split("|") for part in fact.lstrip("?").lower().split(" / ")), not fact.startswith("?"))


class Relay:
    """Passes the service's calls on to the real model, counts them, and keeps the answers for a later run."""

    def __init__(self, kept: Path | None) -> None:
        self._model = connect(Settings.from_env())
        self._kept = kept
        self._answers = json.loads(kept.read_text()) if kept and kept.exists() else {}
        self.calls = 0

    def __call__(self, body: dict) -> Reply:
        self.calls += 1
        key = json.dumps([*body["messages"], *([schema_of(body)] if schema_of(body) else [])])
        if key not in self._answers:
            messages, outcome = [Message(**message) for message in body["messages"]], Outcome()
            call = Call(messages, body["max_tokens"], body["temperature"], schema_of(body))
            self._answers[key] = ("".join(self._model.stream(call, outcome)), outcome.cut)
            if self._kept:
                self._kept.write_text(json.dumps(self._answers))
        text, cut = self._answers[key]
        return Reply(text, cut=cut)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--answers", type=Path, help="keeps the model's answers, and repeats those that it has")
    parser.add_argument("--verbose", action="store_true", help="lists the errors, but not of the set-aside third")
    options = parser.parse_args()
    tallies = {"tuning": Counter(), "set aside": Counter()}
    with running_servers() as servers, Stack(servers, llm_timeout=900) as stack:
        stack.model.respond = relay = Relay(options.answers)
        users = []
        for text, _ in load():
            users.append(stack.new_user())
            users[-1].post("/turns", turns=[{"role": "user", "content": text}], extract=True)
        for number, (user, (text, labels)) in enumerate(zip(users, load(), strict=True)):
            user.settle(seconds=7200)
            facts, part = user.items("/facts"), "set aside" if number % 3 == 2 else "tuning"
            wrong = [fact for fact in facts if not any(label.matches(fact) for label in labels)]
            missed = [label for label in labels if label.required and not any(map(label.matches, facts))]
            wanted = sum(label.required for label in labels)
            tallies[part].update(texts=1, stored=len(facts), wrong=len(wrong), wanted=wanted, missed=len(missed))
            if options.verbose and part == "tuning" and (wrong or missed):
                shown = [(fact["subject"], fact["attribute"], fact["value"]) for fact in wrong]
                print(f"{text}\n    wrong: {shown}, missed: {len(missed)}")
    for name, tally in (*tallies.items(), ("all", sum(tallies.values(), Counter()))):
        right, found = tally["stored"] - tally["wrong"], tally["wanted"] - tally["missed"]
        print(f"{name}: {tally['texts']} texts, {right}/{tally['stored']} right, {found}/{tally['wanted']} found")
    print(f"{relay.calls} model calls")


if __name__ == "__main__":
    main()
