"""What a view may ask about its request. Nothing below the views uses this."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, timedelta
from typing import TypeVar
from uuid import UUID

from flask import current_app, g
from flask_smorest import Blueprint
from sqlalchemy.orm import Session

from novaberg_app import clock
from novaberg_app.domain.turn import Pair
from novaberg_app.domain.write import Write
from novaberg_app.errors import NotFound
from novaberg_app.services import Services
from novaberg_app.store.accounts import KeyHolder
from novaberg_app.store.characters import NOVA, find_pair
from novaberg_app.store.models.base import Row
from novaberg_app.store.models.work import PendingWriteRow

R = TypeVar("R", bound=Row)

PREFIX = "/api/v1"


def api_blueprint(name: str, description: str) -> Blueprint:
    return Blueprint(name, name, url_prefix=PREFIX, description=description)


def services() -> Services:
    wired: Services = current_app.extensions["novaberg"]
    return wired


def caller() -> KeyHolder:
    known: KeyHolder = g.caller
    return known


@contextmanager
def transaction() -> Iterator[Session]:
    with services().database.transaction() as db:
        yield db


def pair_of(db: Session, slug: str = NOVA) -> Pair:
    return find_pair(db, caller().user_id, slug)


def owned(db: Session, table: type[R], id: UUID, noun: str) -> R:
    """Another user's row is as absent as one that never was."""
    row = db.get(table, id)
    if row is None or getattr(row, "user_id", None) != caller().user_id:
        raise NotFound(f"There is no {noun} with this id.")
    return row


def submit(db: Session, write: Write, character_id: UUID | None = None) -> PendingWriteRow:
    return services().dispatcher.submit(db, write, caller().user_id, character_id)


def start_of(value: date | datetime) -> datetime:
    zone = caller().timezone
    return clock.to_utc(value, zone) if isinstance(value, datetime) else clock.start_of_day(value, zone)


def end_of(value: date | datetime) -> datetime:
    """Return the first moment after it: a day as the end of a range counts in full."""
    return start_of(value + (timedelta(microseconds=1) if isinstance(value, datetime) else timedelta(days=1)))
