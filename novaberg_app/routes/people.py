"""The people, pets and places in the user's life."""

from collections.abc import Sequence
from uuid import UUID

from marshmallow import Schema, fields
from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from novaberg_app import clock
from novaberg_app.api.context import api_blueprint, pair_of, submit, transaction
from novaberg_app.api.paging import page
from novaberg_app.api.schemas.common import Moment, PairPageQuery, PairQuery, Text, character_field, choice, page_schema
from novaberg_app.api.schemas.turn import TurnSchema, shown_turns
from novaberg_app.domain.turn import Pair
from novaberg_app.domain.write import Write
from novaberg_app.errors import InvalidInput, NotFound
from novaberg_app.facts import kinds
from novaberg_app.facts.known import current, known_to
from novaberg_app.facts.people import facts_about
from novaberg_app.facts.wording import places_of
from novaberg_app.memory.amendments import amendment_write
from novaberg_app.memory.forgetting import forget_write
from novaberg_app.memory.mentions import turns_about
from novaberg_app.recall.terms import words_of
from novaberg_app.routes.facts import FactSchema, corrected, shown_facts
from novaberg_app.store.database import lock_user
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.facts import USER, FactRow, MentionRow, PersonKind, PersonRow
from novaberg_app.store.models.people import UserRow
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.store.turns import as_corrected

_LATEST_MENTIONS, _LONGEST_MENTION = 5, 400

blueprint = api_blueprint("people", "The people, pets and places in your life")


class PersonChangeSchema(Schema):
    name = Text(200)
    relation = Text(200, metadata={"description": "Such as `sister`, `friend` or `dog`, in English or German."})


class NewPersonSchema(Schema):
    character = character_field()
    name = Text(200, required=True)
    relation = Text(200, required=True)


class MergeSchema(Schema):
    into = fields.UUID(required=True, metadata={"description": "The one whose name stays."})


class MentionSchema(Schema):
    turn_id = fields.UUID(required=True)
    at = Moment(required=True)
    text = fields.String(required=True)


class PersonSchema(Schema):
    id = fields.UUID(required=True)
    name = fields.String(required=True)
    kind = choice(PersonKind, required=True)
    relation = fields.String(required=True, allow_none=True)
    of = fields.String(required=True, metadata={"description": "Whose relative, friend or pet; `user` for yours."})
    other_names = fields.List(fields.String(), required=True)
    facts = fields.List(fields.Nested(FactSchema), required=True)
    lately = fields.List(fields.Nested(MentionSchema), required=True, metadata={"description": "Newest first."})
    turn_ids = fields.List(fields.UUID(), required=True)


class TracesSchema(Schema):
    facts = fields.List(fields.Nested(FactSchema), required=True, metadata={"description": "Also superseded ones."})
    turns = fields.List(fields.Nested(TurnSchema), required=True)


@blueprint.get("/people")
@blueprint.arguments(PairPageQuery, location="query")
@blueprint.response(200, page_schema(PersonSchema))
def list_people(args: Json) -> Json:
    """People, pets and places, in the order in which you first spoke of them"""
    with transaction() as db:
        pair = pair_of(db, args["character"])
        holds = exists().where(
            MentionRow.person_id == PersonRow.id, FactRow.id == MentionRow.fact_id, FactRow.valid_to.is_(None)
        )
        query = select(PersonRow).where(known_to(pair, PersonRow), holds)
        people, cursor = page(db, query, args, PersonRow.first_at, PersonRow.id, newest_first=False)
        return {"items": _shown(db, pair, people), "next": cursor}


@blueprint.post("/people")
@blueprint.arguments(NewPersonSchema)
@blueprint.response(201, PersonSchema)
def create_person(given: Json) -> Json:
    """Say who somebody is"""
    with transaction() as db:
        pair = pair_of(db, given["character"])
        fact = _state(db, pair, USER, _relation(given["relation"]), _name(given["name"]))
        return _shown(db, pair, [db.get_one(PersonRow, fact.person_id)])[0]


@blueprint.get("/people/<uuid:id>")
@blueprint.arguments(PairQuery, location="query")
@blueprint.response(200, PersonSchema)
def show_person(args: Json, id: UUID) -> Json:
    """One person, pet or place"""
    with transaction() as db:
        pair = pair_of(db, args["character"])
        return _shown(db, pair, [_find(db, pair, id)])[0]


@blueprint.patch("/people/<uuid:id>")
@blueprint.arguments(PersonChangeSchema)
@blueprint.arguments(PairQuery, location="query")
@blueprint.response(200, PersonSchema)
def correct_person(changes: Json, args: Json, id: UUID) -> Json:
    """Correct a name or a relation, in every fact that holds it"""
    with transaction() as db:
        pair = pair_of(db, args["character"])
        lock_user(db, pair.user_id)
        person = _find(db, pair, id)
        relation = (
            _relation(changes["relation"]) if "relation" in changes else None if person.is_named else person.relation
        )
        if (name := _name(changes.get("name", person.name))) != person.name:
            _rename(db, person, name)
        theirs = (FactRow.person_id == id, FactRow.kind == kinds.RELATION, FactRow.subject == person.of)
        facts = db.scalars(current(pair).where(*theirs)).all()
        for fact in (each for each in facts if relation and each.attribute != relation):
            corrected(db, fact, {"attribute": relation})
        if relation and not facts and not kinds.is_a_relation(name):
            _state(db, pair, USER, relation, name, person)
        return _shown(db, pair, [person])[0]


