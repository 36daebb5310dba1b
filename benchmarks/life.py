"""Lives six weeks through the HTTP API, asks about them, and prints the answers for reading.

python -m benchmarks.life benchmarks/data/lives/life_a.json [--keep FILE]

The model is the one in NOVABERG_LLM_URL. It restates and it answers the questions. While the life is told, her replies
are short scripted ones, which saves most of the time.
"""

import argparse
import json
import re
import time
from datetime import datetime
from itertools import cycle
from pathlib import Path
from zoneinfo import ZoneInfo

from benchmarks.relay import Relay
from novaberg_app.recall.terms import fold
from tests.support.client import Client
from tests.support.memory import is_restating
from tests.support.scripted_model import prompt_of
from tests.support.servers import running_servers
from tests.support.stack import Stack

ZONE = ZoneInfo("Europe/Berlin")
ASKED_AT = datetime(2026, 12, 29, 18, tzinfo=ZONE)
_NODS = {
    "en": ["Oh, I see.", "Tell me more.", "Thanks for telling me.", "I hear you.", "How do you feel about it?"],
    "de": ["Ach so.", "Erzähl mal.", "Danke, dass du das erzählst.", "Verstehe.", "Wie geht es dir damit?"],
}


def tell(stack: Stack, life: dict, relay: Relay) -> Client:
    user, nods = stack.new_user(life["name"], language=life["language"]), cycle(_NODS[life["language"]])
    stack.model.respond = lambda body: (
        relay(body) if is_restating(body) else None if "response_format" in body else next(nods)
    )
    for message in life["messages"]:
        at = datetime.fromisoformat(message["at"]).replace(tzinfo=ZONE)
        stack.set_clock(at)
        if answer := user.chat(message["text"], sent_at=at.isoformat())["awaiting"]:
            print(f"She asked back to {message['text']!r}: {answer['text']}")
        user.settle(seconds=900)
    print(f"Background calls an exchange: {relay.calls / len(life['messages']):.2f}")
    return user


def check_facts(stack: Stack, user: Client, life: dict) -> None:
    facts = user.items("/facts")
    print(
        "Stored:", *(f"{fact['text']} ({fact['subject']}, {fact['attribute']})" for fact in reversed(facts)), sep="\n  "
    )
    stack.set_clock(ASKED_AT)
    user.delete(f"/turns/{user.chat('hi')['turn_id']}")
    stored = " | ".join(fact["text"] for fact in facts)
    system, *others = stack.model.plain_calls[-1]["messages"]
    # What only the history says will leave the prompt, so it does not count.
    lasting = " ".join([system["content"], *re.findall(r"(?m)^\[.*\]$", prompt_of({"messages": others}))])
    for name, place in (("key_facts", stored), ("stale", stored), ("vital", lasting)):
        there = [each for each in life.get(name, []) if any(fold(word) in fold(place) for word in each["words"])]
        listed = there if name == "stale" else [each for each in life.get(name, []) if each not in there]
        print(f"{name}: {len(there)} of {len(life.get(name, []))}; to read: {[each['what'] for each in listed]}")


def ask(stack: Stack, user: Client, life: dict, relay: Relay) -> None:
    stack.model.respond = relay
    for question in life["questions"]:
        started, calls = time.perf_counter(), relay.calls
        answer = user.request("POST", "/chat", json={"message": question["text"]}, timeout=1800).json()
        print(f"\n{question['text']}\n  right: {question.get('answer')}\n  Nova: {answer['reply']}")
        print(f"  {relay.calls - calls} calls, {time.perf_counter() - started:.0f} s, {len(answer['sources'])} sources")
        user.settle(seconds=900)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("life", type=Path)
    parser.add_argument("--keep", type=Path, help="a file that keeps the model's answers for a later run")
    options = parser.parse_args()
    life, relay = json.loads(options.life.read_text("utf-8")), Relay(options.keep)
    with (
        running_servers() as servers,
        Stack(servers, ("api", "worker", "slow-worker", "steady-beat"), llm_timeout=1800) as stack,
    ):
        user = tell(stack, life, relay)
        check_facts(stack, user, life)
        ask(stack, user, life, relay)


if __name__ == "__main__":
    main()
