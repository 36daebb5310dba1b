"""Programs from conda-forge, installed once into the download cache."""

import asyncio
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from novaberg_app.errors import SetupError
from novaberg_app.files import locked

CHANNEL = "conda-forge"


def install(name: str, specs: Sequence[str], cache: Path, parent: Path | None = None) -> Path:
    """Return the folder with the program's `bin/`. Once it is complete, this needs no network.

    Packages that were downloaded before an interruption are kept.
    """
    prefix = (parent or cache / "programs") / name
    complete = prefix / ".complete"
    if complete.exists():
        return prefix
    # Postgres may run as another user, who must be able to read what is installed here.
    cache.mkdir(parents=True, exist_ok=True)
    previous_umask = os.umask(0o022)
    try:
        with locked(prefix.with_name(f"{name}.lock")):
            if not complete.exists():
                print(f"Fetching {name} from {CHANNEL} ...", file=sys.stderr, flush=True)
                _download(name, specs, cache / "packages", prefix)
                complete.touch()
    finally:
        os.umask(previous_umask)
    return prefix


def _download(name: str, specs: Sequence[str], downloads: Path, prefix: Path) -> None:
    import rattler

    async def solve_and_install() -> None:
        records = await rattler.solve(
            [CHANNEL],
            specs,
            gateway=rattler.Gateway(cache_dir=downloads / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, cache_dir=downloads, show_progress=sys.stderr.isatty())

    try:
        asyncio.run(solve_and_install())
    except Exception as error:  # rattler's errors share no base class
        cause = str(error).strip().partition("\n")[0]
        raise SetupError(
            f"Could not fetch {name} from {CHANNEL}: {cause}. The first start needs a network; run it again to resume."
        ) from error
