"""Standing orders."""

from uuid import UUID

from marshmallow import Schema, fields
from sqlalchemy.orm import Session

from novaberg_app.agents.directives.store import MAX_DIRECTIVE_CHARACTERS, directives_of
from novaberg_app.api.context import api_blueprint, owned, pair_of, submit, transaction
from novaberg_app.api.paging import page_of
from novaberg_app.api.schemas.common import Moment, PairPageQuery, Text, character_field, page_schema
from novaberg_app.api.stale import Expecting, refuse_if_stale
from novaberg_app.domain.write import Write
from novaberg_app.store.models.actions import DirectiveRow
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.people import CharacterRow

blueprint = api_blueprint("directives", "Standing orders, which a character keeps to until they are withdrawn")


class DirectiveChangeSchema(Expecting):
    text = Text(MAX_DIRECTIVE_CHARACTERS)


class DirectiveSchema(Schema):
    id = fields.UUID(dump_only=True)
    character = character_field()
    text = Text(MAX_DIRECTIVE_CHARACTERS, required=True)
    created_at = Moment(dump_only=True)


def _shown(db: Session, id: UUID | None) -> Json:
    row = db.get_one(DirectiveRow, id)
    slug = db.get_one(CharacterRow, row.character_id).slug
    return {"id": row.id, "character": slug, "text": row.text, "created_at": row.created_at}


@blueprint.get("/directives")
@blueprint.arguments(PairPageQuery, location="query")
@blueprint.response(200, page_schema(DirectiveSchema))
def list_directives(args: Json) -> Json:
    """A character's directives, oldest first"""
    with transaction() as db:
        rows, cursor = page_of(directives_of(db, pair_of(db, args["character"]).id), args)
        return {"items": [_shown(db, row.id) for row in rows], "next": cursor}


@blueprint.post("/directives")
@blueprint.arguments(DirectiveSchema)
@blueprint.response(201, DirectiveSchema)
def create_directive(given: Json) -> Json:
    """Give a directive"""
    with transaction() as db:
        pair = pair_of(db, given["character"])
        write = Write("directives", "create", {"text": given["text"], "character_id": pair.id})
        return _shown(db, submit(db, write, pair.id).target_id)


@blueprint.get("/directives/<uuid:id>")
@blueprint.response(200, DirectiveSchema)
def show_directive(id: UUID) -> Json:
    """One directive"""
    with transaction() as db:
        return _shown(db, owned(db, DirectiveRow, id, "directive").id)


@blueprint.patch("/directives/<uuid:id>")
@blueprint.arguments(DirectiveChangeSchema)
@blueprint.response(200, DirectiveSchema)
def change_directive(changes: Json, id: UUID) -> Json:
    """Reword a directive"""
    with transaction() as db:
        refuse_if_stale(db, changes, DirectiveSchema, lambda: _shown(db, owned(db, DirectiveRow, id, "directive").id))
        return _shown(db, submit(db, Write("directives", "update", changes, target_id=id)).target_id)


@blueprint.delete("/directives/<uuid:id>")
@blueprint.response(204)
def delete_directive(id: UUID) -> None:
    """Withdraw a directive"""
    with transaction() as db:
        submit(db, Write("directives", "delete", target_id=id))
