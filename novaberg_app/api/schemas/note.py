"""Notes, their items and their members, as the API shows them."""

from collections.abc import Sequence
from typing import Any

from marshmallow import Schema, fields, pre_load, validate
from sqlalchemy.orm import Session

from novaberg_app.agents.notes.choices import chosen_ids
from novaberg_app.agents.notes.items import MAX_ITEM_CHARACTERS, MAX_ITEMS
from novaberg_app.api.context import caller
from novaberg_app.api.schemas.common import Moment, Text, flag
from novaberg_app.api.stale import Expecting
from novaberg_app.domain.event import MAX_TITLE_CHARACTERS
from novaberg_app.domain.turn import MAX_MESSAGE_CHARACTERS
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.notes import NoteRow
from novaberg_app.store.note_members import members_of


class MemberSchema(Schema):
    id = fields.UUID(required=True, metadata={"description": "Holds for this note only."})
    name = fields.String(required=True)
    owner = fields.Boolean(required=True, metadata={"description": "The owner can remove members."})
    you = fields.Boolean(required=True)


class NewItemSchema(Schema):
    text = Text(MAX_ITEM_CHARACTERS, required=True)
    done = flag(load_default=False)


class ItemChangeSchema(Schema):
    text = Text(MAX_ITEM_CHARACTERS)
    done = flag()


class ItemSchema(NewItemSchema):
    id = fields.UUID(metadata={"description": "Send it back to keep the item. The server gives new ones."})
    added_by = fields.Nested(
        MemberSchema,
        dump_only=True,
        allow_none=True,
        metadata={"description": "Who added the item, or last reworded it; null if they are no longer a member."},
    )

    @pre_load
    def _without_author(self, given: Any, **_: object) -> Any:
        """Programs send items back as they have read them."""
        return {name: given[name] for name in given if name != "added_by"} if isinstance(given, dict) else given


class NoteChangeSchema(Expecting):
    title = Text(MAX_TITLE_CHARACTERS)
    text = Text(MAX_MESSAGE_CHARACTERS, blank=True)
    items = fields.List(fields.Nested(ItemSchema), validate=validate.Length(max=MAX_ITEMS))
    preferred = flag(metadata={"description": "Whether you mean this note in chat, of several with its title."})


class NoteSchema(NoteChangeSchema):
    class Meta:
        exclude = ("expected",)

    id = fields.UUID(dump_only=True)
    title = Text(MAX_TITLE_CHARACTERS, required=True)
    members = fields.List(fields.Nested(MemberSchema), dump_only=True, metadata={"description": "You are one."})
    created_at = Moment(dump_only=True)
    updated_at = Moment(dump_only=True)


def shown_notes(db: Session, notes: Sequence[NoteRow]) -> list[Json]:
    user_id = caller().user_id
    members, chosen = members_of(db, notes), chosen_ids(db, user_id)
    shown = []
    for note in notes:
        known = {
            each.id: {"id": each.id, "name": each.name, "owner": each.owner, "you": each.user_id == user_id}
            for each in members[note.id]
        }
        stored = {name: getattr(note, name) for name in ("id", "title", "text", "created_at", "updated_at")}
        items = [item | {"added_by": known.get(item["added_by"])} for item in note.items]
        shown.append(stored | {"items": items, "members": list(known.values()), "preferred": note.id in chosen})
    return shown


def shown_note(db: Session, note: NoteRow) -> Json:
    return shown_notes(db, [note])[0]
