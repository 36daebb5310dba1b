"""The service's own time for a reply, and for a search, as the history grows. The model answers at once.

python -m benchmarks.long_history DATA_FOLDER [--turns 1000 10000 100000]

A history is LoCoMo's first 1,000 turns over and over, each time later, so that every word keeps its share of the turns.
"""

import argparse
import time
from collections import defaultdict
from datetime import datetime, timedelta
from pathlib import Path
from statistics import median
from uuid import UUID

from sqlalchemy import text

from benchmarks import locomo
from novaberg_app.recall.chunks import chunks_of
from novaberg_app.recall.index import Index
from novaberg_app.recall.past_turns import PastTurn, add_past_turns
from novaberg_app.store.characters import find_pair
from tests.support.client import Client
from tests.support.servers import running_servers
from tests.support.stack import Stack

_BLOCK = 1000


class KnownVectors(Index):
    """Embeds the block once instead of a hundred times."""

    def __init__(self, index: Index, texts: list[str]) -> None:
        super().__init__(index.embedder)
        chunks = [chunk for each in texts for chunk in chunks_of(each)]
        self._known = dict(zip(chunks, index.embedder.embed(chunks), strict=True))

    def add(self, db, documents, vectors=None) -> None:
        super().add(db, documents, self._known)


def user_with_history(stack: Stack, index: Index, block: list[dict], turns: int) -> Client:
    user = stack.new_user()
    for number in range(turns // _BLOCK):
        later = timedelta(days=5 * number)
        past = [PastTurn(t["role"], t["content"], datetime.fromisoformat(t["at"]) + later) for t in block]
        with stack.services.database.transaction() as db:
            add_past_turns(db, index, find_pair(db, UUID(user.id)), past)
    return user


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--turns", type=int, nargs="+", default=[1000, 10_000, 100_000])
    parser.add_argument("--messages", type=int, default=40)
    options = parser.parse_args()
    conversations = locomo.load(options.data)
    block = [turn for conversation in conversations for turn in conversation.turns][:_BLOCK]
    messages = [question.text for question in conversations[0].questions[: options.messages]]
    seconds = defaultdict(list)
    with running_servers() as servers, Stack(servers) as stack:
        index = KnownVectors(stack.services.index, [turn["content"] for turn in block])
        users = {turns: user_with_history(stack, index, block, turns) for turns in options.turns}
        with stack.services.database.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            connection.execute(text("VACUUM ANALYZE"))
        for message in messages:
            for turns, user in users.items():
                started = time.perf_counter()
                user.get("/recall", q=message)
                searched = time.perf_counter()
                user.chat(message)
                seconds[turns, "search"].append(searched - started)
                seconds[turns, "reply"].append(time.perf_counter() - searched)
                user.settle()
    for turns in options.turns:
        reply, search = median(seconds[turns, "reply"]), median(seconds[turns, "search"])
        ratio = reply / median(seconds[options.turns[0], "reply"])
        print(f"{turns:7,} turns: reply {1000 * reply:.0f} ms ({ratio:.2f} times), search {1000 * search:.0f} ms")


if __name__ == "__main__":
    main()
