"""Standing orders."""

from collections.abc import Sequence
from uuid import UUID

from marshmallow import Schema, fields
from sqlalchemy.orm import Session

from novaberg_app.agents.directives.store import MAX_DIRECTIVE_CHARACTERS, directives_of
from novaberg_app.answers.pins import require_room, standing_of
from novaberg_app.api.context import api_blueprint, owned, pair_of, services, submit, transaction
from novaberg_app.api.paging import page_of
from novaberg_app.api.schemas.common import Moment, PairPageQuery, Text, character_field, page_schema
from novaberg_app.api.stale import Expecting, refuse_if_stale
from novaberg_app.domain.write import Write
from novaberg_app.store.characters import pair_by_id
from novaberg_app.store.models.actions import DirectiveRow
from novaberg_app.store.models.base import Json

blueprint = api_blueprint("directives", "Standing orders, which a character keeps to until they are withdrawn")


class DirectiveChangeSchema(Expecting):
    text = Text(MAX_DIRECTIVE_CHARACTERS)


class DirectiveSchema(Schema):
    id = fields.UUID(dump_only=True)
    character = character_field()
    text = Text(MAX_DIRECTIVE_CHARACTERS, required=True)
    in_prompt = fields.Boolean(dump_only=True, metadata={"description": "False if there is no room left for it."})
    created_at = Moment(dump_only=True)


def _shown(db: Session, rows: Sequence[DirectiveRow]) -> list[Json]:
    """The rows belong to one character."""
    if not rows:
        return []
    pair = pair_by_id(db, rows[0].character_id)
    fitting = standing_of(db, pair, services().settings.llm_context).fitting
    return [vars(row) | {"character": pair.slug, "in_prompt": row.id in fitting} for row in rows]


def _written(db: Session, write: Write, character_id: UUID | None = None) -> Json:
    row = db.get_one(DirectiveRow, submit(db, write, character_id).target_id)
    require_room(db, pair_by_id(db, row.character_id), services().settings.llm_context)
    return _shown(db, [row])[0]


@blueprint.get("/directives")
@blueprint.arguments(PairPageQuery, location="query")
@blueprint.response(200, page_schema(DirectiveSchema))
def list_directives(args: Json) -> Json:
    """A character's directives, oldest first"""
    with transaction() as db:
        rows, cursor = page_of(directives_of(db, pair_of(db, args["character"]).id), args)
        return {"items": _shown(db, rows), "next": cursor}


@blueprint.post("/directives")
@blueprint.arguments(DirectiveSchema)
@blueprint.response(201, DirectiveSchema)
def create_directive(given: Json) -> Json:
    """Give a directive"""
    with transaction() as db:
        pair = pair_of(db, given["character"])
        write = Write("directives", "create", {"text": given["text"], "character_id": pair.id})
        return _written(db, write, pair.id)


@blueprint.get("/directives/<uuid:id>")
@blueprint.response(200, DirectiveSchema)
def show_directive(id: UUID) -> Json:
    """One directive"""
    with transaction() as db:
        return _shown(db, [owned(db, DirectiveRow, id, "directive")])[0]


@blueprint.patch("/directives/<uuid:id>")
@blueprint.arguments(DirectiveChangeSchema)
@blueprint.response(200, DirectiveSchema)
def change_directive(changes: Json, id: UUID) -> Json:
    """Reword a directive"""
    with transaction() as db:
        refuse_if_stale(db, changes, DirectiveSchema, lambda: _shown(db, [owned(db, DirectiveRow, id, "directive")])[0])
        return _written(db, Write("directives", "update", changes, target_id=id))


@blueprint.delete("/directives/<uuid:id>")
@blueprint.response(204)
def delete_directive(id: UUID) -> None:
    """Withdraw a directive"""
    with transaction() as db:
        submit(db, Write("directives", "delete", target_id=id))
