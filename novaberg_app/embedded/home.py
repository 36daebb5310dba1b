"""The data folder: its secrets, its lock, and the record of what runs on it."""

import fcntl
import json
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import IO

import psutil

from novaberg_app.embedded.process import kill_group
from novaberg_app.errors import SetupError
from novaberg_app.files import kept_secret, write_private


@dataclass(frozen=True)
class ProcessRecord:
    name: str
    pid: int
    started: float
    stop_signal: int = signal.SIGTERM

    def find(self) -> psutil.Process | None:
        """The start time tells the process from a later one with the same id."""
        with suppress(psutil.Error):
            process = psutil.Process(self.pid)
            if abs(process.create_time() - self.started) < 2 and process.status() != psutil.STATUS_ZOMBIE:
                return process
        return None


@dataclass(frozen=True)
class RunRecord:
    """`variables` are the settings that the children got, with the addresses of the embedded servers."""

    processes: list[ProcessRecord] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict, repr=False)
    flower_url: str | None = None


class Home:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.logs = path / "logs"
        self.model_cache = path / "model_cache.npz"
        self._lock = path / "run.lock"
        self._record = path / "run.json"

    def log(self, name: str) -> Path:
        return self.logs / f"{name}.log"

    def secret(self, name: str) -> str:
        """Generated on first use, and kept in a file of that name."""
        return kept_secret(self.path / name)

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Only one command at a time may start servers on a home. What a killed one left running is stopped."""
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.logs.mkdir(mode=0o700, exist_ok=True)
            lock = self._lock.open("a")
        except OSError as error:
            raise SetupError(f"Cannot write to {self.path}: {error.strerror}. Check NOVABERG_HOME.") from error
        with lock:
            # `is_claimed` holds the lock for an instant, which must not count.
            if not _take(lock, fcntl.LOCK_EX, attempts=5):
                raise SetupError(
                    f"Novaberg is already running on {self.path}; `novaberg status` shows it. "
                    "Stop it first, or set NOVABERG_HOME to another folder."
                )
            self._stop_leftovers()
            try:
                yield
            finally:
                self._record.unlink(missing_ok=True)

    @property
    def is_claimed(self) -> bool:
        try:
            with self._lock.open() as lock:
                return not _take(lock, fcntl.LOCK_SH, attempts=1)
        except (FileNotFoundError, NotADirectoryError):
            return False

    def write_record(self, record: RunRecord) -> None:
        write_private(self._record, json.dumps(asdict(record)))

    def read_record(self) -> RunRecord:
        try:
            stored = json.loads(self._record.read_text(encoding="utf-8"))
            processes = [ProcessRecord(**process) for process in stored["processes"]]
            return RunRecord(processes, stored["variables"], stored["flower_url"])
        except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError):
            return RunRecord()

    def _stop_leftovers(self) -> None:
        leftovers = [(record, process) for record in self.read_record().processes if (process := record.find())]
        for record, process in leftovers:
            with suppress(psutil.NoSuchProcess):
                process.send_signal(record.stop_signal)
        deadline = time.monotonic() + 10
        while time.monotonic() < deadline and any(record.find() for record, _ in leftovers):
            time.sleep(0.1)
        for record, _ in leftovers:
            kill_group(record.pid)
        self._record.unlink(missing_ok=True)


def _take(lock: IO[str], mode: int, attempts: int) -> bool:
    for attempt in range(attempts):
        time.sleep(0.1 if attempt else 0)
        with suppress(BlockingIOError):
            fcntl.flock(lock, mode | fcntl.LOCK_NB)
            return True
    return False
