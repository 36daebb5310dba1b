"""Checks the servers, migrates the database and makes a sign-in link, for `novaberg up`. It prints the result as JSON.

It is a process of its own, so that `novaberg up` does not hold the libraries for all that as long as it runs.
"""

import json
from typing import Any

from novaberg_app.cli import machine
from novaberg_app.cli.connection import database_errors_explained, transaction
from novaberg_app.errors import ModelError, NovabergError
from novaberg_app.llm.clients import connect
from novaberg_app.settings import Settings
from novaberg_app.store import accounts, migrate
from novaberg_app.store.broker import Broker


def _check_servers(settings: Settings) -> dict[str, Any]:
    """Much works without Redis or the model, and either may come back, so these are only warnings."""
    warnings, name = [], settings.llm_model
    if Broker(settings.redis_url).waiting("nodes") is None:
        warnings.append("Redis does not answer, so background work waits. Check NOVABERG_REDIS_URL.")
    model = connect(settings)
    try:
        model.check()
        name = model.model_name()
    except ModelError as error:
        warnings.append(f"Nova cannot answer yet. {error}")
    return {"model": name, "warnings": warnings}


def _sign_in(settings: Settings) -> dict[str, Any]:
    with transaction(settings) as db:
        if not (users := accounts.list_users(db)):
            users = [accounts.create_user(db, machine.person_name(), machine.timezone(), machine.language())]
            users[0].guessed = list(accounts.GUESSED)
        name = "" if "name" in users[0].guessed else users[0].name
        return {"name": name, "link": accounts.sign_in_link(db, users[0].id, settings.base_url)}


def _prepare(settings: Settings) -> dict[str, Any]:
    try:
        with database_errors_explained():
            checked = _check_servers(settings)
            migrate.upgrade(settings.database_url)
            return checked | _sign_in(settings)
    except (NovabergError, OSError) as error:
        return {"error": str(error)}


if __name__ == "__main__":
    print(json.dumps(_prepare(Settings.from_env())))
