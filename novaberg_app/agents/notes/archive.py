"""Notes in an archive. It holds every note that its user can see, and no members: what is imported is private."""

from collections.abc import Sequence
from uuid import UUID, uuid5

from sqlalchemy import select
from sqlalchemy.orm import Session, object_session

from novaberg_app.agents.notes.items import new_item
from novaberg_app.recall.index import Document
from novaberg_app.store.models.base import Json, Row
from novaberg_app.store.models.notes import NoteRow
from novaberg_app.store.models.people import UserRow
from novaberg_app.store.note_members import member_id, visible_to


def exported_note(note: Json, user_id: UUID) -> Json:
    """Say of each item only whether the user added it."""
    member = member_id(note["id"], user_id)
    items = [_words(item) | {"id": item["id"], "own": item["added_by"] == member} for item in note["items"]]
    return note | {"items": items}


def imported_notes(db: Session, user_id: UUID, notes: Sequence[Json]) -> list[Json]:
    """Return the rows to store. A note that lives on without this user comes back as a copy under another id."""
    named = NoteRow.id.in_([note["id"] for note in notes])
    foreign = set(db.scalars(select(NoteRow.id).where(named, ~visible_to(user_id))))
    rows = []
    for note in notes:
        id = uuid5(user_id, str(note["id"])) if note["id"] in foreign else note["id"]
        rows.append(note | {"id": id, "items": _imported_items(note.get("items", ()), member_id(id, user_id))})
    return rows


def imported_write(write: Json) -> Json:
    """Keep only the words of a write's items. Undoing it must not put words under another member's name."""
    payload, before = write["payload"], write.get("before")
    if before and isinstance(before.get("items"), list):
        before = before | {"items": [_words(item) for item in before["items"] if isinstance(item, dict)]}
    return write | {"payload": {name: payload[name] for name in payload.keys() - {"steps"}}, "before": before}


def document_of(row: Row) -> Document | None:
    db = object_session(row)
    return Document.of_note(row, db.get_one(UserRow, row.user_id)) if db and isinstance(row, NoteRow) else None


def _imported_items(given: Sequence[Json], member: str) -> list[Json]:
    items: dict[str, Json] = {}
    for each in given:
        item = new_item(**_words(each), member=member if each.get("own", True) else None)
        if (id := _id_of(each)) and id not in items:
            item["id"] = id
        items[item["id"]] = item
    return list(items.values())


def _id_of(item: Json) -> str | None:
    try:
        return str(UUID(str(item.get("id"))))
    except ValueError:
        return None


def _words(item: Json) -> Json:
    return {"text": str(item.get("text", "")), "done": bool(item.get("done"))}
