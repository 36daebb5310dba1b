import os
import subprocess
import sys

import psutil
import pytest

from novaberg_app.embedded.home import Home, ProcessRecord, RunRecord
from novaberg_app.embedded.process import Program, running
from novaberg_app.errors import SetupError


def test_claiming_a_home_stops_its_leftovers_but_not_a_stranger_with_a_recorded_id(tmp_path):
    command = [sys.executable, "-c", "import sys; sys.stdin.read()"]
    with (
        subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as leftover,
        subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as stranger,
    ):
        started = psutil.Process(leftover.pid).create_time()
        home = Home(tmp_path)
        records = [ProcessRecord("api", leftover.pid, started), ProcessRecord("beat", stranger.pid, started - 3600)]
        home.write_record(RunRecord(records))
        with home.claimed():
            assert home.is_claimed
            assert leftover.poll() is not None
            assert stranger.poll() is None
        assert not home.is_claimed


def test_a_program_that_fails_to_start_shows_the_end_of_its_log(tmp_path):
    command = [sys.executable, "-c", "raise SystemExit('the disk is full')"]
    program = Program("api", command, tmp_path / "api.log", tmp_path, os.environ, is_ready=lambda: False)
    with pytest.raises(SetupError, match=r"(?s)api stopped while starting.*the disk is full"), running(program):
        pass
