"""Bringing a database to this release's schema."""

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, func, select

from novaberg_app.errors import SetupError
from novaberg_app.store.database import DATABASE_AWAY, connect

_MIGRATION_LOCK = (0x4E6F7661, 1)


def alembic_config(connection: Connection | None = None) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "migrations:")
    return config


def upgrade(database_url: str) -> None:
    """All or nothing, and safe to run from several machines at once."""
    engine = connect(database_url)
    try:
        with engine.begin() as connection:
            connection.execute(select(func.pg_advisory_xact_lock(*_MIGRATION_LOCK)))
            config = alembic_config(connection)
            known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
            if (stored := _revision(connection)) and stored not in known:
                raise SetupError(f"The database is from a newer release (schema {stored}). Upgrade Novaberg.")
            command.upgrade(config, "head")
    except DATABASE_AWAY as error:
        raise SetupError(f"The database cannot be migrated: {getattr(error, 'orig', error)}".strip()) from error
    finally:
        engine.dispose()


def is_current(connection: Connection) -> bool:
    return _revision(connection) == ScriptDirectory.from_config(alembic_config()).get_current_head()


def _revision(connection: Connection) -> str | None:
    return MigrationContext.configure(connection).get_current_revision()
