"""Backups of the whole database, in pg_dump's custom format. The key to its stored passwords is not in them."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

from alembic.script import ScriptDirectory
from sqlalchemy import make_url

from novaberg_app.embedded import postgres
from novaberg_app.errors import InvalidInput, SetupError
from novaberg_app.settings import Settings
from novaberg_app.store import migrate
from novaberg_app.store.models import Base

_VERSION_TABLE = "alembic_version"
_REVISION = re.compile(r"FROM stdin;\n(\w+)\n")
_UNKNOWN_BEFORE_17 = b"SET transaction_timeout = 0;"


def save(settings: Settings, target: Path) -> None:
    """One consistent snapshot, also while people are chatting. The file appears only once it is complete."""
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".novaberg-") as folder:
        draft = Path(folder, "backup")
        options = ["--format=custom", "--no-owner", "--no-privileges", "--exclude-extension=vector"]
        _run_on_database(settings, "pg_dump", *options, f"--file={draft}")
        draft.chmod(0o600)
        draft.replace(target)


def restore(settings: Settings, source: Path) -> None:
    """Replace everything in one transaction, then migrate. A damaged file changes nothing."""
    _require_known_schema(settings, source)
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=settings.home, prefix=".restore-") as folder:
        script = Path(folder, "restore.sql")
        _unpack(settings, source, "--clean", "--if-exists", "--no-owner", "--no-privileges", f"--file={script}")
        _suit_older_servers(script)
        # An older backup does not know the newer tables, so it would leave them in the migration's way.
        tables = ", ".join(f'"{name}"' for name in (*Base.metadata.tables, _VERSION_TABLE))
        clear = f"CREATE EXTENSION IF NOT EXISTS vector; DROP TABLE IF EXISTS {tables} CASCADE"
        options = ["--no-psqlrc", "--single-transaction", "--set=ON_ERROR_STOP=1", "--set=VERBOSITY=terse"]
        _run_on_database(settings, "psql", *options, f"--command={clear}", f"--file={script}")
    migrate.upgrade(settings.database_url)


def _require_known_schema(settings: Settings, source: Path) -> None:
    found = _REVISION.search(_unpack(settings, source, "--data-only", f"--table={_VERSION_TABLE}", "--file=-"))
    if found is None:
        raise InvalidInput(f"{source} is a Postgres dump, but not one of Novaberg. Nothing was changed.")
    if found[1] not in {
        step.revision for step in ScriptDirectory.from_config(migrate.alembic_config()).walk_revisions()
    }:
        raise InvalidInput(f"{source} is from a newer release. Upgrade Novaberg first. Nothing was changed.")


def _unpack(settings: Settings, source: Path, *options: str) -> str:
    result = _run(settings, "pg_restore", *options, str(source.absolute()))
    if result.returncode:
        raise InvalidInput(f"{source} is damaged or not a backup ({_cause(result)}). Nothing was changed.")
    return result.stdout


def _suit_older_servers(script: Path) -> None:
    with script.open("r+b") as file:
        head = file.read(2048)
        file.seek(0)
        file.write(head.replace(_UNKNOWN_BEFORE_17, b" " * len(_UNKNOWN_BEFORE_17)))


def _run_on_database(settings: Settings, program: str, *options: str) -> None:
    # The password goes by the environment, because every user of the machine can read a command line.
    url = make_url(settings.database_url)
    address = url._replace(drivername="postgresql", password=None).render_as_string()
    result = _run(settings, program, *options, "--no-password", f"--dbname={address}", password=url.password)
    if result.returncode:
        raise SetupError(f"{program} failed: {_cause(result)}")


def _run(
    settings: Settings, program: str, *options: str, password: str | None = None
) -> subprocess.CompletedProcess[str]:
    environment = {**os.environ, "PGCONNECT_TIMEOUT": "10", **({"PGPASSWORD": password} if password else {})}
    command = [str(postgres.fetch(settings.cache) / program), *options]
    return subprocess.run(command, env=environment, capture_output=True, errors="replace")


def _cause(result: subprocess.CompletedProcess[str]) -> str:
    lines = result.stderr.strip().splitlines() or [f"exit status {result.returncode}"]
    return next((line for line in lines if "error" in line.lower()), lines[-1])[:300]
