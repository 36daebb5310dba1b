"""Runs gunicorn or celery on a clock that a test can move, forked from a process that has imported the app once.

Importing is half of what a start costs. test_up.py and test_procfile.py start the processes from nothing.
"""

import gc
import multiprocessing
import os
import runpy
import sys
from datetime import UTC, datetime, timedelta
from unittest.mock import patch

from novaberg_app import clock

# With these, glibc does not give the networks' working memory back to the kernel after every call.
_KEEPING_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**27)}
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["tests.support.preloaded"])


def shifted_by(offset_file):
    return lambda: datetime.now(UTC) + timedelta(seconds=float(offset_file.read_text()))


def start(command, environment, folder, log):
    """Start `python -m COMMAND` as the leader of a process group. Its clock is `folder / "clock"`."""
    ours, theirs = _FORKS.Pipe()
    process = _FORKS.Process(target=_run, args=(command, environment, folder, log, theirs))
    with patch.dict(os.environ, _KEEPING_MEMORY, PYTHONPATH=environment["PYTHONPATH"]):
        process.start()
    theirs.close()
    with ours:
        ours.recv()
    return process


def _run(command, environment, folder, log, has_its_group):
    os.setsid()
    with has_its_group:
        has_its_group.send(True)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    with log.open("ab") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    gc.set_threshold(50_000)
    clock.use_source(shifted_by(folder / "clock"))
    sys.argv = command
    runpy.run_module(command[0], run_name="__main__", alter_sys=True)
