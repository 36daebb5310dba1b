"""Tells a full disk from a database that is away."""

import errno
import shutil
import time
from pathlib import Path

_POSTGRES_DISK_FULL = "53100"
# Postgres writes its log in files of 16 MB.
_BYTES_NEEDED = 16 * 2**20
_SECONDS_REMEMBERED = 30
_refused_at = -float("inf")


def means_full_disk(error: BaseException) -> bool:
    """Say whether the error is a full disk's, and remember that of the database for `is_full`."""
    global _refused_at
    if getattr(getattr(error, "orig", None), "pgcode", None) == _POSTGRES_DISK_FULL:
        _refused_at = time.monotonic()
        return True
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def is_full(home: Path) -> bool:
    """Say whether the database has no room: the embedded one by its folder, another by its last refusal."""
    embedded = home / "postgres"
    lately = time.monotonic() - _refused_at < _SECONDS_REMEMBERED
    return lately or (embedded.is_dir() and shutil.disk_usage(embedded).free < _BYTES_NEEDED)
