"""Notes and lists."""

from uuid import UUID

from marshmallow import Schema, fields, validate
from sqlalchemy import select

from novaberg_app.agents.notes.store import MAX_ITEMS
from novaberg_app.api.context import api_blueprint, caller, owned, submit, transaction
from novaberg_app.api.paging import page
from novaberg_app.api.schemas.common import Moment, PageQuery, Text, flag, page_schema
from novaberg_app.api.stale import Expecting, refuse_if_stale
from novaberg_app.domain.event import MAX_TITLE_CHARACTERS
from novaberg_app.domain.turn import MAX_MESSAGE_CHARACTERS
from novaberg_app.domain.write import Write
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.notes import NoteRow

blueprint = api_blueprint("notes", "Notes and lists")


class ItemSchema(Schema):
    text = Text(2000, required=True)
    done = flag(load_default=False)


class NoteChangeSchema(Expecting):
    title = Text(MAX_TITLE_CHARACTERS)
    text = Text(MAX_MESSAGE_CHARACTERS, blank=True)
    items = fields.List(fields.Nested(ItemSchema), validate=validate.Length(max=MAX_ITEMS))


class NoteSchema(NoteChangeSchema):
    class Meta:
        exclude = ("expected",)

    id = fields.UUID(dump_only=True)
    title = Text(MAX_TITLE_CHARACTERS, required=True)
    created_at = Moment(dump_only=True)
    updated_at = Moment(dump_only=True)


@blueprint.get("/notes")
@blueprint.arguments(PageQuery, location="query")
@blueprint.response(200, page_schema(NoteSchema))
def list_notes(args: Json) -> Json:
    """Notes, newest first"""
    query = select(NoteRow).where(NoteRow.user_id == caller().user_id)
    with transaction() as db:
        rows, cursor = page(db, query, args, NoteRow.created_at, NoteRow.id)
    return {"items": rows, "next": cursor}


@blueprint.post("/notes")
@blueprint.arguments(NoteSchema)
@blueprint.response(201, NoteSchema)
def create_note(given: Json) -> NoteRow:
    """Create a note, or with `items` a list"""
    with transaction() as db:
        return db.get_one(NoteRow, submit(db, Write("notes", "create", given)).target_id)


@blueprint.get("/notes/<uuid:id>")
@blueprint.response(200, NoteSchema)
def show_note(id: UUID) -> NoteRow:
    """One note"""
    with transaction() as db:
        return owned(db, NoteRow, id, "note")


@blueprint.patch("/notes/<uuid:id>")
@blueprint.arguments(NoteChangeSchema)
@blueprint.response(200, NoteSchema)
def change_note(changes: Json, id: UUID) -> NoteRow:
    """Change a note; `items` replaces the whole list"""
    with transaction() as db:
        refuse_if_stale(db, changes, NoteSchema, lambda: owned(db, NoteRow, id, "note"))
        submit(db, Write("notes", "update", changes, target_id=id))
        return db.get_one(NoteRow, id)


@blueprint.delete("/notes/<uuid:id>")
@blueprint.response(204)
def delete_note(id: UUID) -> None:
    """Delete a note"""
    with transaction() as db:
        submit(db, Write("notes", "delete", target_id=id))
