"""`novaberg migrate`"""

import click

from novaberg_app.cli.connection import settings_with_database
from novaberg_app.store import migrate


@click.command("migrate")
def command() -> None:
    """Bring the database to this release's schema."""
    with settings_with_database() as settings:
        migrate.upgrade(settings.database_url)
    click.echo("The database is up to date.")
