"""`novaberg restore`"""

from contextlib import closing
from pathlib import Path

import click
from sqlalchemy import func, inspect, select

from novaberg_app.cli.connection import settings_with_database
from novaberg_app.embedded import backup
from novaberg_app.embedded.home import Home
from novaberg_app.errors import Conflict
from novaberg_app.settings import Settings
from novaberg_app.store.database import Database
from novaberg_app.store.models.people import UserRow


@click.command("restore")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Go ahead although the database has users. Their data is lost.")
def command(file: Path, replace: bool) -> None:
    """Bring back a backup. Stop Novaberg first."""
    if Home(Settings.from_env().home).is_claimed:
        raise Conflict("Novaberg is running on this home. Stop it, restore, and start it again.")
    with settings_with_database() as settings:
        if not replace and _has_users(settings):
            raise Conflict("The database already has users. Pass --replace to give up their data for the backup's.")
        backup.restore(settings, file)
    click.echo(f"Restored {file}.")


def _has_users(settings: Settings) -> bool:
    with closing(Database(settings.database_url)) as database, database.transaction() as db:
        exists = inspect(db.connection()).has_table(UserRow.__tablename__)
        return exists and bool(db.scalar(select(func.count(UserRow.id))))
