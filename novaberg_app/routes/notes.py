"""Notes and lists, their items and their members."""

from uuid import UUID

from sqlalchemy.orm import Session

from novaberg_app.agents.notes import sharing
from novaberg_app.api.context import api_blueprint, caller, services, submit, transaction
from novaberg_app.api.paging import page, page_of
from novaberg_app.api.schemas.common import PageQuery, page_schema
from novaberg_app.api.schemas.note import (
    ItemChangeSchema,
    ItemSchema,
    MemberSchema,
    NewItemSchema,
    NoteChangeSchema,
    NoteSchema,
    shown_note,
    shown_notes,
)
from novaberg_app.api.stale import refuse_if_stale
from novaberg_app.domain.write import Write
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.notes import NoteRow
from novaberg_app.store.note_members import find_note, lock_note, required, visible_notes

blueprint = api_blueprint("notes", "Notes and lists")


@blueprint.get("/notes")
@blueprint.arguments(PageQuery, location="query")
@blueprint.response(200, page_schema(NoteSchema))
def list_notes(args: Json) -> Json:
    """Your notes and those shared with you, newest first"""
    with transaction() as db:
        rows, cursor = page(db, visible_notes(caller().user_id), args, NoteRow.created_at, NoteRow.id)
        return {"items": shown_notes(db, rows), "next": cursor}


@blueprint.post("/notes")
@blueprint.arguments(NoteSchema)
@blueprint.response(201, NoteSchema)
def create_note(given: Json) -> Json:
    """Create a note, or with `items` a list"""
    with transaction() as db:
        return _shown(db, submit(db, Write("notes", "create", given)).target_id)


@blueprint.get("/notes/<uuid:id>")
@blueprint.response(200, NoteSchema)
def show_note(id: UUID) -> Json:
    """One note"""
    with transaction() as db:
        return _shown(db, id)


@blueprint.patch("/notes/<uuid:id>")
@blueprint.arguments(NoteChangeSchema)
@blueprint.response(200, NoteSchema)
def change_note(changes: Json, id: UUID) -> Json:
    """Change a note; `items` replaces the whole list

    On a shared list, send `expected` with it or change the items one by one, or another member's change may be lost.
    """
    with transaction() as db:
        note = shown_note(db, required(lock_note(db, caller().user_id, id)))
        expected = changes.get("expected", {})
        if _are_the_same(expected.get("items"), note["items"]):
            del expected["items"]
        refuse_if_stale(db, changes, NoteSchema, lambda: note)
        return _changed(db, id, changes)


@blueprint.delete("/notes/<uuid:id>")
@blueprint.response(204)
def delete_note(id: UUID) -> None:
    """Delete a note. If it has other members, you leave it and they keep it"""
    with transaction() as db:
        submit(db, Write("notes", "delete", target_id=id))


@blueprint.post("/notes/<uuid:id>/items")
@blueprint.arguments(NewItemSchema)
@blueprint.response(201, ItemSchema)
def add_item(given: Json, id: UUID) -> Json:
    """Add one item to the end of a list"""
    with transaction() as db:
        items: list[Json] = _changed(db, id, {"item_changes": [given | {"anew": True}]})["items"]
    return items[-1]


@blueprint.patch("/notes/<uuid:id>/items/<uuid:item_id>")
@blueprint.arguments(ItemChangeSchema)
@blueprint.response(200, ItemSchema)
def change_item(changes: Json, id: UUID, item_id: UUID) -> Json:
    """Tick, untick or reword one item"""
    change = {"id": item_id} | {"new" if name == "text" else name: value for name, value in changes.items()}
    with transaction() as db:
        items: list[Json] = _changed(db, id, {"item_changes": [change]})["items"]
    return next(item for item in items if item["id"] == str(item_id))


@blueprint.delete("/notes/<uuid:id>/items/<uuid:item_id>")
@blueprint.response(204)
def remove_item(id: UUID, item_id: UUID) -> None:
    """Remove one item"""
    with transaction() as db:
        submit(db, Write("notes", "update", {"item_changes": [{"id": item_id, "done": None}]}, target_id=id))


@blueprint.get("/notes/<uuid:id>/members")
@blueprint.arguments(PageQuery, location="query")
@blueprint.response(200, page_schema(MemberSchema))
def list_members(args: Json, id: UUID) -> Json:
    """Who has this note: its owner, and then the others as they joined"""
    with transaction() as db:
        members, cursor = page_of(_shown(db, id)["members"], args)
    return {"items": members, "next": cursor}


@blueprint.delete("/notes/<uuid:id>/members/<uuid:member_id>")
@blueprint.response(204)
def remove_member(id: UUID, member_id: UUID) -> None:
    """Leave a note, or as its owner remove a member

    What they added stays. Removing somebody also withdraws the note's open invitations.
    """
    with transaction() as db:
        note = required(lock_note(db, caller().user_id, id))
        sharing.remove(db, services().index, note, str(member_id), caller().user_id)


def _shown(db: Session, id: UUID | None) -> Json:
    return shown_note(db, required(find_note(db, caller().user_id, id)))


def _changed(db: Session, id: UUID, payload: Json) -> Json:
    submit(db, Write("notes", "update", payload, target_id=id))
    return _shown(db, id)


def _are_the_same(expected: object, items: list[Json]) -> bool:
    """Compare words and ticks alone, since a program may keep no more of an item than those."""
    if not isinstance(expected, list) or not all(isinstance(item, dict) for item in expected):
        return False
    return [(item.get("text"), item.get("done")) for item in expected] == [(i["text"], i["done"]) for i in items]
