"""Two API processes and two workers on servers of their own, and everything that can happen to them."""

import os
import secrets
import signal
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

from redis import Redis

from novaberg_app.embedded import broker, postgres
from novaberg_app.embedded.process import Child, free_port
from novaberg_app.settings import Settings
from tests.support.scripted_model import Fail, Hang, Reply
from tests.support.stack import Stack

APIS = ("api", "api.2")
WORKERS = ("worker", "worker.2", "slow-worker")


class Rig:
    """Each fault is a method that lasts `seconds` and then mends what it broke."""

    def __init__(self, stack, servers):
        self.stack = stack
        self._servers = servers

    def kill_api(self, seconds, random):
        self._kill([random.choice(APIS)], seconds)

    def kill_worker(self, seconds, random):
        self._kill([random.choice(WORKERS)], seconds)

    def kill_all_workers(self, seconds, random):
        self._kill(WORKERS, seconds)

    def kill_redis(self, seconds, random):
        self._restart("redis", seconds)

    def freeze_redis(self, seconds, random):
        os.kill(self._servers["redis"].pid, signal.SIGSTOP)
        time.sleep(seconds)
        os.kill(self._servers["redis"].pid, signal.SIGCONT)

    def flush_redis(self, seconds, random):
        with Redis.from_url(self.stack.settings["redis_url"]) as redis:
            for _ in range(4):
                redis.flushall()
                time.sleep(seconds / 4)

    def restart_postgres(self, seconds, random):
        # Its immediate shutdown: no checkpoint, so the start replays the log as after a crash.
        os.kill(self._servers["postgres"].pid, signal.SIGQUIT)
        self._restart("postgres", seconds, patience=10)

    def hang_model(self, seconds, random):
        self._misbehave(Hang(), seconds)

    def fail_model(self, seconds, random):
        self._misbehave(Fail(500), seconds)

    def model_talks_nonsense(self, seconds, random):
        self._misbehave(Reply('{"<think>\x00 ]]', cut=True), seconds)

    def _kill(self, names, seconds):
        self.stack.kill(*names)
        time.sleep(seconds)
        self.stack.start(*names)

    def _restart(self, name, seconds, patience=0):
        self._servers[name].reap(patience)
        time.sleep(seconds)
        self._servers[name] = Child(self._servers[name].program)
        self._servers[name].wait_until_ready()

    def _misbehave(self, answer, seconds):
        self.stack.model.respond = lambda body: answer
        time.sleep(seconds)
        self.stack.model.respond = None


FAULTS = [name for name in vars(Rig) if not name.startswith("_")]


@contextmanager
def running_rig():
    cache = Settings.from_env().cache
    with tempfile.TemporaryDirectory(prefix="novaberg-faults-") as name, ExitStack() as cleanup:
        folder, servers = Path(name), {}
        database = postgres.Postgres(postgres.fetch(cache), folder / "postgres", free_port(), secrets.token_hex(16))
        redis = broker.Redis(broker.fetch(cache), folder / "redis", free_port(), secrets.token_hex(16))
        for label, server in (("postgres", database), ("redis", redis)):
            servers[label] = Child(server.prepare(folder / f"{label}.log"))
            cleanup.callback(_stop, servers, label)
            servers[label].wait_until_ready()
        urls = {"database_url": database.url(), "redis_url": redis.url()}
        yield Rig(
            cleanup.enter_context(
                Stack(None, (*APIS, *WORKERS, "beat"), llm_timeout=3, outbound_hosts="127.0.0.1", **urls)
            ),
            servers,
        )


def _stop(servers, label):
    servers[label].ask_to_stop()
    servers[label].reap(patience=20)
