"""Times the import of LongMemEval's histories as a ChatGPT export, until all of it is searchable by meaning.

python -m benchmarks.intake DATA_FOLDER [--against OTHER_CHECKOUT]
"""

import argparse
import gzip
import json
import os
import subprocess
import sys
import time
from itertools import islice
from pathlib import Path

from tests.support.servers import running_servers
from tests.support.stack import Stack

HISTORIES = 2


def export_of(data):
    with gzip.open(data / "longmemeval" / "s_sample.jsonl.gz", "rt", encoding="utf-8") as lines:
        sessions = [each for line in islice(lines, HISTORIES) for each in json.loads(line)["haystack_sessions"]]

    def node(number, place, turn):
        message = {"author": {"role": turn["role"]}, "content": {"parts": [turn["content"]]}}
        return {"parent": f"{number}/{place - 1}", "message": message | {"create_time": 1.7e9 + number * 9000 + place}}

    return [
        {"mapping": {f"{number}/{place}": node(number, place, turn) for place, turn in enumerate(session)}}
        for number, session in enumerate(sessions)
    ]


def measure(data):
    export = json.dumps(export_of(data))
    with running_servers() as servers, Stack(servers) as stack:
        user = stack.new_user()
        time.sleep(10)
        began = time.monotonic()
        report = user.request("POST", "/import", files={"file": export}).json()
        while user.get("/me")["pending_jobs"]:
            time.sleep(0.5)
        seconds = time.monotonic() - began
    print(f"{Path.cwd().name}: {report['found']['turns']} turns in {seconds:.1f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--against", type=Path)
    given = parser.parse_args()
    if given.against:
        command = [sys.executable, "-P", Path(__file__).resolve(), given.data.resolve()]
        subprocess.run(command, cwd=given.against, env=os.environ | {"PYTHONPATH": str(given.against)}, check=True)
    measure(given.data)


if __name__ == "__main__":
    main()
