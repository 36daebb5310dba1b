"""`novaberg export`"""

import sys
from pathlib import Path

import click

from novaberg_app.cli.remote import remote_options, remote_to
from novaberg_app.errors import InvalidInput


@click.command("export")
@click.argument("file", default="-", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
@click.option("--overwrite", is_flag=True, help="Replace FILE if it exists.")
@remote_options
def command(file: Path, overwrite: bool, user: str | None, url: str | None, key: str | None) -> None:
    """Save one user's data from the running Novaberg as a JSON archive: to FILE, or to standard output."""
    if file.exists() and not overwrite:
        raise InvalidInput(f"{file} already exists. Choose another name, or pass --overwrite.")
    with remote_to(user, url, key) as remote, remote.request("GET", "/export") as response:
        pieces = response.iter_content(2**16)
        if str(file) == "-":
            sys.stdout.buffer.writelines(pieces)
            return
        unfinished = file.with_name(f"{file.name}.part")
        try:
            unfinished.touch(mode=0o600)
            with unfinished.open("wb") as archive:
                archive.writelines(pieces)
            unfinished.replace(file)
        finally:
            unfinished.unlink(missing_ok=True)
    click.echo(f"Saved {file} ({file.stat().st_size / 1e6:.1f} MB).")