@blueprint.post("/people/<uuid:id>/merge")
@blueprint.arguments(MergeSchema)
@blueprint.arguments(PairQuery, location="query")
@blueprint.response(200, PersonSchema)
def merge_people(given: Json, args: Json, id: UUID) -> Json:
    """Say that two are one; forgetting the fact `other name` parts them again"""
    with transaction() as db:
        pair = pair_of(db, args["character"])
        lock_user(db, pair.user_id)
        # A relation such as "mother" is no name to keep.
        kept, other = sorted((_find(db, pair, each) for each in (given["into"], id)), key=lambda p: not p.is_named)
        if kept is other:
            raise InvalidInput("Name another entry than this one.", field="into")
        names = [name for name in (other.name, *other.other_names) if name != kept.name]
        relation = None if other.is_named or kept.relation else other.relation
        submit(db, Write("people", "merge", {"other": other.id}, target_id=kept.id))
        for attribute, value in [
            *((kinds.OTHER_NAME, name) for name in names),
            *([(relation, kept.name)] if relation else []),
        ]:
            _state(db, pair, kept.name if attribute == kinds.OTHER_NAME else USER, attribute, value, kept)
        return _shown(db, pair, [kept])[0]


@blueprint.get("/people/<uuid:id>/traces")
@blueprint.arguments(PairQuery, location="query")
@blueprint.response(200, TracesSchema)
def show_traces(args: Json, id: UUID) -> Json:
    """What forgetting them would take: these facts are deleted, and these turns are hidden from her"""
    with transaction() as db:
        pair = pair_of(db, args["character"])
        person = _find(db, pair, id)
        facts = db.scalars(select(FactRow).where(facts_about([id])).order_by(FactRow.valid_from)).all()
        return {
            "facts": shown_facts(db, facts, pair),
            "turns": shown_turns(db, db.scalars(turns_about(db, person)).all()),
        }


@blueprint.delete("/people/<uuid:id>")
@blueprint.arguments(PairQuery, location="query")
@blueprint.response(204)
def forget_person(args: Json, id: UUID) -> None:
    """Forget every fact and memory about them; the turns about them stay in the history, hidden from recall"""
    with transaction() as db:
        submit(db, forget_write({"people": [_find(db, pair_of(db, args["character"]), id).id]}))


def _find(db: Session, pair: Pair, id: UUID) -> PersonRow:
    if person := db.scalar(select(PersonRow).where(known_to(pair, PersonRow), PersonRow.id == id)):
        return person
    raise NotFound("There is no person with this id.")


def _name(name: str) -> str:
    if not words_of(name):
        raise InvalidInput("This cannot be somebody's name.", field="name")
    return " ".join(name.split())


def _relation(word: str) -> str:
    if relation := kinds.relation_named(word):
        return relation
    raise InvalidInput(
        "Use a word for a relative, an acquaintance or a pet, such as sister, friend or dog.", field="relation"
    )


def _rename(db: Session, person: PersonRow, name: str) -> None:
    for turn in db.scalars(turns_about(db, person)).all() if person.is_named else ():
        if places_of(person.name, turn.content) and not places_of(name, turn.content):
            submit(db, amendment_write(turn.id, person.name, name))
    submit(db, Write("people", "rename", {"name": name}, target_id=person.id))


def _state(
    db: Session, pair: Pair, subject: str, attribute: str, value: str, person: PersonRow | None = None
) -> FactRow:
    lock_user(db, pair.user_id)
    said = {"at": clock.now(), "seq": db.scalar(select(UserRow.last_seq).where(UserRow.id == pair.user_id))}
    fact = {
        "subject": subject,
        "attribute": attribute,
        "value": value,
        "quote": value,
        "person_id": person and person.id,
    }
    return db.get_one(FactRow, submit(db, Write("facts", "create", fact | said), pair.id).target_id)


def _shown(db: Session, pair: Pair, people: Sequence[PersonRow]) -> list[Json]:
    theirs = current(pair).join(MentionRow).where(MentionRow.person_id.in_([each.id for each in people]))
    rows = db.execute(theirs.add_columns(MentionRow.person_id).order_by(FactRow.valid_from, FactRow.learned_at)).all()
    facts = {fact["id"]: fact for fact in shown_facts(db, [fact for fact, _ in rows], pair)}
    shown = []
    for person in people:
        own = [facts[id] for id in dict.fromkeys(fact.id for fact, whose in rows if whose == person.id)]
        said = turns_about(db, person).where(
            TurnRow.character_id == pair.id, TurnRow.role == "user", ~TurnRow.content.endswith("?")
        )
        turns = as_corrected(db, db.scalars(said.limit(_LATEST_MENTIONS)).all())
        lately = [{"turn_id": turn.id, "at": turn.at, "text": turn.content[:_LONGEST_MENTION]} for turn in turns]
        turn_ids = [*(id for fact in own for id in fact["turn_ids"]), *(turn.id for turn in reversed(turns))]
        described = {name: getattr(person, name, None) for name in PersonSchema._declared_fields}
        shown.append(described | {"facts": own, "lately": lately, "turn_ids": list(dict.fromkeys(turn_ids))})
    return shown
