"""`novaberg chat`"""

import json
import shlex
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any
from uuid import uuid4

import click

from novaberg_app.channels.sources import listed_sources
from novaberg_app.cli.remote import Remote, remote_options, remote_to
from novaberg_app.cli.terminal import printable
from novaberg_app.domain.text import storable
from novaberg_app.errors import NovabergError


@click.command("chat")
@click.argument("message", required=False)
@click.option("--character", default="nova", show_default=True)
@click.option(
    "--attach", multiple=True, type=click.Path(exists=True, dir_okay=False, path_type=Path), help="A document to read."
)
@remote_options
def command(
    message: str | None, attach: tuple[Path, ...], user: str | None, character: str, url: str | None, key: str | None
) -> None:
    """Talk in the terminal, or send one MESSAGE.

    /attach FILE adds a document to the next message. /retry sends a failed message again.
    /quit or Ctrl-D leaves.
    """
    with remote_to(user, url, key) as remote:
        conversation = _Conversation(remote, character)
        for file in attach:
            conversation.attach(file)
        if message is None:
            conversation.read_ahead()
            _converse(conversation)
        else:
            conversation.send(message, str(uuid4()))


class _Conversation:
    def __init__(self, remote: Remote, character: str) -> None:
        self._remote = remote
        self._character = character
        self._name = character.capitalize()
        self._attached: list[str] = []

    def attach(self, path: Path) -> None:
        with path.open("rb") as file, self._remote.request("POST", "/documents", files={"file": file}) as response:
            document = response.json()
        self._attached.append(document["id"])
        click.secho(printable(f"Attached: {document['title']} (pages: {document['pages']})"), dim=True)

    def read_ahead(self) -> None:
        """Have the model read the conversation while the first message is typed. A failure only costs time."""
        body = {"message": "", "character": self._character}
        with suppress(NovabergError), self._remote.request("POST", "/chat/draft", json=body):
            pass

    def send(self, message: str, idempotency_key: str) -> None:
        started = False
        try:
            for name, data in self._events(message, idempotency_key):
                if name == "delta":
                    speaker = "" if started else click.style(f"{self._name}: ", bold=True)
                    click.echo(speaker + printable(data["text"]), nl=False)
                    started = True
                elif name == "done":
                    self._attached = []
                    click.echo(printable(listed_sources(data, "en")), nl=False)
                    click.secho(f"\n  {_feeling('you', data['user'])} | {_feeling(self._name, data['nova'])}", dim=True)
                    return
                elif name == "error":
                    raise NovabergError(data["error"]["message"])
            raise NovabergError("The answer broke off.")
        except NovabergError:
            click.echo(nl=started)
            raise

    def _events(self, message: str, idempotency_key: str) -> Iterator[tuple[str, Any]]:
        body: dict[str, Any] = {"message": storable(message), "character": self._character, "stream": True}
        body |= {"attachments": self._attached} if self._attached else {}
        with self._remote.request("POST", "/chat", {"Idempotency-Key": idempotency_key}, json=body) as response:
            name = ""
            for line in response.iter_lines(chunk_size=None):
                if line.startswith(b"event:"):
                    name = line.removeprefix(b"event:").strip().decode()
                elif line.startswith(b"data:"):
                    yield name, json.loads(line.removeprefix(b"data:"))


def _feeling(who: str, stream: dict[str, Any]) -> str:
    mixed = ", mixed feelings" if stream.get("conflict") else ""
    return f"{who}: {stream['emotion']} {stream['arousal']:.2f}, {stream['direction']}{mixed}"


def _converse(conversation: _Conversation) -> None:
    failed: tuple[str, str] | None = None
    with suppress(KeyboardInterrupt):
        for line in _typed_lines():
            if line.startswith("/attach "):
                _attach(conversation, line.removeprefix("/attach "))
                continue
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


def _attach(conversation: _Conversation, typed: str) -> None:
    """A terminal quotes or escapes the path of a file that is dropped into it."""
    try:
        path = Path(typed.strip()).expanduser()
        conversation.attach(path if path.exists() else Path(" ".join(shlex.split(typed))).expanduser())
    except (NovabergError, OSError, ValueError) as error:
        click.secho(printable(str(error)), fg="red", err=True)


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
