"""Model calls that background work makes for each exchange, with a LoCoMo conversation as the chat.

python -m benchmarks.background_calls DATA_FOLDER [--exchanges N]
"""

import argparse
from collections import Counter
from pathlib import Path

from benchmarks import locomo
from tests.support.scripted_model import schema_of
from tests.support.servers import running_servers
from tests.support.stack import Stack


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--exchanges", type=int, default=60)
    options = parser.parse_args()
    turns = locomo.load(options.data)[0].turns
    said = {role: [turn for turn in turns if turn["role"] == role] for role in ("user", "assistant")}
    with running_servers() as servers, Stack(servers) as stack:
        user = stack.new_user()
        for message, reply in list(zip(said["user"], said["assistant"], strict=False))[: options.exchanges]:
            stack.model.say(reply["content"])
            user.chat(message["content"], sent_at=message["at"])
            user.settle()
        calls = Counter(next(iter(schema["properties"])) for body in stack.model.calls if (schema := schema_of(body)))
    print(f"{calls.total() / options.exchanges:.2f} calls an exchange; by the first field asked for: {dict(calls)}")


if __name__ == "__main__":
    main()
