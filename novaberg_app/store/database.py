"""Connections and transactions."""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from sqlalchemy import Engine, create_engine, make_url, select
from sqlalchemy.exc import DBAPIError, InterfaceError, OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeout
from sqlalchemy.orm import Session, sessionmaker

from novaberg_app.errors import NotFound
from novaberg_app.store.models.people import UserRow
from novaberg_app.store.notices import Notices

# Trouble with the server rather than with what was asked of it: the same work can succeed later.
DATABASE_AWAY = (OperationalError, InterfaceError, PoolTimeout)


def connect(url: str, pool_size: int = 6, overflow: int = 34) -> Engine:
    return create_engine(
        make_url(url).set(drivername="postgresql+psycopg2"),
        pool_size=pool_size,
        max_overflow=overflow,
        pool_pre_ping=True,
        pool_use_lifo=True,
        hide_parameters=True,
        connect_args={"connect_timeout": 5, "options": "-c timezone=UTC -c jit=off", "client_encoding": "utf8"},
    )


class Database:
    def __init__(self, url: str) -> None:
        self.engine = connect(url)
        # An exchange holds its lock while it asks for further connections. One pool for both could run dry for good.
        self.lock_engine = connect(url, pool_size=2, overflow=126)
        self.session = sessionmaker(self.engine, expire_on_commit=False)
        self.notices = Notices(self.lock_engine)

    @contextmanager
    def transaction(self) -> Iterator[Session]:
        with self.session.begin() as db:
            yield db

    def close(self) -> None:
        self.engine.dispose()
        self.lock_engine.dispose()


def lock_user(db: Session, user_id: UUID) -> None:
    """Serialise changes to one user's data until the transaction ends. Take it before any other lock."""
    locked = db.scalar(select(UserRow.id).where(UserRow.id == user_id).with_for_update(key_share=True))
    if locked is None:
        raise NotFound("This user no longer exists.")


def cause_of(error: BaseException) -> str:
    """Name an unexpected error without its message, which may quote what a person wrote."""
    inner = error.orig if isinstance(error, DBAPIError) and error.orig else error
    return type(inner).__name__
