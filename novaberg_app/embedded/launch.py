"""Turns settings with gaps into complete ones, by providing an embedded server for each URL that is not set."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from novaberg_app.embedded import broker, chat_models, postgres
from novaberg_app.embedded.home import Home
from novaberg_app.embedded.model_server import plan_model_server
from novaberg_app.embedded.process import Program, free_port, try_port
from novaberg_app.embedded.supervisor import supervising
from novaberg_app.errors import SetupError
from novaberg_app.nlp.encoder import fetch_encoder
from novaberg_app.nlp.reranker import fetch_reranker
from novaberg_app.nlp.verifier_files import fetch_verifier
from novaberg_app.settings import Settings


@dataclass(frozen=True)
class Plan:
    settings: Settings
    servers: list[Program]
    chat_model: chat_models.ModelSource | None = None


def plan(settings: Settings, home: Home) -> Plan:
    """Fetch what is missing, and nothing that a URL replaces. The caller has claimed the home."""
    admin_key = settings.admin_key or home.secret("admin_key")
    secret_key = settings.secret_key or home.secret("secret_key")
    planned = Plan(replace(settings, admin_key=admin_key, secret_key=secret_key), [])
    if not settings.database_url:
        planned = _with_postgres(planned, home)
    if not settings.redis_url:
        planned = _with_redis(planned, home)
    if not settings.llm_url:
        planned = _with_model_server(planned, home)
    return _with_encoders(planned)


def require_free_port(settings: Settings) -> None:
    try:
        try_port(settings.host, settings.port)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise SetupError(f"Port {settings.port} is already in use. Set NOVABERG_PORT to another one.") from error
        raise SetupError(
            f"Cannot listen on {settings.host}, port {settings.port}: {error}. Check NOVABERG_HOST and NOVABERG_PORT."
        ) from error


@contextmanager
def own_database(settings: Settings) -> Iterator[Settings]:
    """Run the home's Postgres for one command. Fails while `novaberg up` has the home."""
    home = Home(settings.home)
    with supervising(home) as supervisor:
        # The command may erase or replace what that holds.
        home.model_cache.unlink(missing_ok=True)
        planned = _with_postgres(Plan(settings, []), home)
        supervisor.start(planned.servers)
        yield planned.settings


def _with_postgres(planned: Plan, home: Home) -> Plan:
    binaries = postgres.fetch(planned.settings.cache)
    server = postgres.Postgres(binaries, home.path / "postgres", free_port(), home.secret("postgres_password"))
    settings = replace(planned.settings, database_url=server.url())
    return replace(planned, settings=settings, servers=[*planned.servers, server.prepare(home.log("postgres"))])


def _with_redis(planned: Plan, home: Home) -> Plan:
    binaries = broker.fetch(planned.settings.cache)
    server = broker.Redis(binaries, home.path / "redis", free_port(), home.secret("redis_password"))
    settings = replace(planned.settings, redis_url=server.url())
    return replace(planned, settings=settings, servers=[*planned.servers, server.prepare(home.log("redis"))])


def _with_model_server(planned: Plan, home: Home) -> Plan:
    server = plan_model_server(planned.settings, home)
    return Plan(server.settings, [*planned.servers, server.program], server.model)


def _with_encoders(planned: Plan) -> Plan:
    settings = planned.settings
    fetch_encoder(settings.cache)
    # She can talk without these, and they are fetched again when they are needed.
    with suppress(SetupError):
        fetch_verifier(settings.cache)
        fetch_reranker(settings.cache)
    if not settings.embedder_url:
        # The children run in another folder.
        if Path(settings.embedder).is_dir():
            settings = replace(settings, embedder=str(Path(settings.embedder).resolve()))
        fetch_encoder(settings.cache, settings.embedder)
    return replace(planned, settings=settings)
