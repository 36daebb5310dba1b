"""How long a message takes with few and with very many facts and people. The model is scripted.

python -m benchmarks.many_facts
"""

import time
from statistics import median
from uuid import UUID

from novaberg_app import clock
from novaberg_app.facts.upgrade import adopt
from novaberg_app.store.models.facts import FactRow, FactSourceRow
from tests.support.servers import running_servers
from tests.support.stack import STEADY, Stack

MESSAGES = ("good morning", "long day, I need a walk", "Where does Person7 live?", "Person3 called me today")


def fill(stack: Stack, user_id: UUID, facts: int, people: int) -> None:
    triples = [("user", "friend", f"Person{number}") for number in range(people)]
    triples += [(f"Person{n % people}", ("residence", "likes")[n >= people], f"T{n}") for n in range(facts - people)]
    said = {"user_id": user_id, "quote": "-"}
    with stack.services.database.transaction() as db:
        rows = [FactRow(subject=s, attribute=a, value=v, slot=v, valid_from=clock.now(), **said) for s, a, v in triples]
        db.add_all(rows)
        db.flush()
        db.add_all(FactSourceRow(fact_id=row.id, at=row.valid_from, seq=0, **said) for row in rows)
        adopt(db, stack.services.index, rows)


def main() -> None:
    with running_servers() as servers, Stack(servers, STEADY) as stack:
        for facts, people in ((50, 20), (5000, 2000)):
            user = stack.new_user()
            fill(stack, UUID(user.id), facts, people)
            for message in MESSAGES:
                seconds = []
                for _ in range(3):
                    user.settle(seconds=900)
                    started = time.perf_counter()
                    user.chat(message)
                    seconds.append(time.perf_counter() - started)
                print(f"{facts} facts, {people} people, {message!r}: {median(seconds) * 1000:.0f} ms", flush=True)


if __name__ == "__main__":
    main()
