"""Notes as the Dispatcher writes to them."""

from sqlalchemy.orm import Session

from novaberg_app import clock
from novaberg_app.errors import InvalidInput
from novaberg_app.language.names import same_name
from novaberg_app.memory.index import Document, Index
from novaberg_app.store.models.actions import NoteRow
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.work import PendingWriteRow
from novaberg_app.store.stores import RowStore

MAX_ITEMS = 1000


class NoteStore(RowStore[NoteRow]):
    """A payload holds columns of `NoteRow`, or `item_changes`: for the text of each item, its new `done` or None.

    Those are applied to the list as it then is, and undone one by one, so that changes from elsewhere survive.
    """

    name = "notes"
    table = NoteRow

    def __init__(self, index: Index) -> None:
        self._index = index

    def apply(self, db: Session, write: PendingWriteRow) -> None:
        row = self.find(db, write)
        if row is None or "item_changes" not in write.payload:
            super().apply(db, write)
            return
        write.before = {"items": row.items}
        row.items = _changed(row.items, write.payload["item_changes"])
        self._save(db, row)

    def undo(self, db: Session, write: PendingWriteRow) -> None:
        if "item_changes" not in write.payload:
            super().undo(db, write)
        elif row := self.find(db, write):
            earlier = {item["text"]: item["done"] for item in (write.before or {}).get("items", [])}
            changes = [
                {"text": each["text"], "done": earlier.get(each["text"])} for each in write.payload["item_changes"]
            ]
            row.items = _changed(row.items, changes)
            self._save(db, row)

    def saved(self, db: Session, row: NoteRow) -> None:
        if len(row.items) > MAX_ITEMS:
            raise InvalidInput(f"A list holds at most {MAX_ITEMS:,} items.")
        row.updated_at = clock.now()
        self._index.put(db, Document.of_note(row))

    def removing(self, db: Session, row: NoteRow) -> None:
        self._index.drop_note(db, row.id)


def spelling_in(items: list[Json], text: str) -> str | None:
    """How the list already spells this item."""
    return next((str(item["text"]) for item in items if same_name(item["text"], text)), None)


def _changed(items: list[Json], changes: list[Json]) -> list[Json]:
    wanted = {change["text"]: change["done"] for change in changes}
    there = {item["text"] for item in items}
    result = [{"text": item["text"], "done": wanted.get(item["text"], item["done"])} for item in items]
    result += [{"text": text, "done": done} for text, done in wanted.items() if text not in there]
    return [item for item in result if item["done"] is not None]
