"""The MCP tools, a module for each capability. A function's docstring is what the calling model reads."""

from collections.abc import Callable
from dataclasses import dataclass

from marshmallow import Schema

from novaberg_app.store.models.base import Json

MOST_LISTED = 200


@dataclass(frozen=True)
class Tool:
    """Clients call it by the name of its function."""

    run: Callable[[Json], Json]
    arguments: type[Schema]
    only_reads: bool
    removes: bool = False
