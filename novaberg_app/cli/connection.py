"""How a command finds its settings, its database and the user that it is about."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session

from novaberg_app.embedded import launch
from novaberg_app.embedded.home import Home
from novaberg_app.errors import InvalidInput, NotFound, SetupError
from novaberg_app.settings import Settings
from novaberg_app.store import accounts, migrate
from novaberg_app.store.database import Database
from novaberg_app.store.models.people import UserRow

KEY_VARIABLE = "NOVABERG_KEY"


def current_settings() -> Settings:
    """The environment's settings, with the gaps filled from the `novaberg up` that runs on the home, if one does."""
    home = Home(Settings.from_env().home)
    running = home.read_record().variables if home.is_claimed else {}
    return Settings.from_env(running | {name: value for name, value in os.environ.items() if value.strip()})


@contextmanager
def settings_with_database() -> Iterator[Settings]:
    """Settings whose database answers. If it is the embedded one and is stopped, it runs for this command."""
    settings = current_settings()
    with ExitStack() as cleanup, database_errors_explained():
        yield settings if settings.database_url else cleanup.enter_context(launch.own_database(settings))


@contextmanager
def database_errors_explained() -> Iterator[None]:
    try:
        yield
    except DBAPIError as error:
        cause = str(error.orig).strip().partition("\n")[0]
        raise SetupError(f"The database said: {cause}. `novaberg doctor` may know how to mend it.") from error


@contextmanager
def transaction(settings: Settings) -> Iterator[Session]:
    with closing(Database(settings.database_url)) as database, database.transaction() as db:
        if not migrate.is_current(db.connection()):
            raise SetupError("The database's schema is not this release's. Run `novaberg migrate` or `novaberg up`.")
        yield db


def find_user(db: Session, wanted: str | None) -> UserRow:
    """By name or id. Without either, the first user."""
    users = accounts.list_users(db)
    if wanted is None and users:
        return users[0]
    matches = [user for user in users if wanted and wanted.casefold() in (user.name.casefold(), str(user.id))]
    if len(matches) > 1:
        raise InvalidInput(f"Several users are called {wanted!r}. Give the id from `novaberg user list`.")
    if not matches:
        missing = f"There is no user {wanted!r}." if wanted else "There is no user yet."
        raise NotFound(f"{missing} See `novaberg user list` and `novaberg user add`.")
    return matches[0]
