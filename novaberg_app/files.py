"""Files that several processes share, or that hold secrets."""

import fcntl
import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from novaberg_app.errors import SetupError


def write_private(path: Path, text: str) -> None:
    """Write a file that only its owner can read. A reader sees the old or the new content, never a part."""
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    with os.fdopen(descriptor, "w", encoding="utf-8") as file:
        file.write(text)
        file.flush()
        os.fsync(descriptor)
    Path(draft).replace(path)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Wait for an exclusive lock. The system releases it if the holder is killed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def kept_secret(file: Path) -> str:
    """Return the secret in this file, and generate it if there is none."""
    if not file.exists():
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with locked(file.with_name("secrets.lock")):
            if not file.exists():
                write_private(file, f"{secrets.token_hex(24)}\n")
    if secret := file.read_text(encoding="utf-8-sig").strip():
        return secret
    raise SetupError(f"{file} is empty. Put the secret back, or delete the file to get a new one.")
