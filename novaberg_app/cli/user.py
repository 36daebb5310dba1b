"""`novaberg user`"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal
from uuid import UUID

import click
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from novaberg_app.cli import machine
from novaberg_app.cli.connection import current_settings, find_user, settings_with_database, transaction
from novaberg_app.cli.terminal import printable
from novaberg_app.domain.text import storable
from novaberg_app.errors import NotFound
from novaberg_app.store import accounts
from novaberg_app.store.models.people import KeyRow

_user_argument = click.argument("user", required=False)


@click.group("user")
def command() -> None:
    """Manage users, their keys and sign-in links.

    USER is a name or an id. Without it, the first user is meant.
    """


@contextmanager
def _transaction() -> Iterator[Session]:
    with settings_with_database() as settings, transaction(settings) as db:
        yield db


@command.command("add")
@click.argument("name")
@click.option("--timezone", default=machine.timezone, help="An IANA name; by default this machine's.")
@click.option("--language", type=click.Choice(accounts.LANGUAGES), default=machine.language)
def add(name: str, timezone: str, language: str) -> None:
    """Create a user, with a key and a sign-in link."""
    with _transaction() as db:
        user = accounts.create_user(db, storable(name), timezone, language)
        _, key = accounts.create_key(db, user.id, "First key")
        link = accounts.sign_in_link(db, user.id, current_settings().base_url)
    click.echo(f"id:   {user.id}\nkey:  {key}\nlink: {link}")


@command.command("list")
def list_users() -> None:
    """List all users."""
    with _transaction() as db:
        for user in accounts.list_users(db):
            click.echo(f"{user.id}  {user.language}  {user.timezone:<20} {printable(user.name)}")


@command.command("link")
@_user_argument
def link(user: str | None) -> None:
    """Print a link that signs one browser in, once."""
    with _transaction() as db:
        url = accounts.sign_in_link(db, find_user(db, user).id, current_settings().base_url)
    click.echo(url)


@command.command("key")
@_user_argument
@click.option("--name", default="Command line", help="The device or program that will use it.")
@click.option("--scope", type=click.Choice(["full", "calendar"]), default="full", show_default=True)
def key(user: str | None, name: str, scope: Literal["full", "calendar"]) -> None:
    """Print a new API key. It cannot be shown again."""
    with _transaction() as db:
        _, secret = accounts.create_key(db, find_user(db, user).id, storable(name), scope)
    click.echo(secret)


@command.command("keys")
@_user_argument
def keys(user: str | None) -> None:
    """List a user's keys, browser sessions and unused links."""
    with _transaction() as db:
        for row in db.scalars(select(KeyRow).filter_by(user_id=find_user(db, user).id).order_by(KeyRow.created_at)):
            click.echo(f"{row.id}  {row.created_at:%Y-%m-%d}  {row.scope:<9} {printable(row.name)}")


@command.command("revoke")
@click.argument("key_id", type=click.UUID)
def revoke(key_id: UUID) -> None:
    """Revoke a key, by its id in `novaberg user keys`."""
    with _transaction() as db:
        if db.scalar(delete(KeyRow).filter_by(id=key_id).returning(KeyRow.id)) is None:
            raise NotFound("There is no key with this id.")
    click.echo("Revoked.")
