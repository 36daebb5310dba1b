"""A user's characters."""

from marshmallow import Schema, fields, validate
from sqlalchemy import delete, select

from novaberg_app.api.context import api_blueprint, caller, pair_of, transaction
from novaberg_app.api.paging import page
from novaberg_app.api.schemas.common import PageQuery, Text, flag, page_schema
from novaberg_app.api.stale import Expecting, refuse_if_stale
from novaberg_app.domain.text import storable
from novaberg_app.errors import Conflict
from novaberg_app.memory.scrubbing import scrub_answers, scrub_quotes
from novaberg_app.store.characters import MAX_PERSONA_CHARACTERS, NOVA, add_character
from novaberg_app.store.database import lock_user
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.facts import FactRow, FactSourceRow
from novaberg_app.store.models.people import CharacterRow
from novaberg_app.store.models.turns import TurnRow

blueprint = api_blueprint("characters", "Each character has a persona, feelings and memories of its own")

_SLUG = validate.Regexp(r"^[a-z0-9][a-z0-9_-]{0,63}\Z", error="Use up to 64 lower-case letters, digits, - and _.")


class CharacterChangeSchema(Expecting):
    name = Text(100)
    persona = Text(MAX_PERSONA_CHARACTERS, blank=True)
    greeting = Text(MAX_PERSONA_CHARACTERS, blank=True)
    shares_data = flag(metadata={"description": "Whether it reaches your notes, events and facts."})


class CharacterSchema(Schema):
    slug = fields.String(data_key="id", validate=_SLUG, metadata={"pattern": "^[a-z0-9][a-z0-9_-]{0,63}$"})
    name = Text(100, required=True)
    persona = Text(MAX_PERSONA_CHARACTERS, blank=True, load_default="")
    greeting = Text(MAX_PERSONA_CHARACTERS, blank=True, metadata={"description": "Shown in the empty chat."})
    shares_data = flag(load_default=False)


@blueprint.get("/characters")
@blueprint.arguments(PageQuery, location="query")
@blueprint.response(200, page_schema(CharacterSchema))
def list_characters(args: Json) -> Json:
    """Characters, oldest first"""
    query = select(CharacterRow).where(CharacterRow.user_id == caller().user_id)
    with transaction() as db:
        rows, cursor = page(db, query, args, CharacterRow.created_at, CharacterRow.id, newest_first=False)
    return {"items": rows, "next": cursor}


@blueprint.post("/characters")
@blueprint.arguments(CharacterSchema)
@blueprint.response(201, CharacterSchema)
def create_character(given: Json) -> CharacterRow:
    """Create a character; without an `id`, one is made from the name"""
    with transaction() as db:
        return add_character(db, caller().user_id, **given)


@blueprint.get("/characters/<id>")
@blueprint.response(200, CharacterSchema)
def show_character(id: str) -> CharacterRow:
    """One character"""
    with transaction() as db:
        return db.get_one(CharacterRow, pair_of(db, storable(id)).id)


@blueprint.patch("/characters/<id>")
@blueprint.arguments(CharacterChangeSchema)
@blueprint.response(200, CharacterSchema)
def change_character(changes: Json, id: str) -> CharacterRow:
    """Change a character"""
    with transaction() as db:
        lock_user(db, caller().user_id)
        row = db.get_one(CharacterRow, pair_of(db, storable(id)).id)
        refuse_if_stale(db, changes, CharacterSchema, lambda: row)
        for name, value in changes.items():
            setattr(row, name, value)
        return row


@blueprint.delete("/characters/<id>")
@blueprint.response(204)
def delete_character(id: str) -> None:
    """Delete a character with its turns, memories and goals; your notes, events and shared facts stay"""
    if id == NOVA:
        raise Conflict("Nova cannot be deleted, since she is the default. You can rename her and change her persona.")
    with transaction() as db:
        lock_user(db, caller().user_id)
        pair = pair_of(db, storable(id))
        heard = FactSourceRow.turn_id.in_(select(TurnRow.id).where(TurnRow.character_id == pair.id))
        scrub_quotes(db, heard, FactRow.character_id.is_(None))
        scrub_answers(db, pair.user_id, [id for id in db.scalars(select(FactSourceRow.turn_id).where(heard)) if id])
        db.execute(delete(CharacterRow).where(CharacterRow.id == pair.id))
