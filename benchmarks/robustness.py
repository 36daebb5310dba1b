"""Each limit of the API under a memory cap, a 200 MB import beside chat, and schemathesis.

python -m benchmarks.robustness limits | import | fuzz [SCHEMATHESIS OPTIONS]
"""

import json
import resource
import subprocess
import sys
import tempfile
import threading
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from statistics import median

import psutil

from tests.support.sample_files import conversation
from tests.support.servers import running_servers
from tests.support.stack import Stack

MB = 2**20
CAP_ABOVE_IDLE = 1024 * MB
JSON, BYTES = {"Content-Type": "application/json"}, {"Content-Type": "application/octet-stream"}


def api_of(stack):
    return psutil.Process(stack.processes["api"].pid).children()[0]


@contextmanager
def extra_megabytes(*processes):
    """A list that ends up holding how far the processes' resident memory rose."""
    samples, result, done = [], [], threading.Event()

    def watch():
        while not done.wait(0.02):
            samples.append(sum(process.memory_info().rss for process in processes))

    before = sum(process.memory_info().rss for process in processes)
    threading.Thread(target=watch, daemon=True).start()
    yield result
    done.set()
    result.append(round((max([before, *samples]) - before) / MB))


def repeated(start, piece, megabytes):
    yield start
    for _ in range(megabytes):
        yield piece * (MB // len(piece))


def zip_bomb():
    with tempfile.TemporaryFile() as file:
        with (
            zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive,
            archive.open("conversations.json", "w") as member,
        ):
            member.writelines(repeated(b"[", b" ", 600))
        file.seek(0)
        return file.read()


def limits(stack):
    user, api = stack.new_user(), api_of(stack)
    user.chat("Hello")
    cap = api.memory_info().data + CAP_ABOVE_IDLE
    resource.prlimit(api.pid, resource.RLIMIT_DATA, (cap, cap))
    turn = {"role": "user", "content": "word " * 1500, "at": "2024-03-01T10:00:00"}
    cases = [
        ("a message of 32,000 characters", 200, "/chat", JSON, json.dumps({"message": "Grüße! " * 4571})),
        ("one of 32,001", 422, "/chat", JSON, json.dumps({"message": "x" * 32_001})),
        ("8 MB of tiny objects", 422, "/chat", JSON, b"[" + b"{}," * (8 * MB // 3 - 2) + b"{}]"),
        ("1,000 turns in nearly 8 MB", 202, "/turns", JSON, json.dumps({"turns": [turn] * 1000})),
        ("a body of 100 MB, chunked", 413, "/chat", JSON, repeated(b"", b" ", 100)),
        ("a million levels", 400, "/chat", JSON, b"[" * 1_000_000),
        ("an import of 501 MB", 413, "/import", BYTES, repeated(b"[", b" ", 501)),
        ("a zip that unpacks to 600 MB", 413, "/import", BYTES, zip_bomb()),
        ("an import that is one 400 MB string", 413, "/import", BYTES, repeated(b'[{"mapping": "', b"x", 400)),
        (
            "an import that is one entry of tiny objects",
            413,
            "/import",
            BYTES,
            repeated(b'[{"mapping": [', b"{}, ", 60),
        ),
        ("a calendar that is one 400 MB line", 422, "/import", BYTES, repeated(b"BEGIN:VCALENDAR\nX:", b"x", 400)),
    ]
    for name, expected, path, headers, body in cases:
        started = time.perf_counter()
        with extra_megabytes(api) as extra:
            status = user.request("POST", path, headers, data=body).status_code
        verdict = "" if status == expected else f" EXPECTED {expected}"
        print(f"{name}: {status}{verdict}, {time.perf_counter() - started:.1f} s, +{extra[0]} MB", flush=True)
    print("chat afterwards:", stack.new_user().request("POST", "/chat", json={"message": "Hello"}).status_code)


def large_import(stack):
    user, sample = stack.new_user(), conversation("ID")
    sample["mapping"]["ID-kept"]["message"]["content"]["parts"] = ["Ferns like shade and damp soil. " * 60]
    sample["mapping"]["ID-dropped"]["message"]["content"]["parts"] = ["Ferns like sun. " * 400]
    entry = json.dumps(sample)
    count = 200 * MB // len(entry)
    body = (
        f"{',' if n else '['}{entry.replace('ID', str(n))}{']' if n == count - 1 else ''}".encode()
        for n in range(count)
    )

    def seconds_for_chat():
        started = time.perf_counter()
        user.chat("Hello there")
        time.sleep(1)
        return time.perf_counter() - started - 1

    before, during = [seconds_for_chat() for _ in range(5)], []
    workers = [psutil.Process(stack.processes[name].pid) for name in ("worker", "slow-worker")]
    with extra_megabytes(api_of(stack), *workers) as extra, ThreadPoolExecutor() as pool:
        started, upload = time.perf_counter(), pool.submit(user.request, "POST", "/import", BYTES, data=body)
        while not upload.done():
            during.append(seconds_for_chat())
        print(f"read in {time.perf_counter() - started:.0f} s", flush=True)
        while (report := user.get(f"/imports/{upload.result().json()['id']}"))["status"] == "running":
            during.append(seconds_for_chat())
    print(f"{report['status']}: {report['counts']} in {time.perf_counter() - started:.0f} s, +{extra[0]} MB")
    print(f"a reply: {median(before):.2f} s before, {median(during):.2f} s during, {max(during):.2f} s at worst")


def fuzz(stack):
    """Without the routes that would end the session itself, and the stream, which never ends."""
    user = stack.new_user()
    user.chat("My sister Ida lives in Tromsø.")
    command = ["schemathesis", "run", f"{stack.url}/openapi.json", "-H", f"Authorization: Bearer {user.key}"]
    command += ["--checks", "not_a_server_error,response_schema_conformance", "--seed", "1", "--warnings", "off"]
    for name in ("DELETE /api/v1/me", "DELETE /api/v1/keys/{id}", "GET /api/v1/stream"):
        command += ["--exclude-name", name]
    status = subprocess.call([*command, *sys.argv[2:]], cwd=stack.folder)
    print(*{line for line in stack.logs().splitlines() if '"level": "error"' in line}, sep="\n")
    sys.exit(status)


if __name__ == "__main__":
    with running_servers() as servers, Stack(servers) as running:
        {"limits": limits, "import": large_import, "fuzz": fuzz}[sys.argv[1]](running)
