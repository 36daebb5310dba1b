"""How many invented statements about the user are sent, and how many true ones are refused, through the HTTP API.

python -m benchmarks.statements benchmarks/data/lives/statements_a.json [--keep FILE] [--every N]

The model in NOVABERG_LLM_URL restates what is told. Her answer is scripted: once the true one, and once the invented.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

from benchmarks.relay import Relay
from tests.support.memory import is_restating, tell
from tests.support.servers import running_servers
from tests.support.stack import STEADY, Stack


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--keep", type=Path, help="a file that keeps the model's answers for a later run")
    parser.add_argument("--every", type=int, default=1, help="takes only every Nth case")
    options = parser.parse_args()
    cases, relay = json.loads(options.cases.read_text("utf-8"))[:: options.every], Relay(options.keep)
    sent = Counter()
    with running_servers() as servers, Stack(servers, STEADY, llm_timeout=900) as stack:
        for case in cases:
            user, stack.model.respond = stack.new_user(), lambda body: relay(body) if is_restating(body) else None
            for message in case["told"]:
                tell(user, message, sent_at="2026-11-10T12:00:00")
            for kind in ("true", "invented"):
                stack.model.respond = lambda body, draft=case[kind]: None if is_restating(body) else draft
                answer = user.chat(case["question"], sent_at="2026-12-01T12:00:00")
                user.delete(f"/turns/{answer['turn_id']}")
                is_sent = case[kind] in answer["reply"]
                sent[kind] += is_sent
                if is_sent != (kind == "true"):
                    print(
                        f"{case['told']} {case['question']!r}\n    {kind}: {case[kind]}\n    Nova: {answer['reply']}",
                        flush=True,
                    )
    print(f"Of {len(cases)}: {sent['invented']} invented ones sent, {len(cases) - sent['true']} true ones refused")


if __name__ == "__main__":
    main()
