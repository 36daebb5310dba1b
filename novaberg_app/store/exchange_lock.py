"""One exchange at a time per pair, across all processes.

The locks belong to a transaction on a connection of their own, so they go when their process dies.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from uuid import UUID

from sqlalchemy import Connection, func, select, text
from sqlalchemy.orm import Session

from novaberg_app.errors import Postponed, TooManyRequests
from novaberg_app.store.database import DATABASE_AWAY, Database

MAX_WAITING = 8
# Marks, as a shared lock, that some person is waiting for the model.
_SOMEONE_WAITS = (0x4E6F7661, 0)


@contextmanager
def exchange_lock(database: Database, character_id: UUID) -> Iterator[None]:
    """Wait for the pair's turn, on behalf of a person."""
    key = _key(character_id)
    with _lock_connection(database) as connection:
        if not any(_try_lock(connection, key + place) for place in range(1, MAX_WAITING + 2)):
            raise TooManyRequests(f"{MAX_WAITING} messages to this character are already waiting.", retry_after=5)
        connection.execute(select(func.pg_advisory_xact_lock_shared(*_SOMEONE_WAITS), func.pg_advisory_xact_lock(key)))
        yield


@contextmanager
def model_reserved(database: Database) -> Iterator[None]:
    """Make background calls give way, as they do to a person who waits."""
    with _lock_connection(database) as connection:
        connection.execute(select(func.pg_advisory_xact_lock_shared(*_SOMEONE_WAITS)))
        yield


@contextmanager
def idle_pair(database: Database, character_id: UUID) -> Iterator[None]:
    """Hold the pair for background work, which never waits for it."""
    with _lock_connection(database) as connection:
        if not _try_lock(connection, _key(character_id)):
            raise Postponed
        yield


def exchange_is_running(db: Session, character_id: UUID) -> bool:
    key = _key(character_id)
    return _is_locked(db, key >> 32, key & 0xFFFFFFFF, parts=1)


def someone_is_waiting(db: Session) -> bool:
    return _is_locked(db, *_SOMEONE_WAITS, parts=2)


@contextmanager
def _lock_connection(database: Database) -> Iterator[Connection]:
    connection = database.lock_engine.connect()
    try:
        yield connection
    finally:
        # A connection that broke meanwhile holds no lock any more, and must not cost the person their answer.
        with suppress(*DATABASE_AWAY):
            connection.rollback()
        connection.close()


def _key(character_id: UUID) -> int:
    # The low four bits number the waiting places.
    return (character_id.int & (2**58 - 1)) << 4


def _try_lock(connection: Connection, key: int) -> bool:
    return bool(connection.scalar(select(func.pg_try_advisory_xact_lock(key))))


def _is_locked(db: Session, high: int, low: int, parts: int) -> bool:
    query = text(
        "SELECT EXISTS (SELECT FROM pg_locks WHERE locktype = 'advisory' AND classid = :high AND objid = :low"
        " AND objsubid = :parts AND database = (SELECT oid FROM pg_database WHERE datname = current_database()))"
    )
    return bool(db.scalar(query, {"high": high, "low": low, "parts": parts}))
