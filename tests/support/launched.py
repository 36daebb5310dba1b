"""The `novaberg` command in processes of its own, as a person runs it."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from novaberg_app.embedded.process import free_port
from novaberg_app.settings import Settings, variable_name
from tests.support.client import wait_for

ROOT = Path(__file__).parents[2]


class Installation:
    """One home. Keyword arguments are settings. As a context manager, it stops what `up` started."""

    def __init__(self, home, **settings):
        self.home = home
        settings = {"home": home, "cache": Settings.from_env().cache, "port": free_port()} | settings
        self.url = f"http://127.0.0.1:{settings['port']}"
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith("NOVABERG_")}
        self.environment |= {variable_name(name): str(value) for name, value in settings.items()}
        self.process = None
        self._output = home.with_name(f"{home.name}.out")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process:
            self.process.terminate()
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(60)
            self.process.kill()

    def run(self, *arguments, typed="", **variables):
        return subprocess.run(
            [sys.executable, "-m", "novaberg_app", *map(str, arguments)],
            cwd=ROOT,
            env=self.environment | variables,
            input=typed,
            capture_output=True,
            text=True,
        )

    def output_of(self, *arguments, **options):
        result = self.run(*arguments, **options)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    def up(self):
        """Start, and return what was printed until everything ran."""
        with self._output.open("w") as output:
            command = [sys.executable, "-m", "novaberg_app", "up"]
            self.process = subprocess.Popen(command, cwd=ROOT, env=self.environment, stdout=output, stderr=output)

        def has_started():
            assert self.process.poll() is None, self._output.read_text()
            return "Ctrl-C" in self._output.read_text()

        wait_for(has_started, "`novaberg up` to start", seconds=280)
        return self._output.read_text()

    def processes(self):
        return [(each["name"], each["pid"]) for each in json.loads(self.output_of("status", "--json"))["processes"]]
