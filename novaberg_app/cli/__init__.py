"""The `novaberg` command. Each subcommand is the object `command` in a module of this package."""

from importlib import import_module
from typing import Any

import click

from novaberg_app import __version__
from novaberg_app.errors import NovabergError

# Loaded on demand, so that `status` answers at once.
_MODULES = {
    "up": "up",
    "chat": "chat",
    "status": "status",
    "doctor": "doctor",
    "user": "user",
    "import": "import_file",
    "export": "export",
    "migrate": "migrate",
    "backup": "backup",
    "restore": "restore",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        command: click.Command = import_module(f"{__name__}.{_MODULES[cmd_name]}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (NovabergError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="novaberg")
def main() -> None:
    """A self-hosted companion. Start with `novaberg up`. Settings are NOVABERG_* environment variables."""
