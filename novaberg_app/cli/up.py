"""`novaberg up`"""

import shlex
import shutil
import signal
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from types import FrameType

import click

from novaberg_app.cli import machine
from novaberg_app.cli.connection import database_errors_explained, transaction
from novaberg_app.embedded import chat_models, launch, service
from novaberg_app.embedded.home import Home
from novaberg_app.embedded.process import LOOPBACK, free_port
from novaberg_app.embedded.supervisor import Supervisor, supervising
from novaberg_app.errors import ModelError
from novaberg_app.llm.clients import connect
from novaberg_app.settings import Settings
from novaberg_app.store import accounts, migrate
from novaberg_app.store.broker import Broker


@click.command("up")
def command() -> None:
    """Fetch what is missing and run everything, until Ctrl-C."""
    settings = Settings.from_env()
    home = Home(settings.home)
    _interrupt_on_signals()
    with suppress(KeyboardInterrupt), database_errors_explained(), supervising(home) as supervisor:
        _start(settings, home, supervisor)
        supervisor.watch()
    click.echo("Novaberg has stopped.", err=True)


def _start(wanted: Settings, home: Home, supervisor: Supervisor) -> None:
    launch.require_free_port(wanted)
    click.echo(f"Starting Novaberg in {home.path} ...", err=True)
    planned = launch.plan(wanted, home)
    supervisor.start(planned.servers)
    settings, warnings = _check_servers(planned.settings)
    if planned.chat_model and planned.chat_model.english_only:
        warnings.append(
            f"The chat model {planned.chat_model.name} speaks English only. "
            f"To switch to one that speaks German too, start once with NOVABERG_LLM_MODEL={chat_models.DEFAULT.name} "
            "(a download of 6 GB). Your conversations stay."
        )
    migrate.upgrade(settings.database_url)
    name, link = _sign_in(settings)

    flower_port = free_port()
    flower_url = f"http://{LOOPBACK}:{flower_port}"
    supervisor.publish(settings.as_variables(), flower_url)
    supervisor.start(service.programs(settings, home, flower_port))

    click.secho(f"\nNovaberg is running at {settings.base_url}\n", bold=True)
    click.echo(f"  Sign in as {name}: {link}" if name else f"  Sign in: {link}")
    click.echo(f"  Or talk in a second terminal: {_own_command()} chat\n")
    click.echo(f"  Model:  {settings.llm_model or 'not chosen yet'}")
    click.echo(
        f"  Flower: {flower_url} (user {service.FLOWER_USER}, password in {home.path / service.FLOWER_PASSWORD})"
    )
    click.echo(f"  Logs:   {home.logs}\n")
    for warning in warnings:
        click.secho(f"{warning}\n", fg="yellow")
    click.echo("Ctrl-C stops everything.")


def _check_servers(settings: Settings) -> tuple[Settings, list[str]]:
    """Much works without Redis or the model, and either may come back, so these are only warnings."""
    warnings = []
    if Broker(settings.redis_url).waiting("nodes") is None:
        warnings.append("Redis does not answer, so background work waits. Check NOVABERG_REDIS_URL.")
    model = connect(settings)
    try:
        model.check()
        settings = replace(settings, llm_model=model.model_name())
    except ModelError as error:
        warnings.append(f"Nova cannot answer yet. {error}")
    return settings, warnings


def _sign_in(settings: Settings) -> tuple[str, str]:
    with transaction(settings) as db:
        if not (users := accounts.list_users(db)):
            users = [accounts.create_user(db, machine.person_name(), machine.timezone(), machine.language())]
            users[0].guessed = list(accounts.GUESSED)
        name = "" if "name" in users[0].guessed else users[0].name
        return name, accounts.sign_in_link(db, users[0].id, settings.base_url)


def _own_command() -> str:
    script = Path(sys.executable).with_name("novaberg")
    if not script.exists():
        return f"{shlex.quote(sys.executable)} -m novaberg_app"
    return "novaberg" if shutil.which("novaberg") == str(script) else shlex.quote(str(script))


def _interrupt_on_signals() -> None:
    """The first signal unwinds the start or the watch. Later ones must not cut the orderly stop short."""
    stopping = False

    def interrupt(number: int, frame: FrameType | None) -> None:
        nonlocal stopping
        if not stopping:
            stopping = True
            raise KeyboardInterrupt

    signal.signal(signal.SIGINT, interrupt)
    signal.signal(signal.SIGTERM, interrupt)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as under nohup
        signal.signal(signal.SIGHUP, interrupt)
