"""The embedded Redis. It only carries messages, so nothing is written to disk."""

import os
from dataclasses import dataclass, field
from pathlib import Path

import redis

from novaberg_app import packages
from novaberg_app.embedded.process import LOOPBACK, Program
from novaberg_app.files import write_private


def fetch(cache: Path) -> Path:
    return packages.install("redis", ["redis-server >=7"], cache) / "bin"


def _answers(url: str) -> bool:
    try:
        with redis.Redis.from_url(url, socket_timeout=2, socket_connect_timeout=2, retry=None) as client:
            return bool(client.ping())
    except redis.RedisError:
        return False


@dataclass(frozen=True)
class Redis:
    binaries: Path
    folder: Path
    port: int
    password: str = field(repr=False)

    def url(self) -> str:
        return f"redis://:{self.password}@{LOOPBACK}:{self.port}/0"

    def prepare(self, log: Path) -> Program:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # In a file, because every user of the machine can read a command line.
        write_private(self.folder / "redis.conf", f"requirepass {self.password}\n")
        command = [str(self.binaries / "redis-server"), "redis.conf", "--bind", LOOPBACK, "--port", str(self.port)]
        command += ["--save", "", "--appendonly", "no", "--maxmemory-policy", "noeviction", "--hz", "1"]
        return Program("redis", command, log, self.folder, {"PATH": os.defpath}, lambda: _answers(self.url()))
