"""`novaberg doctor`"""

import os
import shutil
import sys
from collections.abc import Callable
from contextlib import closing
from datetime import timedelta

import click
import psutil
from celery import Celery
from sqlalchemy import func, select, text
from sqlalchemy.exc import DBAPIError

from novaberg_app.cli.connection import KEY_VARIABLE, current_settings, transaction
from novaberg_app.cli.model_report import report_on_model
from novaberg_app.embedded import launch
from novaberg_app.embedded.home import Home
from novaberg_app.embedded.process import answers_http
from novaberg_app.errors import ModelUnavailable, NovabergError, SetupError, VerifierUnavailable
from novaberg_app.llm.clients import connect
from novaberg_app.nlp.reranker import has_reranker
from novaberg_app.nlp.verifier import Verifier
from novaberg_app.settings import Settings
from novaberg_app.store import migrate
from novaberg_app.store.broker import Broker
from novaberg_app.store.database import Database
from novaberg_app.store.models.work import JobRow
from novaberg_app.world.programs import operators_programs
from novaberg_app.world.search import search_engine

_GB = 10**9
_QUEUES = {"nodes", "timely", "slow"}
_TOO_LONG_A_WAIT = timedelta(minutes=30)


@click.command("doctor")
@click.option("--model", is_flag=True, help="Try the chat model on a short fixed set, and say what it can do.")
def command(model: bool = False) -> None:
    """Say what is wrong and how to mend it. Changes nothing."""
    settings = current_settings()
    if model:
        sys.exit(0 if report_on_model(settings) else 1)
    outcomes = [_report(name, check, settings) for name, check, url in _CHECKS if not url or getattr(settings, url)]
    sys.exit(0 if all(outcomes) else 1)


def _report(name: str, check: Callable[[Settings], str], settings: Settings) -> bool:
    try:
        healthy, finding = True, check(settings)
    except NovabergError as error:
        healthy, finding = False, str(error)
    except DBAPIError as error:
        cause = str(error.orig).strip().partition("\n")[0]
        healthy, finding = False, f"{cause}. Check NOVABERG_DATABASE_URL, and that Postgres runs."
    mark = click.style("ok     ", fg="green") if healthy else click.style("PROBLEM", fg="red", bold=True)
    click.echo(f"{mark} {name:<9} {finding}")
    return healthy


def _variables(settings: Settings) -> str:
    known = {*settings.as_variables(), KEY_VARIABLE}
    if unknown := sorted(name for name in os.environ if name.startswith("NOVABERG_") and name not in known):
        raise SetupError(f"{', '.join(unknown)}: no such setting. Check the spelling in docs/settings.md.")
    return "all valid"


def _folders(settings: Settings) -> str:
    for folder, variable in ((settings.home, "NOVABERG_HOME"), (settings.cache, "NOVABERG_CACHE")):
        existing = next(step for step in (folder, *folder.parents) if os.path.exists(step))  # noqa: PTH110 - never raises
        if not existing.is_dir() or not os.access(existing, os.W_OK):
            raise SetupError(f"{folder} is not a writable folder. Mend that, or set {variable}.")
        if (free := shutil.disk_usage(existing).free) < _GB:
            raise SetupError(f"Only {free / _GB:.1f} GB are free in {folder}. Make room, or set {variable}.")
    return f"data in {settings.home}, downloads in {settings.cache}"


def _memory(settings: Settings) -> str:
    total = psutil.virtual_memory().total
    if not settings.llm_url and total < 6 * _GB:
        raise SetupError(f"{total / _GB:.0f} GB are too little for the embedded model. Set NOVABERG_LLM_URL.")
    return f"{total / _GB:.0f} GB"


def _api(settings: Settings) -> str:
    home = Home(settings.home)
    if home.is_claimed:
        if stopped := [process.name for process in home.read_record().processes if not process.find()]:
            raise SetupError(f"{', '.join(stopped)} stopped. The cause is in {home.logs}.")
        if not answers_http(f"{settings.local_url}/readyz", timeout=30):
            raise SetupError(f"{settings.local_url} is not ready. If it is not just starting, see {home.log('api')}.")
    elif not settings.database_url or not answers_http(f"{settings.local_url}/readyz", timeout=10):
        launch.require_free_port(settings)
        raise SetupError("Novaberg is not running. Start it with `novaberg up`.")
    return f"ready at {settings.base_url}"


def _database(settings: Settings) -> str:
    with closing(Database(settings.database_url)) as database, database.transaction() as db:
        pgvector = db.scalar(text("SELECT default_version FROM pg_available_extensions WHERE name = 'vector'"))
        if pgvector is None:
            raise SetupError("This Postgres has no pgvector. Install it on the server.")
        if not migrate.is_current(db.connection()):
            raise SetupError(
                "The schema is not this release's. Run `novaberg migrate`. "
                "If it may not create the extension, run `CREATE EXTENSION vector` there as a superuser."
            )
        return f"Postgres {db.scalar(text('SHOW server_version'))} with pgvector {pgvector}"


def _jobs(settings: Settings) -> str:
    failed = JobRow.status == "failed"
    overdue = ~failed & (JobRow.run_after < func.now() - _TOO_LONG_A_WAIT)
    with transaction(settings) as db:
        waiting, late, given_up = db.execute(
            select(func.count().filter(~failed), func.count().filter(overdue), func.count().filter(failed))
        ).one()
    if given_up:
        raise SetupError(f"{given_up} failed. GET /api/v1/jobs names the causes, and each can be retried.")
    if late:
        raise SetupError(f"{late} are overdue by more than half an hour. Check that beat and the workers run.")
    return f"{waiting} waiting, none failed"


def _workers(settings: Settings) -> str:
    if Broker(settings.redis_url).waiting("nodes") is None:
        raise SetupError("Redis does not answer. Check NOVABERG_REDIS_URL, and that Redis runs.")
    with Celery(broker=settings.redis_url, set_as_current=False) as celery:
        workers = celery.control.inspect(timeout=3).active_queues() or {}
    if unserved := _QUEUES - {queue["name"] for queues in workers.values() for queue in queues}:
        raise SetupError(f"No worker takes the queues {', '.join(sorted(unserved))}. Start one for them.")
    return f"Redis answers, and {len(workers)} workers serve all queues"


def _model(settings: Settings) -> str:
    model = connect(settings)
    try:
        model.check()
    except ModelUnavailable as error:
        raise SetupError(f"{error} Until it answers, learning waits.") from error
    return model.model_name()


def _verifier(settings: Settings) -> str:
    try:
        Verifier(settings.cache).check()
    except VerifierUnavailable as error:
        raise SetupError(f"{error} Until then learning waits, and questions about your life get a quote.") from error
    return "loads"


def _tools(settings: Settings) -> str:
    programs = operators_programs(settings)
    if not has_reranker(settings.cache):
        return "the reranker is missing; it is fetched when a document or a page is first read"
    return f"searches go to {search_engine(settings)}; MCP programs: {len(programs)}"


# Each with the URL that it needs. An embedded server that is stopped has no URL, and is not checked.
_CHECKS: tuple[tuple[str, Callable[[Settings], str], str | None], ...] = (
    ("settings", _variables, None),
    ("folders", _folders, None),
    ("memory", _memory, None),
    ("api", _api, None),
    ("database", _database, "database_url"),
    ("jobs", _jobs, "database_url"),
    ("workers", _workers, "redis_url"),
    ("model", _model, "llm_url"),
    ("verifier", _verifier, "database_url"),
    ("tools", _tools, "database_url"),
)
