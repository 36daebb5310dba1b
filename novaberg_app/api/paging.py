"""Lists in pages. A cursor is opaque to clients."""

import base64
import json
from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import islice
from typing import Any, TypeVar

from sqlalchemy import Select, literal, tuple_
from sqlalchemy.orm import InstrumentedAttribute, Session

from novaberg_app.errors import InvalidInput
from novaberg_app.store.models.base import Json
from novaberg_app.store.snapshots import plain

T = TypeVar("T")


def page(
    db: Session, query: Select[T], args: Json, *order: InstrumentedAttribute[Any], newest_first: bool = True
) -> tuple[Sequence[T], str | None]:
    """Rows and the next cursor. The `order` columns are numbers, times or ids, and together unique."""
    if "cursor" in args:
        values = _decode(args["cursor"], [column.type.python_type for column in order])
        after = tuple_(*(literal(value, column.type) for value, column in zip(values, order, strict=True)))
        query = query.where(tuple_(*order) < after if newest_first else tuple_(*order) > after)
    ordered = query.order_by(*(column.desc() if newest_first else column.asc() for column in order))
    rows = db.scalars(ordered.limit(args["limit"] + 1)).all()
    if len(rows) <= args["limit"]:
        return rows, None
    return rows[:-1], _encode([getattr(rows[-2], column.key) for column in order])


def page_of(items: Iterable[T], args: Json) -> tuple[Sequence[T], str | None]:
    """The same for a list that is computed, of which no more is taken than the page needs."""
    start = _decode(args["cursor"], [int])[0] if "cursor" in args else 0
    end = start + args["limit"]
    taken = list(islice(islice(items, start, None), args["limit"] + 1))
    return taken[: args["limit"]], _encode([end]) if len(taken) > args["limit"] else None


def _encode(values: list[Any]) -> str:
    return base64.urlsafe_b64encode(json.dumps([str(value) for value in plain(values)]).encode()).decode().rstrip("=")


def _decode(cursor: str, kinds: Sequence[type]) -> list[Any]:
    try:
        texts = json.loads(base64.urlsafe_b64decode(f"{cursor}=="))
        return [_parse(text, kind) for text, kind in zip(texts, kinds, strict=True)]
    except (ValueError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise InvalidInput("Pass the `next` value of the page before, unchanged.", field="cursor") from error


def _parse(text: str, kind: type) -> Any:
    value = datetime.fromisoformat(text) if kind is datetime else kind(text)
    if kind is int and value not in range(2**63):
        raise ValueError
    return value
