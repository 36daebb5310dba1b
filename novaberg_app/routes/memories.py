"""Recall, and the memories of the KZG and the LZG."""

from collections.abc import Sequence
from uuid import UUID

from marshmallow import Schema, fields, validate
from sqlalchemy import select
from sqlalchemy.orm import Session

from novaberg_app import clock
from novaberg_app.api.context import api_blueprint, owned, pair_of, services, submit, transaction
from novaberg_app.api.paging import page, page_of
from novaberg_app.api.schemas.answer import HitSchema
from novaberg_app.api.schemas.common import Moment, PairPageQuery, Text, character_field, choice, page_schema
from novaberg_app.api.stale import Expecting, refuse_if_stale
from novaberg_app.documents.search import documents_of, find_passages
from novaberg_app.domain.reading import Emotion
from novaberg_app.domain.turn import MAX_MESSAGE_CHARACTERS, Role
from novaberg_app.domain.write import Write
from novaberg_app.memory.corrections import after_editing_memory
from novaberg_app.memory.forgetting import forget_write
from novaberg_app.memory.short_term import sources_of
from novaberg_app.recall import weights
from novaberg_app.recall.passages import ANSWERS_FROM
from novaberg_app.recall.search import recall
from novaberg_app.recall.traits import KINDS
from novaberg_app.store.characters import pair_by_id
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.memory import Layer, MemoryRow
from novaberg_app.times.days_beside import day_in

blueprint = api_blueprint("memories", "Recall, and short-term (KZG) and long-term (LZG) memories")

_MOST_HITS = 1000
_LONGEST_MEMORY = 8000


class RecallQuery(PairPageQuery):
    q = Text(MAX_MESSAGE_CHARACTERS, required=True)
    limit = fields.Integer(load_default=10, validate=validate.Range(1, _MOST_HITS))
    kind = fields.List(
        choice((*KINDS, "document")), load_default=list, metadata={"description": "May be given several times."}
    )
    at = Moment(metadata={"description": 'The time that "yesterday" counts from; now by default.'})
    fitting = fields.Boolean(load_default=False, metadata={"description": "Leaves out what is not about `q` at all."})


class RecalledSchema(HitSchema):
    role = choice(Role, required=True, allow_none=True)
    speaker = fields.String(required=True, allow_none=True)


class MemoryQuery(PairPageQuery):
    layer = choice(Layer, metadata={"description": "Without it, a promoted memory is listed once, as LZG."})
    speaker = choice(Role)
    inactive = fields.Boolean(load_default=False, metadata={"description": "Adds those that have faded."})


class MemoryChangeSchema(Expecting):
    text = Text(_LONGEST_MEMORY)
    weight = fields.Float(validate=validate.Range(0, 1))


class NewMemorySchema(MemoryChangeSchema):
    class Meta:
        exclude = ("expected",)

    text = Text(_LONGEST_MEMORY, required=True)
    layer = choice(Layer, load_default="lzg")
    speaker = choice(Role, load_default="user")
    character = character_field()


class MemorySchema(Schema):
    id = fields.UUID(required=True)
    character = fields.String(required=True)
    layer = choice(Layer, required=True)
    speaker = choice(Role, required=True)
    text = fields.String(required=True)
    weight = fields.Float(required=True, metadata={"description": "As it is now, after fading."})
    active = fields.Boolean(required=True)
    emotion = choice(Emotion, required=True, allow_none=True)
    at = Moment(required=True)
    day = fields.String(required=True, allow_none=True, metadata={"description": 'The date that its "tomorrow" meant.'})
    expires_at = Moment(required=True, allow_none=True)
    turn_ids = fields.List(fields.UUID(), required=True)


