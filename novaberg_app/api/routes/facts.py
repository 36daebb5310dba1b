"""Facts, with their evidence and their history."""

from collections.abc import Sequence
from uuid import UUID

from marshmallow import Schema, fields
from sqlalchemy import select
from sqlalchemy.orm import Session

from novaberg_app import clock
from novaberg_app.api.context import api_blueprint, owned, pair_of, submit, transaction
from novaberg_app.api.paging import page
from novaberg_app.api.schemas.common import Moment, PairPageQuery, Text, character_field, flag, page_schema
from novaberg_app.api.stale import Expecting, refuse_if_stale
from novaberg_app.domain.write import Write
from novaberg_app.memory.facts.known import is_pinned, known_to, load_known
from novaberg_app.memory.forgetting import forget_write
from novaberg_app.store.database import lock_user
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.memory import FactRow, FactSourceRow
from novaberg_app.store.models.people import CharacterRow, UserRow

blueprint = api_blueprint("facts", "What is known about you, and the words it rests on")


class FactQuery(PairPageQuery):
    history = fields.Boolean(load_default=False, metadata={"description": "Adds superseded facts."})


class FactChangeSchema(Expecting):
    subject = Text(200)
    attribute = Text(200)
    value = Text(2000)
    pinned = flag(allow_none=True, metadata={"description": "Null leaves it to the fact's kind."})


class NewFactSchema(Schema):
    subject = Text(200, load_default="user")
    attribute = Text(200, required=True)
    value = Text(2000, required=True)
    quote = Text(2000, metadata={"description": "The value by default."})
    valid_from = Moment()
    pinned = flag()
    character = character_field()


class FactSchema(Schema):
    id = fields.UUID(required=True)
    character = fields.String(required=True, allow_none=True, metadata={"description": "Null if characters share it."})
    subject = fields.String(required=True, metadata={"description": "`user` for yourself."})
    attribute = fields.String(required=True)
    value = fields.String(required=True)
    quote = fields.String(required=True)
    corrected = fields.Boolean(required=True)
    pinned = fields.Boolean(required=True, metadata={"description": "It stands in every prompt."})
    valid_from = Moment(required=True)
    valid_to = Moment(required=True, allow_none=True)
    learned_at = Moment(required=True)
    turn_ids = fields.List(fields.UUID(), required=True)


@blueprint.get("/facts")
@blueprint.arguments(FactQuery, location="query")
@blueprint.response(200, page_schema(FactSchema))
def list_facts(args: Json) -> Json:
    """The facts that a character knows, newest first"""
    with transaction() as db:
        pair = pair_of(db, args["character"])
        query, overtaken = select(FactRow).where(known_to(pair)), load_known(db, pair).overtaken
        if not args["history"]:
            query = query.where(FactRow.valid_to.is_(None), FactRow.id.not_in(overtaken))
        rows, cursor = page(db, query, args, FactRow.valid_from, FactRow.id)
        ended = {id: {"valid_to": at, "pinned": False} for id, at in overtaken.items()}
        return {"items": [fact | ended.get(fact["id"], {}) for fact in shown_facts(db, rows)], "next": cursor}


@blueprint.post("/facts")
@blueprint.arguments(NewFactSchema)
@blueprint.response(201, FactSchema)
def create_fact(given: Json) -> Json:
    """State a fact; it supersedes an older one where the attribute holds one value"""
    with transaction() as db:
        pair = pair_of(db, given.pop("character"))
        lock_user(db, pair.user_id)
        said = {"at": given.pop("valid_from", clock.now()), "seq": db.get_one(UserRow, pair.user_id).last_seq}
        written = submit(db, Write("facts", "create", {"quote": given["value"]} | given | said), pair.id)
        return shown_facts(db, [db.get_one(FactRow, written.target_id)])[0]


@blueprint.get("/facts/<uuid:id>")
@blueprint.response(200, FactSchema)
def show_fact(id: UUID) -> Json:
    """One fact"""
    with transaction() as db:
        return shown_facts(db, [owned(db, FactRow, id, "fact")])[0]


@blueprint.patch("/facts/<uuid:id>")
@blueprint.arguments(FactChangeSchema)
@blueprint.response(200, FactSchema)
def correct_fact(changes: Json, id: UUID) -> Json:
    """Correct a fact that was wrong; if it then equals another, the two become one"""
    with transaction() as db:
        refuse_if_stale(db, changes, FactSchema, lambda: shown_facts(db, [owned(db, FactRow, id, "fact")])[0])
        written = submit(db, Write("facts", "update", changes, target_id=id))
        return shown_facts(db, [db.get_one(FactRow, written.target_id)])[0]


@blueprint.delete("/facts/<uuid:id>")
@blueprint.response(204)
def forget_fact(id: UUID) -> None:
    """Forget a fact and the memories that tell it; its turns stay in the history, hidden from recall"""
    with transaction() as db:
        owned(db, FactRow, id, "fact")
        submit(db, forget_write({"facts": [id]}))


def shown_facts(db: Session, rows: Sequence[FactRow]) -> list[Json]:
    owners = CharacterRow.id.in_({row.character_id for row in rows if row.character_id})
    slugs: dict[UUID | None, str] = dict(db.execute(select(CharacterRow.id, CharacterRow.slug).where(owners)).all())
    shown: dict[UUID, Json] = {
        row.id: {name: getattr(row, name, None) for name in FactSchema._declared_fields}
        | {"character": slugs.get(row.character_id), "turn_ids": [], "pinned": is_pinned(row)}
        for row in rows
    }
    stated = select(FactSourceRow).where(FactSourceRow.fact_id.in_(shown), FactSourceRow.turn_id.is_not(None))
    for source in db.scalars(stated.order_by(FactSourceRow.at, FactSourceRow.seq)):
        if source.turn_id not in shown[source.fact_id]["turn_ids"]:
            shown[source.fact_id]["turn_ids"].append(source.turn_id)
    return list(shown.values())
