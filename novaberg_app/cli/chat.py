"""`novaberg chat`"""

import json
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from typing import Any
from uuid import uuid4

import click
import requests
from sqlalchemy import delete
from sqlalchemy.exc import DBAPIError

from novaberg_app.cli.connection import (
    KEY_VARIABLE,
    current_settings,
    database_errors_explained,
    find_user,
    transaction,
)
from novaberg_app.cli.terminal import printable
from novaberg_app.domain.text import storable
from novaberg_app.errors import NovabergError, SetupError
from novaberg_app.llm.transport import new_session
from novaberg_app.settings import Settings
from novaberg_app.store import accounts
from novaberg_app.store.models.people import KeyRow


@click.command("chat")
@click.argument("message", required=False)
@click.option("--user", help="A name or id; by default the first user.")
@click.option("--character", default="nova", show_default=True)
@click.option("--url", help="Another machine's Novaberg. Needs a key.")
@click.option("--key", envvar=KEY_VARIABLE, show_envvar=True, help="An API key, in place of --user.")
def command(message: str | None, user: str | None, character: str, url: str | None, key: str | None) -> None:
    """Talk in the terminal, or send one MESSAGE.

    /retry sends a failed message again. /quit or Ctrl-D leaves.
    """
    if url and not key:
        raise click.UsageError("--url needs a key: pass --key, or set NOVABERG_KEY.")
    settings = current_settings()
    with ExitStack() as cleanup:
        key = key or cleanup.enter_context(_borrowed_key(settings, user))
        conversation = _Conversation((url or settings.local_url).rstrip("/"), key, character)
        if message is None:
            _converse(conversation)
        else:
            conversation.send(message, str(uuid4()))


@contextmanager
def _borrowed_key(settings: Settings, user: str | None) -> Iterator[str]:
    if not settings.database_url:
        raise SetupError(f"Novaberg is not running on {settings.home}. Start it with `novaberg up`.")
    with database_errors_explained(), transaction(settings) as db:
        key, secret = accounts.create_key(db, find_user(db, user).id, "Terminal chat")
    try:
        yield secret
    finally:
        # If the database is gone, the key stays, but nobody knows its secret.
        with suppress(DBAPIError), transaction(settings) as db:
            db.execute(delete(KeyRow).filter_by(id=key.id))


class _Conversation:
    def __init__(self, url: str, key: str, character: str) -> None:
        self._url = url
        self._key = key
        self._character = character
        self._name = character.capitalize()

    def send(self, message: str, idempotency_key: str) -> None:
        started = False
        try:
            for name, data in self._events(message, idempotency_key):
                if name == "delta":
                    speaker = "" if started else click.style(f"{self._name}: ", bold=True)
                    click.echo(speaker + printable(data["text"]), nl=False)
                    started = True
                elif name == "done":
                    click.secho(f"\n  {_feeling('you', data['user'])} | {_feeling(self._name, data['nova'])}", dim=True)
                    return
                elif name == "error":
                    raise NovabergError(data["error"]["message"])
            raise NovabergError("The answer broke off.")
        except NovabergError:
            click.echo(nl=started)
            raise

    def _events(self, message: str, idempotency_key: str) -> Iterator[tuple[str, Any]]:
        body = {"message": storable(message), "character": self._character, "stream": True}
        headers = {"Authorization": f"Bearer {self._key}", "Idempotency-Key": idempotency_key}
        try:
            with new_session(self._url) as session:
                response = session.post(
                    f"{self._url}/api/v1/chat", json=body, headers=headers, stream=True, timeout=(5, 600)
                )
                if not response.ok:
                    yield "error", {"error": response.json()["error"]}
                name = ""
                for line in response.iter_lines(chunk_size=None):
                    if line.startswith(b"event:"):
                        name = line.removeprefix(b"event:").strip().decode()
                    elif line.startswith(b"data:"):
                        yield name, json.loads(line.removeprefix(b"data:"))
        except (requests.RequestException, ValueError, KeyError) as error:
            raise SetupError(f"No answer from Novaberg at {self._url} ({type(error).__name__}).") from error


def _feeling(who: str, stream: dict[str, Any]) -> str:
    mixed = ", mixed feelings" if stream.get("conflict") else ""
    return f"{who}: {stream['emotion']} {stream['arousal']:.2f}, {stream['direction']}{mixed}"


def _converse(conversation: _Conversation) -> None:
    failed: tuple[str, str] | None = None
    with suppress(KeyboardInterrupt):
        for line in _typed_lines():
            attempt = failed if line == "/retry" else (line, str(uuid4()))
            if attempt is None:
                click.echo("There is nothing to send again.", err=True)
                continue
            try:
                conversation.send(*attempt)
                failed = None
            except NovabergError as error:
                failed = attempt
                click.secho(f"{printable(str(error))} /retry sends it again.", fg="red", err=True)
    if failed and not sys.stdin.isatty():
        sys.exit(1)


def _typed_lines() -> Iterator[str]:
    interactive = sys.stdin.isatty()
    if interactive:
        with suppress(ImportError):
            import_module("readline")  # gives input() its line editing
        click.secho("Say something. /quit leaves.", dim=True)
    with suppress(EOFError):
        while (line := input("\nYou: " if interactive else "").strip().lstrip("\ufeff")) not in ("/quit", "/exit"):
            if line:
                yield line
