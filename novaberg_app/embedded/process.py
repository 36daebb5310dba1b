"""One child process: how it is started, awaited and stopped."""

import ctypes
import os
import pwd
import random
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import requests

from novaberg_app.errors import SetupError
from novaberg_app.llm.transport import new_session

LOOPBACK = "127.0.0.1"
MAX_LOG_BYTES = 10 * 2**20
# Below the range that systems use for outgoing connections, so that none takes the port during a restart.
_PORTS = range(20000, 32000)
_PR_SET_PDEATHSIG = 1


@dataclass(frozen=True)
class Program:
    name: str
    command: Sequence[str]
    log: Path
    folder: Path
    environment: Mapping[str, str] = field(repr=False)
    is_ready: Callable[[], bool] = lambda: True
    account: pwd.struct_passwd | None = None
    stop_signal: signal.Signals = signal.SIGTERM


class Child:
    """A program in a process group of its own, so that Ctrl-C reaches only the parent, which stops them in order."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.started_at = time.monotonic()
        program.log.parent.mkdir(parents=True, exist_ok=True)
        with program.log.open("ab") as log:
            self._process = subprocess.Popen(
                program.command,
                cwd=program.folder,
                env=program.environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                preexec_fn=_signal_when_orphaned(program.stop_signal),
                **as_account(program.account),
            )

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def wait_until_ready(self, seconds: float = 300) -> None:
        deadline = time.monotonic() + seconds
        while self.is_alive and time.monotonic() < deadline:
            if self.program.is_ready():
                return
            time.sleep(0.1)
        what = f"was not ready after {seconds:.0f} s" if self.is_alive else "stopped while starting"
        raise SetupError(f"{self.program.name} {what}. The end of {self.program.log}:\n{log_tail(self.program.log)}")

    def ask_to_stop(self) -> None:
        self._process.send_signal(self.program.stop_signal)

    def reap(self, patience: float = 0) -> None:
        """Wait for the process, then kill it and whatever it started."""
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(patience)
        kill_group(self.pid)
        self._process.wait()


@contextmanager
def running(program: Program) -> Iterator[Child]:
    child = Child(program)
    try:
        child.wait_until_ready()
        yield child
    finally:
        child.ask_to_stop()
        child.reap(patience=20)


def kill_group(leader: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)


def as_account(account: pwd.struct_passwd | None) -> dict[str, Any]:
    """Arguments for `subprocess`, which enters the working folder first and gives up root after that."""
    return {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []} if account else {}


def _signal_when_orphaned(stop_signal: signal.Signals) -> Callable[[], object] | None:
    # Linux sends the signal when the starting *thread* ends, so only the main thread may ask for it.
    if sys.platform != "linux" or threading.current_thread() is not threading.main_thread():
        return None
    return partial(ctypes.CDLL(None).prctl, _PR_SET_PDEATHSIG, int(stop_signal))


def log_tail(log: Path, lines: int = 15) -> str:
    with log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - 4000))
        return "\n".join(file.read().decode(errors="replace").splitlines()[-lines:])


def rotate(log: Path) -> None:
    """Keep one older part. The file is emptied in place, since the child holds it open."""
    with suppress(OSError):
        if log.stat().st_size > MAX_LOG_BYTES:
            shutil.copyfile(log, log.with_suffix(".log.1"))
            os.truncate(log, 0)


def try_port(host: str, port: int) -> None:
    """Raise OSError unless a server could listen there."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    socket.create_server((host, port), family=family).close()


def answers_http(url: str, timeout: float = 2) -> bool:
    try:
        with new_session(url) as session:
            return session.get(url, timeout=timeout).ok
    except requests.RequestException:
        return False


def free_port() -> int:
    for port in random.SystemRandom().sample(_PORTS, 200):
        with suppress(OSError):
            try_port(LOOPBACK, port)
            return port
    raise SetupError(f"Found no free port on {LOOPBACK} between {_PORTS.start} and {_PORTS.stop}.")
