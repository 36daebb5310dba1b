"""`novaberg import`"""

import time
from pathlib import Path

import click
from rich.progress import Progress

from novaberg_app.cli.remote import Remote, remote_options, remote_to
from novaberg_app.cli.terminal import printable
from novaberg_app.errors import NovabergError
from novaberg_app.store.models.base import Json

_CHANGES = {"updated": "changed", "cancelled": "cancelled", "kept": "kept as you have them"}


@click.command("import")
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--character", help="Who gets a chat: by default its namesake, or else Nova.")
@click.option("--learn", is_flag=True, help="Have her read the history for facts and people, newest first.")
@remote_options
def command(
    files: tuple[Path, ...],
    character: str | None,
    user: str | None,
    url: str | None,
    key: str | None,
    learn: bool = False,
) -> None:
    """Import calendars, character cards, lorebooks, chat exports or an archive into the running Novaberg."""
    with remote_to(user, url, key) as remote:
        for file in files:
            report = _import(remote, file, {"character": character, "learn": learn or None})
            stored = ", ".join(f"{name}: {count}" for name, count in report["counts"].items()) or "nothing in it"
            click.echo(f"{printable(file.name)} ({report['format']}): {stored}")
            for change, count in report.get("changes", {}).items():
                click.echo(f"  {_CHANGES[change]}: {count}")
            for skipped in report["skipped"]:
                click.echo(printable(f"  skipped {skipped['count']} × {skipped['what']}: {skipped['reason']}"))


def _import(remote: Remote, file: Path, options: Json) -> Json:
    with Progress(transient=True) as progress:
        with progress.open(file, "rb", description="Reading") as body:
            headers = {"Content-Type": "application/octet-stream"}
            with remote.request("POST", "/import", data=body, headers=headers, params=options) as sent:
                report: Json = sent.json()
        storing = progress.add_task("Storing", total=1)
        while report["status"] == "running":
            progress.update(storing, completed=report["progress"])
            time.sleep(0.5)
            with remote.request("GET", f"/imports/{report['id']}") as asked:
                report = asked.json()
    if report["error"]:
        raise NovabergError(f"The import stopped: {report['error']} Importing the file again adds what is missing.")
    return report
