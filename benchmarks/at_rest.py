"""Measures what `novaberg up` costs at rest, without its chat model: CPU, wake-ups and memory.

python -m benchmarks.at_rest
"""

import tempfile
import threading
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import psutil

from tests.support.client import Client, events_of
from tests.support.launched import Installation
from tests.support.scripted_model import ScriptedModel
from tests.support.stack import ADMIN_KEY

SECONDS = 60


def usage(root):
    found = {}
    for process in (root, *root.children(recursive=True)):
        with suppress(psutil.Error):
            threads = (psutil.Process(each.id) for each in process.threads())
            wakes = sum(each.num_ctx_switches().voluntary for each in threads)
            name = " ".join(process.cmdline()[2:7] or process.cmdline())[:70]
            found[process.pid] = name, sum(process.cpu_times()[:2]), wakes, process.memory_full_info().pss / 1e6
    return found


def measure(root, label):
    before = usage(root)
    time.sleep(SECONDS)
    rows = [
        (name, cpu - before.get(pid, (0, 0))[1], max(wakes - before.get(pid, (0, 0, 0))[2], 0), memory)
        for pid, (name, cpu, wakes, memory) in usage(root).items()
    ]
    rows.append((label, *(sum(row[column] for row in rows) for column in (1, 2, 3))))
    for name, cpu, wakes, memory in rows:
        if cpu > 0.02 or memory > 20:
            print(f"{cpu:6.2f} CPU s {wakes:6} wake-ups {memory:6.0f} MB  {name}")


def listen(user, rung):
    with suppress(OSError):
        for name, _, _ in events_of(user.request("GET", "/stream", stream=True)):
            if name == "reminder":
                rung.append(datetime.now(UTC))


def main():
    with (
        tempfile.TemporaryDirectory() as folder,
        ScriptedModel() as model,
        Installation(Path(folder) / "home", llm_url=model.url, admin_key=ADMIN_KEY) as running,
    ):
        running.up()
        created = Client(running.url, ADMIN_KEY).post("/users", name="Sam", timezone="Europe/Berlin", language="en")
        user, root = Client(running.url, created["key"]), psutil.Process(running.process.pid)
        for message in ("Hello", "I live in Bremen with my cat Minka.", "Remind me tomorrow at 9 to call the bank"):
            user.chat(message)
        user.settle()
        time.sleep(10)
        measure(root, "at rest")
        rung = []
        for _ in range(40):
            threading.Thread(target=listen, args=(user, rung), daemon=True).start()
        time.sleep(3)
        measure(root, "with forty streams")
        due = datetime.now(UTC) + timedelta(seconds=3)
        user.post("/events", title="Tea", remind_at=due.isoformat())
        time.sleep(9)
        print(f"A reminder reached {len(rung)} streams, the last after {(max(rung) - due).total_seconds():.2f} s")


if __name__ == "__main__":
    main()
