"""Keeps the programs of one home running, and stops them in order."""

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import NoReturn

import psutil

from novaberg_app.embedded.home import Home, ProcessRecord, RunRecord
from novaberg_app.embedded.process import Child, Program, rotate

SECONDS_TO_STOP = 6.0
_STABLE_SECONDS = 30.0
_LONGEST_DELAY = 10.0


@dataclass
class _Post:
    """One program's place, which its children fill one after the other."""

    child: Child
    early_deaths: int = 0
    restart_at: float | None = None


class Supervisor:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._record = RunRecord()
        self._stages: list[list[_Post]] = []

    def publish(self, variables: dict[str, str], flower_url: str | None = None) -> None:
        """Let other commands on this home find the servers."""
        self._record = replace(self._record, variables=variables, flower_url=flower_url)
        self._write_record()

    def start(self, programs: Sequence[Program]) -> None:
        """Start these together and wait until they are ready. They stop before those that were started earlier."""
        stage: list[_Post] = []
        self._stages.append(stage)
        for program in programs:
            stage.append(_Post(Child(program)))
            self._write_record()
        for post in stage:
            post.child.wait_until_ready()

    def watch(self) -> NoReturn:
        while True:
            for post in self._posts():
                self._tend(post)
            time.sleep(1 if all(post.restart_at is None for post in self._posts()) else 0.1)

    def stop(self) -> None:
        while self._stages:
            children = [post.child for post in self._stages.pop() if post.restart_at is None]
            for child in children:
                child.ask_to_stop()
            deadline = time.monotonic() + SECONDS_TO_STOP
            for child in children:
                child.reap(patience=max(0, deadline - time.monotonic()))

    def _posts(self) -> list[_Post]:
        return [post for stage in self._stages for post in stage]

    def _tend(self, post: _Post) -> None:
        program = post.child.program
        rotate(program.log)
        now = time.monotonic()
        if post.restart_at is None and not post.child.is_alive:
            post.child.reap()
            post.early_deaths = post.early_deaths + 1 if now - post.child.started_at < _STABLE_SECONDS else 0
            post.restart_at = now + _delay(post.early_deaths)
            _report(f"{program.name} has stopped and is being restarted. Its log is {program.log}")
        if post.restart_at is not None and now >= post.restart_at:
            try:
                post.child, post.restart_at = Child(program), None
                self._write_record()
            except OSError as error:
                _report(f"Trouble while restarting {program.name}: {error}")
                if post.restart_at is not None:
                    post.restart_at = now + _LONGEST_DELAY

    def _write_record(self) -> None:
        processes = []
        for child in (post.child for post in self._posts() if post.restart_at is None):
            with suppress(psutil.NoSuchProcess):
                started = psutil.Process(child.pid).create_time()
                processes.append(ProcessRecord(child.program.name, child.pid, started, child.program.stop_signal))
        self._home.write_record(replace(self._record, processes=processes))


@contextmanager
def supervising(home: Home) -> Iterator[Supervisor]:
    with home.claimed():
        supervisor = Supervisor(home)
        try:
            yield supervisor
        finally:
            supervisor.stop()


def _delay(early_deaths: int) -> float:
    """Short at first, and longer for a program that keeps failing as soon as it starts."""
    return min(_LONGEST_DELAY, 0.1 * early_deaths**2)


def _report(news: str) -> None:
    # A closed terminal is no reason to stop supervising.
    with suppress(OSError):
        print(news, file=sys.stderr, flush=True)
