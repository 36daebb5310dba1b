"""Runs migrations on the connection that Novaberg hands in, or on NOVABERG_DATABASE_URL for the alembic command."""

from alembic import context
from sqlalchemy import Connection

from novaberg_app.settings import Settings
from novaberg_app.store.database import connect
from novaberg_app.store.models import Base


def migrate(connection: Connection) -> None:
    context.configure(connection=connection, target_metadata=Base.metadata)
    with context.begin_transaction():
        context.run_migrations()


if given := context.config.attributes.get("connection"):
    migrate(given)
else:
    with connect(Settings.from_env().require("database_url")).begin() as own:
        migrate(own)
