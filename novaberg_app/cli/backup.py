"""`novaberg backup`"""

from pathlib import Path

import click
from rich.filesize import decimal

from novaberg_app.cli.connection import settings_with_database
from novaberg_app.embedded import backup
from novaberg_app.errors import InvalidInput


@click.command("backup")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--overwrite", is_flag=True, help="Replace FILE if it exists.")
def command(file: Path, overwrite: bool) -> None:
    """Save all users' data to FILE, also while Novaberg runs."""
    if file.exists() and not (overwrite and file.is_file()):
        raise InvalidInput(f"{file} already exists. Choose another name, or pass --overwrite.")
    if not file.parent.is_dir():
        raise InvalidInput(f"The folder {file.parent} does not exist.")
    with settings_with_database() as settings:
        backup.save(settings, file)
    click.echo(f"Saved {file} ({decimal(file.stat().st_size)}).")
