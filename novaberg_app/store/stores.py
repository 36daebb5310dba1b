"""What a store has to provide so that the Dispatcher can write to it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar
from uuid import UUID, uuid4

from sqlalchemy.orm import Session

from novaberg_app.domain.write import Source
from novaberg_app.errors import InvalidInput, NotFound
from novaberg_app.store.models.base import Row
from novaberg_app.store.models.work import PendingWriteRow
from novaberg_app.store.snapshots import assign, snapshot

R = TypeVar("R", bound=Row)


class Suppressed(Exception):
    """Raised by a store to keep a write on record without applying it. The reason holds no chat text."""


@dataclass(frozen=True)
class Rival:
    """A stored row that says what a write wants to say, and who put it there."""

    id: UUID
    source: Source


class Store(ABC):
    """The Dispatcher calls these under the user's lock, inside a transaction that it commits."""

    name: ClassVar[str]
    guarded: ClassVar[bool] = False
    """Set on a store with several writers, to get explicit > commitment > implicit."""

    @abstractmethod
    def apply(self, db: Session, write: PendingWriteRow) -> None:
        """Make the change, and set `write.target_id` and `write.before`. A `NovabergError` fails the write."""

    @abstractmethod
    def undo(self, db: Session, write: PendingWriteRow) -> None:
        """Take an applied write back. Its row may have gone since."""

    def rival(self, db: Session, write: PendingWriteRow) -> Rival | None:
        """In a guarded store, the row that this write would double.

        A write that may take the rival over reaches `apply` with `target_id` set to it.
        """
        return None


class RowStore(Store, Generic[R]):
    """Create, update and delete for one table with a `user_id`. A payload holds column values."""

    table: type[R]

    def apply(self, db: Session, write: PendingWriteRow) -> None:
        if write.action not in ("create", "update", "delete"):
            raise InvalidInput(f"The {self.name} store has no action {write.action!r}.")
        if write.action == "create" and write.target_id is None:
            write.target_id = uuid4()
            row = self.table(id=write.target_id, user_id=write.user_id)
        else:
            found = self.find(db, write)
            if found is None:
                raise NotFound(f"That entry is no longer in {self.name}.")
            row, write.before = found, snapshot(found)
        if write.action == "delete":
            self._remove(db, row)
        else:
            assign(row, write.payload)
            self._save(db, row)

    def undo(self, db: Session, write: PendingWriteRow) -> None:
        row = self.find(db, write)
        if write.before is None:
            if row is not None:
                self._remove(db, row)
        elif row is not None or write.action == "delete":
            # Only what this write changed goes back, so that later changes to other fields survive.
            changed = {name: write.before[name] for name in write.payload if name in write.before}
            restored = row or self.table()
            assign(restored, changed if row else write.before)
            self._save(db, restored)

    def find(self, db: Session, write: PendingWriteRow) -> R | None:
        row = db.get(self.table, write.target_id) if write.target_id else None
        return row if getattr(row, "user_id", None) == write.user_id else None

    def saved(self, db: Session, row: R) -> None:
        """Called after a row was created or changed, to keep what is derived from it in step."""

    def removing(self, db: Session, row: R) -> None:
        """Called before a row is deleted."""

    def _save(self, db: Session, row: R) -> None:
        db.add(row)
        db.flush()
        self.saved(db, row)

    def _remove(self, db: Session, row: R) -> None:
        self.removing(db, row)
        db.delete(row)
