"""How a table appears in a user's archive."""

from collections.abc import Callable
from dataclasses import dataclass
from uuid import UUID

from sqlalchemy import Column, ColumnElement, inspect

from novaberg_app.store.models.base import Json, Row


@dataclass(frozen=True)
class Section:
    """Rows come in `order`, so that each follows those it refers to. What is `left_out` belongs to one server."""

    table: type[Row]
    order: tuple[str, ...]
    left_out: tuple[str, ...] = ()
    only: tuple[ColumnElement[bool], ...] = ()
    whose: Callable[[UUID], ColumnElement[bool]] | None = None
    """Selects a user's rows, where those are more than the ones with their `user_id`."""
    exported: Callable[[Json, UUID], Json] = lambda row, _: row
    """Gives a row as it stands in this user's archive."""

    @property
    def columns(self) -> dict[str, Column[object]]:
        return {
            name: column
            for name, column in inspect(self.table).columns.items()
            if name not in ("user_id", *self.left_out)
        }
