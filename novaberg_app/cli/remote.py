"""For the commands that talk to the running service over its API."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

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
from novaberg_app.errors import NovabergError, SetupError
from novaberg_app.llm.transport import new_session
from novaberg_app.store import accounts
from novaberg_app.store.models.people import KeyRow

Command = TypeVar("Command", bound=Callable[..., None])


@dataclass(frozen=True)
class Remote:
    url: str
    key: str = field(repr=False)

    @contextmanager
    def request(
        self, method: str, path: str, headers: dict[str, str] | None = None, **options: Any
    ) -> Iterator[requests.Response]:
        """The API's own errors are raised with their message."""
        headers = {"Authorization": f"Bearer {self.key}"} | (headers or {})
        try:
            with new_session(self.url) as session:
                response = session.request(
                    method, f"{self.url}/api/v1{path}", headers=headers, stream=True, timeout=(5, 600), **options
                )
                if not response.ok:
                    raise NovabergError(response.json()["error"]["message"])
                yield response
        except (requests.RequestException, ValueError, KeyError) as error:
            raise SetupError(f"No answer from Novaberg at {self.url} ({type(error).__name__}).") from error


def remote_options(command: Command) -> Command:
    for option in (
        click.option("--key", envvar=KEY_VARIABLE, show_envvar=True, help="An API key, in place of --user."),
        click.option("--url", help="Another machine's Novaberg. Needs a key."),
        click.option("--user", help="A name or id; by default the first user."),
    ):
        command = option(command)
    return command


@contextmanager
def remote_to(user: str | None, url: str | None, key: str | None) -> Iterator[Remote]:
    """Without a key, one is made for as long as the command runs."""
    if url and not key:
        raise click.UsageError("--url needs a key: pass --key, or set NOVABERG_KEY.")
    settings = current_settings()
    if key:
        yield Remote((url or settings.local_url).rstrip("/"), key)
        return
    if not settings.database_url:
        raise SetupError(f"Novaberg is not running on {settings.home}. Start it with `novaberg up`.")
    with database_errors_explained(), transaction(settings) as db:
        borrowed, secret = accounts.create_key(db, find_user(db, user).id, "Terminal")
    try:
        yield Remote(settings.local_url, secret)
    finally:
        # If the database is gone, the key stays, but nobody knows its secret.
        with suppress(DBAPIError), transaction(settings) as db:
            db.execute(delete(KeyRow).filter_by(id=borrowed.id))
