"""Novaberg's own processes: the API, the workers, beat and Flower. The Procfile starts the same ones."""

import os
import shutil
import sys
from collections.abc import Callable, Mapping
from pathlib import Path

import novaberg_app
from novaberg_app.embedded.home import Home
from novaberg_app.embedded.process import LOOPBACK, Program, answers_http
from novaberg_app.settings import Settings, verified

FLOWER_USER = "novaberg"
FLOWER_PASSWORD = "flower_password"

CODE = Path(novaberg_app.__file__).parents[1]
# Meant for another project, these would overrule Novaberg's own settings.
_FOREIGN = ("CELERY_", "FLOWER_", "GUNICORN_")


def programs(settings: Settings, home: Home, flower_port: int) -> list[Program]:
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(_FOREIGN)}
    # Each thread would otherwise keep a memory arena of its own.
    environment = {"MALLOC_ARENA_MAX": "2", **inherited, **settings.as_variables()}

    def program(
        name: str,
        arguments: list[str],
        log: str = "",
        is_ready: Callable[[], bool] = lambda: True,
        extra: Mapping[str, str] | None = None,
        yields: bool = False,
    ) -> Program:
        # The model's threads wait for each other, so it crawls once anything else takes one of their cores.
        command = [*(["nice", "-n", "15"] if yields and shutil.which("nice") else []), sys.executable, "-m", *arguments]
        return Program(name, command, home.log(log or name), CODE, {**environment, **(extra or {})}, is_ready)

    # Without the app, Flower does not load the tasks and all that they import.
    flower = ["celery", "flower", f"--address={LOOPBACK}", f"--port={flower_port}", "--max_tasks=5000"]
    # The workers send events by themselves, and need no reminder every five seconds.
    flower.append("--enable_events=false")
    flower_access = {
        "CELERY_BROKER_URL": verified(settings.redis_url),
        "FLOWER_BASIC_AUTH": f"{FLOWER_USER}:{home.secret(FLOWER_PASSWORD)}",
    }
    return [
        program("api", _gunicorn(settings), is_ready=lambda: answers_http(f"{settings.local_url}/readyz", 60)),
        program("worker", _worker("quick", "nodes,timely", threads=4)),
        program("worker", _worker("slow", "slow", threads=1), log="worker-slow", yields=True),
        program("beat", ["celery", "--app=workers.beat", "beat"]),
        program("flower", flower, extra=flower_access, yields=True),
    ]


def _gunicorn(settings: Settings) -> list[str]:
    host = f"[{settings.host}]" if ":" in settings.host else settings.host
    options = ["--threads=512", "--timeout=120", "--graceful-timeout=4", "--keep-alive=30", "--no-control-socket"]
    options.append("--worker-class=novaberg_app.http_worker.Worker")
    return ["gunicorn", f"--bind={host}:{settings.port}", *options, "novaberg_app.app:create_app()"]


def _worker(name: str, queues: str, threads: int) -> list[str]:
    options = [f"--hostname={name}@%h", f"--queues={queues}", "--pool=threads", f"--concurrency={threads}"]
    return [
        "celery",
        "--app=workers.app",
        "worker",
        *options,
        "--without-gossip",
        "--without-mingle",
        "--heartbeat-interval=30",
    ]
