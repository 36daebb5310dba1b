"""Rows as plain JSON and back, for pending writes and the archive."""

from collections.abc import Iterable
from datetime import date, datetime, time
from typing import Any
from uuid import UUID

from sqlalchemy import ARRAY, Date, DateTime, Time, Uuid, inspect
from sqlalchemy.types import TypeEngine

from novaberg_app.store.models.base import Base, Json


def plain(value: Any) -> Any:
    if isinstance(value, UUID):
        return str(value)
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return value.tolist() if hasattr(value, "tolist") else value


def snapshot(row: Base, without: Iterable[str] = ()) -> Json:
    skipped = set(without)
    columns = inspect(type(row)).columns
    return {
        name: plain(getattr(row, name))
        for name, column in columns.items()
        if name not in skipped and column.computed is None
    }


def typed(table: type[Base], values: Json) -> Json:
    columns = inspect(table).columns
    return {name: _typed(value, columns[name].type) for name, value in values.items()}


def assign(row: Base, values: Json) -> None:
    for name, value in typed(type(row), values).items():
        setattr(row, name, value)


def _typed(value: Any, kind: TypeEngine[Any]) -> Any:
    if isinstance(kind, ARRAY) and value is not None:
        return [_typed(item, kind.item_type) for item in value]
    if not isinstance(value, str):
        return value
    for column_type, parse in (
        (Uuid, UUID),
        (DateTime, datetime.fromisoformat),
        (Date, date.fromisoformat),
        (Time, time.fromisoformat),
    ):
        if isinstance(kind, column_type):
            return parse(value)
    return value
