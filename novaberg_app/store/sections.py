"""How a table appears in a user's archive."""

from dataclasses import dataclass

from sqlalchemy import Column, ColumnElement, inspect

from novaberg_app.store.models.base import Row


@dataclass(frozen=True)
class Section:
    """Rows come in `order`, so that each follows those it refers to. What is `left_out` belongs to one server."""

    table: type[Row]
    order: tuple[str, ...]
    left_out: tuple[str, ...] = ()
    only: tuple[ColumnElement[bool], ...] = ()

    @property
    def columns(self) -> dict[str, Column[object]]:
        return {
            name: column
            for name, column in inspect(self.table).columns.items()
            if name not in ("user_id", *self.left_out)
        }