@blueprint.get("/recall")
@blueprint.arguments(RecallQuery(), location="query")
@blueprint.response(200, page_schema(RecalledSchema))
def search(args: Json) -> Json:
    """Search turns, memories, facts, notes and documents; best first

    Without `kind`, passages of documents are listed only if they answer `q`, and then first.
    """
    wanted = _MOST_HITS if "cursor" in args else min(args["limit"] + 1, _MOST_HITS)
    with transaction() as db:
        pair = pair_of(db, args["character"])
        at = args.get("at") or clock.now()
        kinds = [kind for kind in args["kind"] if kind in KINDS]
        hits = (
            []
            if args["kind"] and not kinds
            else recall(db, services().index, pair, args["q"], at, wanted, kinds, fitting=args["fitting"])
        )
        if pair.shares_data and (not args["kind"] or "document" in args["kind"]):
            passages = find_passages(db, services(), documents_of(db, pair.user_id), args["q"])
            is_all = args["kind"] == ["document"] and not args["fitting"]
            hits = [*(hit for hit in passages if is_all or hit.score >= ANSWERS_FROM), *hits]
    items, cursor = page_of(hits, args)
    return {"items": items, "next": cursor}


@blueprint.get("/memories")
@blueprint.arguments(MemoryQuery, location="query")
@blueprint.response(200, page_schema(MemorySchema))
def list_memories(args: Json) -> Json:
    """Memories, newest first"""
    with transaction() as db:
        query = select(MemoryRow).where(MemoryRow.character_id == pair_of(db, args["character"]).id)
        query = query.where(MemoryRow.layer == args["layer"] if "layer" in args else MemoryRow.promoted_to.is_(None))
        if "speaker" in args:
            query = query.where(MemoryRow.speaker == args["speaker"])
        if not args["inactive"]:
            query = query.where(weights.active_at(clock.now()))
        rows, cursor = page(db, query, args, MemoryRow.created_at, MemoryRow.id)
        return {"items": _shown(db, rows), "next": cursor}


@blueprint.post("/memories")
@blueprint.arguments(NewMemorySchema)
@blueprint.response(201, MemorySchema)
def create_memory(given: Json) -> Json:
    """Write a memory by hand; one with the same words is reinforced instead"""
    with transaction() as db:
        pair = pair_of(db, given.pop("character"))
        written = submit(db, Write("memories", "create", given), pair.id)
        return _shown(db, [db.get_one(MemoryRow, written.target_id)])[0]


@blueprint.get("/memories/<uuid:id>")
@blueprint.response(200, MemorySchema)
def show_memory(id: UUID) -> Json:
    """One memory"""
    with transaction() as db:
        return _shown(db, [owned(db, MemoryRow, id, "memory")])[0]


@blueprint.patch("/memories/<uuid:id>")
@blueprint.arguments(MemoryChangeSchema)
@blueprint.response(200, MemorySchema)
def correct_memory(changes: Json, id: UUID) -> Json:
    """Correct a memory, in both layers"""
    with transaction() as db:
        refuse_if_stale(db, changes, MemorySchema, lambda: _shown(db, [owned(db, MemoryRow, id, "memory")])[0])
        memory = owned(db, MemoryRow, id, "memory")
        following = after_editing_memory(db, services().verifier, memory, changes.get("text", memory.text))
        for write in (Write("memories", "update", changes, target_id=id), *following):
            submit(db, write, memory.character_id)
        return _shown(db, [db.get_one(MemoryRow, id)])[0]


@blueprint.delete("/memories/<uuid:id>")
@blueprint.response(204)
def forget_memory(id: UUID) -> None:
    """Forget a memory and the facts in it; its turns stay in the history, hidden from recall"""
    with transaction() as db:
        owned(db, MemoryRow, id, "memory")
        submit(db, forget_write({"memories": [id]}))


def _shown(db: Session, rows: Sequence[MemoryRow]) -> list[Json]:
    """The rows belong to one character."""
    now, slug = clock.now(), pair_by_id(db, rows[0].character_id).slug if rows else None
    shown: dict[UUID, Json] = {
        row.id: {name: getattr(row, name, None) for name in MemorySchema._declared_fields}
        | {"character": slug, "turn_ids": [], "active": weights.is_active(row, now)}
        | {"weight": round(weights.weight_of(row, now), 4), "day": day_in(row.text)}
        for row in rows
    }
    for source in sources_of(db, list(shown)):
        shown[source.memory_id]["turn_ids"].append(source.turn_id)
    return list(shown.values())
