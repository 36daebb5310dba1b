"""The facts that she keeps of single messages, with a real chat model and through the HTTP API.

python -m benchmarks.facts benchmarks/data/lives/messages_a.json [--keep FILE] [--every N]

A fact counts as found if a stored sentence holds one of its words. Which stored ones are wrong is left to the reader.
"""

import argparse
import json
from pathlib import Path

from benchmarks.relay import Relay
from novaberg_app.recall.terms import fold
from tests.support.memory import texts
from tests.support.servers import running_servers
from tests.support.stack import STEADY, Stack


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("messages", type=Path)
    parser.add_argument("--keep", type=Path, help="a file that keeps the model's answers for a later run")
    parser.add_argument("--every", type=int, default=1, help="takes only every Nth message")
    options = parser.parse_args()
    cases, relay = json.loads(options.messages.read_text("utf-8"))[:: options.every], Relay(options.keep)
    found = 0
    with running_servers() as servers, Stack(servers, STEADY, llm_timeout=900) as stack:
        stack.model.respond = relay
        for case in cases:
            user = stack.new_user()
            user.post("/turns", turns=[{"role": "user", "content": case["text"]}], extract=True)
            user.settle(seconds=900)
            stored = texts(user)
            missed = [
                f["what"] for f in case["facts"] if not any(fold(w) in fold(" ".join(stored)) for w in f["words"])
            ]
            found += len(case["facts"]) - len(missed)
            print(f"{case['text']}\n    stored: {stored}" + (f"\n    missed: {missed}" if missed else ""), flush=True)
    print(f"{found} of {sum(len(case['facts']) for case in cases)} facts found, with {relay.calls} calls")


if __name__ == "__main__":
    main()
