"""Real Postgres and Redis for tests, started the way `novaberg up` starts them."""

import secrets
import tempfile
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import psycopg2

from novaberg_app.embedded import broker, postgres
from novaberg_app.embedded.process import free_port, running
from novaberg_app.settings import Settings

WITHOUT_DURABILITY = {"fsync": "off", "synchronous_commit": "off", "full_page_writes": "off"}


class Servers:
    def __init__(self, folder, cleanup):
        self._folder = folder
        self._cleanup = cleanup
        self._cache = Settings.from_env().cache
        self._postgres = postgres.Postgres(
            postgres.fetch(self._cache), folder / "postgres", free_port(), secrets.token_hex(16)
        )
        cleanup.enter_context(running(self._postgres.prepare(folder / "postgres.log", WITHOUT_DURABILITY)))

    def new_database(self):
        """The URL of a fresh, empty database whose user may create extensions."""
        name = f"test_{secrets.token_hex(6)}"
        with closing(psycopg2.connect(self._postgres.url())) as connection:
            connection.autocommit = True
            connection.cursor().execute(f"CREATE DATABASE {name}")
        return self._postgres.url(name)

    def new_redis(self):
        """The URL of a Redis process of the caller's own: numbered databases would share their channels."""
        port = free_port()
        folder = self._folder / f"redis-{port}"
        server = broker.Redis(broker.fetch(self._cache), folder, port, secrets.token_hex(16))
        self._cleanup.enter_context(running(server.prepare(folder / "redis.log")))
        return server.url()


@contextmanager
def running_servers():
    with tempfile.TemporaryDirectory(prefix="novaberg-test-") as folder, ExitStack() as cleanup:
        yield Servers(Path(folder), cleanup)
