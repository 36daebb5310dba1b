"""The MCP tool for notes and lists."""

from marshmallow import Schema, fields, validate
from sqlalchemy import select

from novaberg_app.agents.notes.store import MAX_ITEMS, spelling_in
from novaberg_app.api.context import caller, submit, transaction
from novaberg_app.api.routes.notes import NoteSchema
from novaberg_app.api.schemas.common import Text
from novaberg_app.clients.mcp_tools import MOST_LISTED, Tool
from novaberg_app.domain.event import MAX_TITLE_CHARACTERS
from novaberg_app.domain.turn import MAX_MESSAGE_CHARACTERS
from novaberg_app.domain.write import Write
from novaberg_app.errors import InvalidInput
from novaberg_app.language.names import same_name
from novaberg_app.store.database import lock_user
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.notes import NoteRow


class _NotesArguments(Schema):
    title = Text(MAX_TITLE_CHARACTERS)
    text = Text(MAX_MESSAGE_CHARACTERS, metadata={"description": "Text to add."})
    items = fields.List(Text(2000), validate=validate.Length(max=MAX_ITEMS), metadata={"description": "Items to add."})


def notes(given: Json) -> Json:
    """List the user's notes and lists, or the one with `title`. With `text` or `items`, add to it or create it."""
    with transaction() as db:
        lock_user(db, caller().user_id)
        mine = db.scalars(
            select(NoteRow).where(NoteRow.user_id == caller().user_id).order_by(NoteRow.updated_at.desc())
        )
        found = [note for note in mine if "title" not in given or same_name(note.title, given["title"])]
        if "text" in given or "items" in given:
            found = [db.get_one(NoteRow, submit(db, _addition(given, next(iter(found), None))).target_id)]
        return {"items": NoteSchema(many=True).dump(found[:MOST_LISTED])}


def _addition(given: Json, note: NoteRow | None) -> Write:
    if "title" not in given:
        raise InvalidInput("title: Name the note to add to.")
    items = list(note.items) if note else []
    for text in given.get("items", ()):
        items = [item for item in items if item["text"] != spelling_in(items, text)] + [{"text": text, "done": False}]
    text = "\n".join(part for part in (note.text if note else "", given.get("text", "")) if part)
    if note:
        return Write("notes", "update", {"text": text, "items": items}, target_id=note.id)
    return Write("notes", "create", {"title": given["title"], "text": text, "items": items})


NOTES = Tool(notes, _NotesArguments, only_reads=False)
