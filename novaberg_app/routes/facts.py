"""Facts, with their evidence and their history."""

from collections.abc import Sequence
from uuid import UUID

from marshmallow import Schema, fields
from sqlalchemy import select
from sqlalchemy.orm import Session

from novaberg_app import clock
from novaberg_app.answers.pins import require_room, standing_of
from novaberg_app.api.context import api_blueprint, owned, pair_of, services, submit, transaction
from novaberg_app.api.paging import page
from novaberg_app.api.schemas.common import Moment, PairPageQuery, Text, character_field, flag, page_schema
from novaberg_app.api.stale import Expecting, refuse_if_stale
from novaberg_app.domain.turn import Pair
from novaberg_app.domain.write import Write
from novaberg_app.facts.known import IS_PINNED, current, known_to, overtaken, turns_that_stated
from novaberg_app.memory.corrections import Correction, amendments_for
from novaberg_app.memory.forgetting import forget_write
from novaberg_app.store.characters import pair_by_id
from novaberg_app.store.database import lock_user
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.facts import FactRow, FactSourceRow
from novaberg_app.store.models.people import CharacterRow, UserRow

blueprint = api_blueprint("facts", "What is known about you, and the words it rests on")


class FactQuery(PairPageQuery):
    history = fields.Boolean(load_default=False, metadata={"description": "Adds superseded facts."})


class FactChangeSchema(Expecting):
    text = Text(2000, metadata={"description": "The sentence. It and the value follow each other."})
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
    text = fields.String(required=True, metadata={"description": "The fact as a sentence, as you would say it."})
    kind = fields.String(required=True, metadata={"description": "Such as `allergy`, `relation` or `other`."})
    subject = fields.String(required=True, metadata={"description": "`user` for yourself."})
    attribute = fields.String(required=True)
    value = fields.String(required=True)
    quote = fields.String(required=True)
    corrected = fields.Boolean(required=True)
    pinned = fields.Boolean(required=True, metadata={"description": "It is to stand in every prompt."})
    in_prompt = fields.Boolean(required=True, metadata={"description": "It is pinned, and there is room for it."})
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
        query = select(FactRow).where(known_to(pair)) if args["history"] else current(pair)
        rows, cursor = page(db, query, args, FactRow.valid_from, FactRow.id)
        ended = {id: {"valid_to": at, "pinned": False} for id, at in overtaken(db, pair).items()}
        return {"items": [fact | ended.get(fact["id"], {}) for fact in shown_facts(db, rows, pair)], "next": cursor}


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
        if given.get("pinned"):
            require_room(db, pair, services().settings.llm_context)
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
        old = owned(db, FactRow, id, "fact")
        fact = corrected(db, old, changes)
        if changes.get("pinned"):
            require_room(db, _pair_of_fact(db, fact), services().settings.llm_context)
        return shown_facts(db, [fact])[0]


@blueprint.delete("/facts/<uuid:id>")
@blueprint.response(204)
def forget_fact(id: UUID) -> None:
    """Forget a fact and the memories that tell it; its turns stay in the history, hidden from recall"""
    with transaction() as db:
        owned(db, FactRow, id, "fact")
        submit(db, forget_write({"facts": [id]}))


def corrected(db: Session, fact: FactRow, changes: Json) -> FactRow:
    """Change a fact, and with it the model's view of the turns and memories that tell it."""
    text, value, turn_ids = fact.text, fact.value, turns_that_stated(db, [fact.id])
    fact = db.get_one(FactRow, submit(db, Write("facts", "update", changes, target_id=fact.id)).target_id)
    if fact.text != text:
        correction = Correction(text, fact.text, (value, fact.value) if value != fact.value else None)
        for write in amendments_for(db, services().verifier, correction, turn_ids):
            submit(db, write)
    return fact


def _pair_of_fact(db: Session, fact: FactRow) -> Pair:
    return pair_by_id(db, fact.character_id) if fact.character_id else pair_of(db)


def shown_facts(db: Session, rows: Sequence[FactRow], pair: Pair | None = None) -> list[Json]:
    pinned = set(db.scalars(select(FactRow.id).where(FactRow.id.in_([row.id for row in rows]), IS_PINNED)))
    fitting = (
        standing_of(db, pair or _pair_of_fact(db, rows[0]), services().settings.llm_context).fitting if pinned else ()
    )
    owners = CharacterRow.id.in_({row.character_id for row in rows if row.character_id})
    slugs: dict[UUID | None, str] = dict(db.execute(select(CharacterRow.id, CharacterRow.slug).where(owners)).all())
    shown: dict[UUID, Json] = {
        row.id: {name: getattr(row, name, None) for name in FactSchema._declared_fields}
        | {
            "character": slugs.get(row.character_id),
            "turn_ids": [],
            "pinned": row.id in pinned,
            "in_prompt": row.id in fitting,
        }
        for row in rows
    }
    stated = select(FactSourceRow).where(FactSourceRow.fact_id.in_(shown), FactSourceRow.turn_id.is_not(None))
    for source in db.scalars(stated.order_by(FactSourceRow.at, FactSourceRow.seq)):
        if source.turn_id not in shown[source.fact_id]["turn_ids"]:
            shown[source.fact_id]["turn_ids"].append(source.turn_id)
    return list(shown.values())
