"""`novaberg up`"""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from types import FrameType
from typing import Any

import click

from novaberg_app.embedded import chat_models, launch, service
from novaberg_app.embedded.home import Home
from novaberg_app.embedded.model_server import save_last_conversation
from novaberg_app.embedded.process import LOOPBACK, free_port
from novaberg_app.embedded.supervisor import Supervisor, supervising
from novaberg_app.errors import SetupError
from novaberg_app.settings import Settings


@click.command("up")
def command() -> None:
    """Fetch what is missing and run everything, until Ctrl-C."""
    settings = Settings.from_env()
    home = Home(settings.home)
    _interrupt_on_signals()
    with suppress(KeyboardInterrupt), supervising(home) as supervisor:
        settings = _start(settings, home, supervisor)
        try:
            supervisor.watch()
        finally:
            save_last_conversation(settings)
    click.echo("Novaberg has stopped.", err=True)


def _start(wanted: Settings, home: Home, supervisor: Supervisor) -> Settings:
    launch.require_free_port(wanted)
    click.echo(f"Starting Novaberg in {home.path} ...", err=True)
    planned = launch.plan(wanted, home)
    supervisor.start(planned.servers)
    prepared = _prepare(planned.settings)
    settings, warnings = replace(planned.settings, llm_model=prepared["model"]), prepared["warnings"]
    if planned.chat_model and planned.chat_model.english_only:
        warnings.append(
            f"The chat model {planned.chat_model.name} speaks English only. "
            f"To switch to one that speaks German too, start once with NOVABERG_LLM_MODEL={chat_models.DEFAULT.name} "
            "(a download of 6 GB). Your conversations stay."
        )
    name, link = prepared["name"], prepared["link"]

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
    return settings


def _prepare(settings: Settings) -> Any:
    """Return what `cli.preparation` prints. In a session of its own, Ctrl-C reaches it only through this process."""
    command = [sys.executable, "-m", "novaberg_app.cli.preparation"]
    environment = os.environ | settings.as_variables()
    done = subprocess.run(
        command, cwd=service.CODE, env=environment, stdout=subprocess.PIPE, start_new_session=True, check=False
    )
    prepared = {"error": "The database could not be prepared."} if done.returncode else json.loads(done.stdout)
    if "error" in prepared:
        raise SetupError(prepared["error"])
    return prepared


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
