"""The whole service in real processes, with its own database and Redis, a scripted model and a movable clock."""

import os
import tempfile
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

import requests

from novaberg_app import services
from novaberg_app.embedded.process import free_port, kill_group
from novaberg_app.settings import Settings, variable_name
from novaberg_app.store import migrate
from tests.support import forked
from tests.support.client import Client, wait_for
from tests.support.scripted_model import MODEL_NAME, ScriptedModel

ROOT = Path(__file__).parents[2]
ADMIN_KEY = "admin-key-for-tests"
EVERYTHING = ("api", "worker", "slow-worker", "beat")
STEADY = ("api", "worker", "slow-worker", "steady-beat")


class Stack:
    """A context manager. Keyword arguments are settings, such as `llm_context=2048`.

    Process names may carry a suffix, as in "worker.2" or "api.2", to run several of a kind.
    """

    def __init__(self, servers, processes=EVERYTHING, **settings):
        self._folder = tempfile.TemporaryDirectory(prefix="novaberg-stack-")
        self.folder = Path(self._folder.name)
        self.model = ScriptedModel()
        self.ports = {"api": free_port()}
        self.url = self.url_of("api")
        self.settings = {
            "home": self.folder,
            "cache": Settings.from_env().cache,
            "port": self.ports["api"],
            "admin_key": ADMIN_KEY,
            "llm_url": self.model.url,
            "llm_model": MODEL_NAME,
            # No look-up may leave the machine, whatever a test agrees to.
            "search_url": self.model.ollama_url,
            "weather_url": self.model.ollama_url,
        } | settings
        for name, create in (("database_url", "new_database"), ("redis_url", "new_redis")):
            if name not in self.settings:
                self.settings[name] = getattr(servers, create)()
        self.processes = {}
        self._initial = processes
        self._clock_file = self.folder / "clock"
        self._clock_file.write_text("0")
        self.now = forked.shifted_by(self._clock_file)

    def __enter__(self):
        migrate.upgrade(self.settings["database_url"])
        try:
            self.start(*self._initial)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.kill(*list(self.processes))
        self.model.close()
        if "services" in self.__dict__:
            self.services.database.close()
        self._folder.cleanup()

    @property
    def variables(self):
        return {variable_name(name): str(value) for name, value in self.settings.items()}

    @cached_property
    def services(self):
        """The same wiring inside the test's own process, for looking into the database or calling a duty."""
        return services.build(Settings.from_env(self.variables))

    def url_of(self, api):
        return f"http://127.0.0.1:{self.ports[api]}"

    def new_user(self, name="Sam", timezone="Europe/Berlin", language="en"):
        created = Client(self.url, ADMIN_KEY).post("/users", name=name, timezone=timezone, language=language)
        return Client(self.url, created["key"], created["id"])

    def set_clock(self, moment):
        """All processes see `moment` now, and their time runs on from there."""
        staged = self._clock_file.with_suffix(".new")
        staged.write_text(str((moment - datetime.now(UTC)).total_seconds()))
        staged.replace(self._clock_file)

    def start(self, *names):
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("NOVABERG_")}
        environment = inherited | self.variables | {"PYTHONPATH": str(ROOT)}
        for name in names:
            self.processes[name] = forked.start(
                self._command(name), environment, self.folder, self.folder / f"{name}.log"
            )
        for name in names:
            if name.startswith("api"):
                wait_for(lambda name=name: self._is_ready(name), f"{name} to start", seconds=280)

    def kill(self, *names):
        """With SIGKILL."""
        for name in names:
            process = self.processes.pop(name)
            kill_group(process.pid)
            process.join()

    def logs(self):
        return "\n".join(f"--- {log.name}\n{log.read_text()}" for log in sorted(self.folder.glob("*.log")))

    def _command(self, name):
        worker = ["celery", "-A", "workers.app", "worker", "--pool=threads", f"--hostname={name}@test"]
        worker += ["--without-gossip", "--without-mingle"]
        match name.partition(".")[0]:
            case "api":
                port = self.ports.setdefault(name, free_port())
                options = [f"--bind=127.0.0.1:{port}", "--threads=512", "--no-control-socket"]
                options.append("--worker-class=novaberg_app.http_worker.Worker")
                return ["gunicorn", *options, "novaberg_app.app:create_app()"]
            case "worker":
                return [*worker, "--queues=nodes,timely", "--concurrency=4"]
            case "slow-worker":
                return [*worker, "--queues=slow", "--concurrency=1"]
            case "steady-beat":
                return ["celery", "-A", "tests.support.steady_beat", "beat"]
        return ["celery", "-A", "workers.beat", "beat"]

    def _is_ready(self, name):
        assert self.processes[name].is_alive(), self.logs()
        with suppress(requests.ConnectionError):
            return requests.get(f"{self.url_of(name)}/readyz", timeout=280).ok
        return False
