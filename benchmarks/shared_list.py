"""Two members add, tick and undo on one list at the same moment, and what is stored is held against their answers.

python -m benchmarks.shared_list [ROUNDS]
"""

import sys
import time

from tests.support.servers import running_servers
from tests.support.sharing import race, share
from tests.support.stack import Stack

# Each round leaves two items, and a list holds 1,000.
ROUNDS_ON_ONE_LIST = 100


def main() -> None:
    rounds = int(sys.argv[1]) if sys.argv[1:] else 500
    with running_servers() as servers, Stack(servers, ("api",)) as stack:
        members = stack.new_user("Sam"), stack.new_user("Kim")
        started, faults, changes = time.perf_counter(), [], 0
        for done in range(0, rounds, ROUNDS_ON_ONE_LIST):
            differences, made = race(stack, members, share(*members), min(ROUNDS_ON_ONE_LIST, rounds - done), done)
            faults += differences
            changes += made
        seconds = time.perf_counter() - started
    print(f"{rounds} rounds, {changes} changes in {seconds:.0f} s; lost, doubled or wrong: {faults or 0}")


if __name__ == "__main__":
    main()
