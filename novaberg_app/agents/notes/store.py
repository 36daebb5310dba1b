"""Notes as the Dispatcher writes to them."""

from uuid import UUID, uuid4

from sqlalchemy.orm import Session

from novaberg_app import clock
from novaberg_app.agents.notes import choices, items, sharing
from novaberg_app.agents.notes.items import MAX_ITEMS
from novaberg_app.errors import CannotUndo, InvalidInput, because
from novaberg_app.recall.index import Index
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.notes import NoteRow
from novaberg_app.store.models.work import PendingWriteRow
from novaberg_app.store.note_members import lock_note, member_id, others_in, required
from novaberg_app.store.snapshots import assign, snapshot
from novaberg_app.store.stores import RowStore

_RESTORED = ("title", "text", "was_shared", "created_at")


class NoteStore(RowStore[NoteRow]):
    """Writes for any member of a note. To delete a note that has other members is to leave it.

    A payload holds `title`, `text` or whole `items`. Or it holds `item_changes` (see `items.changed`) and a line to
    `append`: those are applied to the note as it then is, and undone one by one, so that changes from elsewhere
    survive. `preferred` says whether this is the note that the user means by its name.
    """

    name = "notes"
    table = NoteRow

    def __init__(self, index: Index) -> None:
        self._index = index

    def find(self, db: Session, write: PendingWriteRow) -> NoteRow | None:
        return lock_note(db, write.user_id, write.target_id)

    def apply(self, db: Session, write: PendingWriteRow) -> None:
        if write.action == "create" and write.target_id is None:
            write.target_id = uuid4()
            self._write(db, NoteRow(id=write.target_id, user_id=write.user_id, text="", items=[]), write)
            return
        if write.action not in ("update", "delete"):
            raise InvalidInput(f"The notes store has no action {write.action!r}.")
        row = required(self.find(db, write))
        if write.action == "update":
            write.before = {"title": row.title, "text": row.text, "items": row.items}
            self._write(db, row, write)
        elif others_in(db, row, write.user_id):
            write.before = {"title": row.title, "left": True}
            sharing.leave(db, self._index, row, write.user_id)
        else:
            write.before = snapshot(row, without=["user_id"])
            self._remove(db, row)

    def undo(self, db: Session, write: PendingWriteRow) -> None:
        row, before, written = self.find(db, write), write.before or {}, write.payload
        if before.get("left"):
            raise CannotUndo(because("note_left"))
        if row is None and write.action == "update":
            raise CannotUndo(because("deleted_since", "It has been deleted since, or you are no longer a member."))
        if row is None and write.action == "delete" and write.target_id:
            self._bring_back(db, write.target_id, write.user_id, before)
        if row is None or write.action == "delete":
            return
        member, steps = member_id(row.id, write.user_id), written.get("steps")
        if steps is None:
            steps = items.steps_by_text(row.items, before.get("items", []), written, member)
        row.items = items.reverted(row.items, steps, member)
        if "text" in written:
            row.text = _text_without(row.text, before.get("text", ""), written["text"])
        if "title" in written and before:
            self.undo_update(row, {"title": before["title"]}, {"title": written["title"]})
        if written.get("preferred"):
            choices.forget(db, write.user_id, [row])
        # A note goes with the write that created it only if that leaves nothing of anyone else's.
        if before or row.text or row.items or row.title != written["title"] or others_in(db, row, write.user_id):
            self._save(db, row)
        else:
            self._remove(db, row)

    def saved(self, db: Session, row: NoteRow) -> None:
        if len(row.items) > MAX_ITEMS:
            raise InvalidInput(f"A list holds at most {MAX_ITEMS:,} items.")
        row.updated_at = clock.now()
        self._index.put_note(db, row)

    def removing(self, db: Session, row: NoteRow) -> None:
        self._index.drop_note(db, row.id)

    def _write(self, db: Session, row: NoteRow, write: PendingWriteRow) -> None:
        payload, member, earlier = dict(write.payload), member_id(row.id, write.user_id), row.items
        if "append" in payload:
            payload["text"] = "\n".join(filter(None, (row.text, payload.pop("append"))))
        assign(row, {name: payload[name] for name in ("title", "text") if name in payload})
        if "items" in payload:
            row.items = items.replaced(row.items, payload["items"], member)
        if "item_changes" in payload:
            row.items, payload["item_changes"] = items.changed(row.items, payload["item_changes"], member)
        if payload.keys() - {"preferred"}:
            self._save(db, row)
        if payload.get("preferred"):
            choices.remember(db, write.user_id, row)
        elif "preferred" in payload:
            choices.forget(db, write.user_id, [row])
        write.payload = payload | {"steps": items.steps_between(earlier, row.items)}

    def _bring_back(self, db: Session, note_id: UUID, user_id: UUID, before: Json) -> None:
        member = member_id(note_id, user_id)
        kept = [
            item if "id" in item else items.new_item(item["text"], item["done"], member) for item in before["items"]
        ]
        row = NoteRow(id=note_id, user_id=user_id, items=kept)
        assign(row, {name: before[name] for name in _RESTORED if name in before})
        self._save(db, row)


def items_added_by(write: PendingWriteRow) -> list[str]:
    before = {item["text"] for item in (write.before or {}).get("items", ())}
    written = write.payload.get("item_changes") or write.payload.get("items", ())
    texts = (item.get("new", item["text"]) for item in written if "new" in item or item["done"] is False)
    return [text for text in texts if text not in before]


def _text_without(now: str, before: str, written: str) -> str:
    """Return the text with the change from `before` to `written` reversed. Lines that were added around it stay."""
    if written == before or now == before:
        return now
    head, found, tail = f"\n{now}\n".partition(f"\n{written}\n")
    if not found:
        raise CannotUndo("The text has been rewritten since.")
    return "\n".join(part for part in (head[1:], before, tail[:-1]) if part)
