"""The embedded Postgres with pgvector.

Postgres refuses to run as root, and no other user can pass through root's folders. So under root the programs are
installed where everyone can read them, and the server is started inside its data folder, which it then knows as
/proc/self/cwd. That path skips the folders above it, whose permissions stay as they are.
"""

import os
import pwd
import shutil
import signal
import stat
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import psycopg2

from novaberg_app import packages
from novaberg_app.embedded.process import LOOPBACK, Program, as_account
from novaberg_app.errors import SetupError

MAJOR_VERSION = 18
ROLE = DATABASE = "novaberg"
PUBLIC_PROGRAMS = Path("/var/cache/novaberg")

_ENVIRONMENT = {"PATH": os.defpath, "LC_ALL": "C", "TZ": "UTC"}
_OPTIONS = {
    "listen_addresses": LOOPBACK,
    "unix_socket_directories": "",
    "max_connections": "400",
    "jit": "off",
    # Failed statements and their details would put chat text into the log.
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
    "log_checkpoints": "off",
}


def fetch(cache: Path) -> Path:
    """Return the folder that holds `postgres`, `pg_dump` and the other programs."""
    cache.mkdir(parents=True, exist_ok=True)
    parent = PUBLIC_PROGRAMS if os.geteuid() == 0 and not _open_to_all(cache) else None
    specs = [f"postgresql {MAJOR_VERSION}.*", "pgvector >=0.8"]
    try:
        return packages.install(f"postgres-{MAJOR_VERSION}", specs, cache, parent) / "bin"
    except OSError as error:
        raise SetupError(
            f"Could not install Postgres: {error}. Set NOVABERG_CACHE to a writable folder that every user can enter."
        ) from error


@dataclass(frozen=True)
class Postgres:
    binaries: Path
    data: Path
    port: int
    password: str = field(repr=False)

    def url(self, database: str = DATABASE) -> str:
        return f"postgresql://{ROLE}:{self.password}@{LOOPBACK}:{self.port}/{database}"

    def prepare(self, log: Path, options: Mapping[str, str] | None = None) -> Program:
        """Create the data folder if there is none, and describe the server."""
        account = self._account()
        if not self.data.exists():
            self._create(account)
        self._check_version()
        _hand_over(self.data, account)
        chosen = {**_OPTIONS, **(options or {}), "port": str(self.port)}
        command = [str(self.binaries / "postgres"), "-D", _seen_from_inside(self.data, account)]
        command += [f"--{name}={value}" for name, value in chosen.items()]
        return Program("postgres", command, log, self.data, _ENVIRONMENT, self.is_ready, account, signal.SIGINT)

    def is_ready(self) -> bool:
        try:
            psycopg2.connect(self.url(), connect_timeout=3).close()
        except psycopg2.OperationalError as error:
            if "password authentication failed" in str(error):
                raise SetupError(f"The password kept in the home does not open the database in {self.data}.") from None
            return False
        return True

    def _account(self) -> pwd.struct_passwd | None:
        if os.geteuid() != 0:
            return None
        owner = self.data.stat().st_uid if self.data.exists() else 0
        try:
            return pwd.getpwuid(owner) if owner else pwd.getpwnam("nobody")
        except KeyError:
            raise SetupError(
                "Postgres cannot run as root, and this system lacks the user to run it as. "
                "Start Novaberg as an ordinary user, or set NOVABERG_DATABASE_URL."
            ) from None

    def _create(self, account: pwd.struct_passwd | None) -> None:
        """Build beside the final place, so that an interrupted first start leaves no half-made database."""
        draft = self.data.with_name(f"{self.data.name}.new")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(mode=0o700, parents=True)
        _hand_over(draft, account)
        locale = "C.UTF-8" if sys.platform == "linux" else "en_US.UTF-8"
        options = ["--username", ROLE, "--auth=reject", "--encoding=UTF8", f"--locale={locale}"]
        self._run("initdb", options, draft, account)
        statements = f"ALTER ROLE {ROLE} PASSWORD '{self.password}'\nCREATE DATABASE {DATABASE}\n"
        self._run("postgres", ["--single", "--exit_on_error=on"], draft, account, statements)
        (draft / "pg_hba.conf").write_text(f"host all all {LOOPBACK}/32 scram-sha-256\n")
        draft.rename(self.data)

    def _run(
        self, program: str, options: list[str], data: Path, account: pwd.struct_passwd | None, statements: str = ""
    ) -> None:
        command = [str(self.binaries / program), *options, "-D", _seen_from_inside(data, account)]
        if statements:
            command.append("postgres")
        result = subprocess.run(
            command, cwd=data, env=_ENVIRONMENT, input=statements, text=True, capture_output=True, **as_account(account)
        )
        if result.returncode:
            cause = result.stderr.strip().replace(self.password, "***")
            raise SetupError(f"Could not create the database in {self.data}: {cause}")

    def _check_version(self) -> None:
        marker = self.data / "PG_VERSION"
        if not marker.exists() or marker.read_text().strip() != str(MAJOR_VERSION):
            raise SetupError(f"{self.data} is not a data folder of Postgres {MAJOR_VERSION}. Move it away.")


def _open_to_all(folder: Path) -> bool:
    folder = folder.resolve()
    return all(step.stat().st_mode & stat.S_IXOTH for step in (folder, *folder.parents))


def _seen_from_inside(data: Path, account: pwd.struct_passwd | None) -> str:
    return "/proc/self/cwd" if account and sys.platform == "linux" else str(data)


def _hand_over(data: Path, account: pwd.struct_passwd | None) -> None:
    """A home that was copied has lost the owner and mode that Postgres insists on."""
    data.chmod(0o700)
    if account and data.stat().st_uid != account.pw_uid:
        for path in (*data.rglob("*"), data):
            os.chown(path, account.pw_uid, account.pw_gid, follow_symlinks=False)
