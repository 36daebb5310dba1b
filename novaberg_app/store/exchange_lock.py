"""One exchange at a time per pair, across all processes.

The locks belong to a transaction on a connection of their own, so they go when their process dies.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from uuid import UUID

from sqlalchemy import Connection, func, select, text
from sqlalchemy.orm import Session

from novaberg_app.errors import TooManyRequests
from novaberg_app.store.database import DATABASE_AWAY, Database

MAX_WAITING = 8
_PLACE_TO_STOP, _SECONDS_TO_STOP = 15, 30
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


def exchange_is_running(db: Session, character_id: UUID) -> bool:
    return _holder(db, _key(character_id)) is not None


def stop_exchange(database: Database, character_id: UUID) -> None:
    """Ask the pair's running exchange to stop, and wait until it has. The asking is a lock, so it cannot linger."""
    key, deadline = _key(character_id), time.monotonic() + _SECONDS_TO_STOP
    with _lock_connection(database) as connection:
        running = _holder(connection, key)
        connection.execute(select(func.pg_advisory_xact_lock_shared(key + _PLACE_TO_STOP)))
        while running and _holder(connection, key) == running and time.monotonic() < deadline:
            time.sleep(0.02)


def is_asked_to_stop(database: Database, character_id: UUID) -> bool:
    with suppress(*DATABASE_AWAY), database.engine.connect() as connection:
        return _holder(connection, _key(character_id) + _PLACE_TO_STOP) is not None
    return False


def someone_is_waiting(db: Session) -> bool:
    return _holder(db, _SOMEONE_WAITS[0] << 32 | _SOMEONE_WAITS[1], parts=2) is not None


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


def _holder(db: Session | Connection, key: int, parts: int = 1) -> str | None:
    """Return a transaction that holds the lock."""
    query = text(
        "SELECT virtualtransaction FROM pg_locks WHERE locktype = 'advisory' AND classid = :high AND objid = :low AND"
        " objsubid = :parts AND granted AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
    )
    holder: str | None = db.scalar(query, {"high": key >> 32, "low": key & 0xFFFFFFFF, "parts": parts})
    return holder
