"""Runs gunicorn or celery on a clock that a test can move: python -m tests.support.clocked MODULE."""

import gc
import os
import runpy
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

from novaberg_app import clock
from novaberg_app.nlp import unloading


def shifted_by(offset_file):
    return lambda: datetime.now(UTC) + timedelta(seconds=float(offset_file.read_text()))


if __name__ == "__main__":
    # The tests start dozens of these processes, and collecting less often saves a tenth of each start.
    gc.set_threshold(50_000)
    # Or every pause between two tests would have the networks loaded again.
    unloading.unload_when_idle = lambda seconds: None
    clock.use_source(shifted_by(Path(os.environ["TEST_CLOCK_FILE"])))
    del sys.argv[0]
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
