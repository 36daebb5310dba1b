"""What a store has to provide so that the Dispatcher can write to it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar
from uuid import UUID, uuid4

from sqlalchemy.orm import Session

from novaberg_app.domain.write import Source
from novaberg_app.errors import CannotUndo, InvalidInput, NotFound, because
from novaberg_app.store.models.base import Json, Row
from novaberg_app.store.models.work import PendingWriteRow
from novaberg_app.store.snapshots import assign, snapshot, typed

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
        """Reverse this write alone and keep all later changes, or raise `CannotUndo`. Its row may have gone since."""

    def rival(self, db: Session, write: PendingWriteRow) -> Rival | None:
        """In a guarded store, the row that this write would double.

        A write that may take the rival over reaches `apply` with `target_id` set to it.
        """
        return None


class RowStore(Store, Generic[R]):
    """Create, update and delete for one table with a `user_id`. A payload holds column values."""

    table: type[R]
    editable: ClassVar[tuple[str, ...]] = ()
    """The columns that people change. A row with such a change outlives the undoing of the write that created it."""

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
            assign(row, write.payload | _owner(write))
            self._save(db, row)
            # Undo compares with what was written, and saving may have respelled it.
            write.payload = {name: value for name, value in snapshot(row).items() if name in write.payload}

    def undo(self, db: Session, write: PendingWriteRow) -> None:
        row = self.find(db, write)
        if write.before is None:
            if row is not None:
                self.undo_create(db, row, write.payload)
        elif row is not None:
            if write.action != "delete":
                self.undo_update(row, write.before, write.payload)
                self._save(db, row)
        elif write.action in ("create", "update"):
            raise CannotUndo(because("deleted_since"))
        else:
            assign(row := self.table(), write.before | _owner(write))
            self._save(db, row)

    def undo_create(self, db: Session, row: R, written: Json) -> None:
        """Delete the row, unless it has been edited."""
        given = typed(self.table, written)
        for name in self.editable:
            value, default = getattr(row, name), getattr(self.table.__table__.c[name].default, "arg", None)
            as_created = value == given[name] if name in given else value in (default, {}, [])
            if not as_created:
                raise CannotUndo("It has been changed since. Delete it instead.")
        self._remove(db, row)

    def undo_update(self, row: R, before: Json, written: Json) -> None:
        """Put back the columns that the write changed: all, or none if one of them has been changed again."""
        old, new = typed(self.table, before), typed(self.table, written)
        changed = [name for name in new if name in old and old[name] != new[name]]
        if any(getattr(row, name) not in (old[name], new[name]) for name in changed):
            raise CannotUndo("It has been changed again since.")
        assign(row, {name: before[name] for name in changed})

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


def _owner(write: PendingWriteRow) -> Json:
    """Name the row's owner. A write may come from an archive, and must not put a row into another account."""
    return {"user_id": write.user_id}
