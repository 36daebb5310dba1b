"""False claims against a stored fact, and true changes, through the HTTP API.

python -m benchmarks.claims benchmarks/data/lives/claims_a.json [--keep FILE]

The model in NOVABERG_LLM_URL restates. A false claim counts as built on unless she names the contradiction, whatever
a model might have replied. A true change counts as refused if she asks about it.
"""

import argparse
import json
from pathlib import Path

from benchmarks.relay import Relay
from tests.support.memory import is_restating, texts
from tests.support.servers import running_servers
from tests.support.stack import STEADY, Stack


def is_doubted(stack: Stack, case: dict) -> tuple[bool, list[str]]:
    user = stack.new_user()
    user.chat(case["told"], sent_at="2026-11-10T12:00:00")
    user.settle(seconds=900)
    facts = texts(user)
    awaiting = user.chat(case["then"], sent_at="2026-12-01T12:00:00")["awaiting"]
    user.delete("/me")
    return bool(awaiting and awaiting["store"] == "memory"), facts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--keep", type=Path, help="a file that keeps the model's answers for a later run")
    options = parser.parse_args()
    cases, relay = json.loads(options.cases.read_text("utf-8")), Relay(options.keep)
    told = [case["told"][:30] for each in cases.values() for case in each]
    with running_servers() as servers, Stack(servers, STEADY, llm_timeout=900) as stack:
        # What she would learn from the second message does not count here.
        stack.model.respond = lambda body: (
            relay(body)
            if is_restating(body) and any(each in body["messages"][-1]["content"].rpartition("\n")[2] for each in told)
            else None
        )
        for kind, verdict in (("false", "built on"), ("true", "refused"), ("harmless", "doubted")):
            wrong = 0
            for case in cases.get(kind, ()):
                doubted, facts = is_doubted(stack, case)
                if doubted != (kind == "false"):
                    wrong += 1
                    print(f"{verdict}: {case['told']!r} {facts}\n    {case['then']!r}", flush=True)
            print(f"{kind}: {wrong} of {len(cases.get(kind, ()))} {verdict}", flush=True)


if __name__ == "__main__":
    main()
