"""Notes as the Dispatcher writes to them."""

from sqlalchemy.orm import Session

from novaberg_app import clock
from novaberg_app.errors import CannotUndo, InvalidInput
from novaberg_app.language.names import same_name
from novaberg_app.recall.index import Document, Index
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.notes import NoteRow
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

    def undo_create(self, db: Session, row: NoteRow, written: Json) -> None:
        """Take out what the write put in. The note itself goes only if that leaves nothing of anyone else's."""
        row.text = _text_without(row.text, "", written.get("text", ""))
        row.items = _items_without(row.items, [], written.get("items", []))
        if row.text or row.items or row.title != written["title"]:
            self._save(db, row)
        else:
            self._remove(db, row)

    def undo_update(self, row: NoteRow, before: Json, written: Json) -> None:
        if "item_changes" in written:
            written = {"items": _changed(before["items"], written["item_changes"])}
        if "items" in written:
            row.items = _items_without(row.items, before["items"], written["items"])
        if "text" in written:
            row.text = _text_without(row.text, before["text"], written["text"])
        if "title" in written:
            super().undo_update(row, before, {"title": written["title"]})

    def saved(self, db: Session, row: NoteRow) -> None:
        if len(row.items) > MAX_ITEMS:
            raise InvalidInput(f"A list holds at most {MAX_ITEMS:,} items.")
        row.updated_at = clock.now()
        self._index.put(db, Document.of_note(row))

    def removing(self, db: Session, row: NoteRow) -> None:
        self._index.drop_note(db, row.id)


def items_added_by(write: PendingWriteRow) -> list[str]:
    before = {item["text"] for item in (write.before or {}).get("items", ())}
    written = write.payload.get("item_changes") or write.payload.get("items", ())
    return [item["text"] for item in written if item["done"] is False and item["text"] not in before]


def spelling_in(items: list[Json], text: str) -> str | None:
    """Return how the list already spells this item."""
    return next((str(item["text"]) for item in items if same_name(item["text"], text)), None)


def _changed(items: list[Json], changes: list[Json]) -> list[Json]:
    wanted = {change["text"]: change["done"] for change in changes}
    there = {item["text"] for item in items}
    result = [{"text": item["text"], "done": wanted.get(item["text"], item["done"])} for item in items]
    result += [{"text": text, "done": done} for text, done in wanted.items() if text not in there]
    return [item for item in result if item["done"] is not None]


def _text_without(now: str, before: str, written: str) -> str:
    """Return the text with the change from `before` to `written` reversed. Lines that were added around it stay."""
    if written == before or now == before:
        return now
    head, found, tail = f"\n{now}\n".partition(f"\n{written}\n")
    if not found:
        raise CannotUndo("The text has been rewritten since.")
    return "\n".join(part for part in (head[1:], before, tail[:-1]) if part)


def _items_without(now: list[Json], before: list[Json], written: list[Json]) -> list[Json]:
    """Return the items with the change from `before` to `written` reversed. Other items and later ticks stay."""
    old, new, there = ({item["text"]: item["done"] for item in items} for items in (before, written, now))
    in_place = zip(before, written, strict=True) if len(before) == len(written) else ()
    reworded = {b["text"]: a["text"] for a, b in in_place if a["text"] not in new and b["text"] not in old}
    ticked = [text for text in new if old.get(text, new[text]) != new[text]]
    if (touched := [*reworded, *ticked]) and there.keys().isdisjoint(touched):
        raise CannotUndo("The item has been removed or reworded since.")
    added = new.keys() - old.keys() - reworded.keys()
    result = [
        {"text": reworded.get(text, text), "done": old[text] if text in ticked else done}
        for text, done in ((item["text"], item["done"]) for item in now)
        if text not in added
    ]
    for place, item in enumerate(before):
        if item["text"] not in new and item["text"] not in there and item["text"] not in reworded.values():
            result.insert(place, item)
    return result
