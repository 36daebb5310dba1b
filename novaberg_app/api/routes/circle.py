"""The people, pets and places in the user's life. They are worked out from facts, so a change here changes those."""

from collections.abc import Sequence
from uuid import UUID, uuid5

from marshmallow import Schema, fields
from sqlalchemy import select
from sqlalchemy.orm import Session

from novaberg_app import clock
from novaberg_app.api.context import api_blueprint, pair_of, submit, transaction
from novaberg_app.api.paging import page_of
from novaberg_app.api.routes.facts import FactSchema, shown_facts
from novaberg_app.api.schemas.common import Moment, PairPageQuery, PairQuery, Text, character_field, choice, page_schema
from novaberg_app.domain.turn import Pair
from novaberg_app.domain.write import Write
from novaberg_app.errors import InvalidInput, NotFound
from novaberg_app.memory.facts.attributes import OTHER_NAME, USER, companion
from novaberg_app.memory.facts.known import load_known
from novaberg_app.memory.forgetting import forget_write
from novaberg_app.memory.mentions import latest_mentions
from novaberg_app.memory.people import Kind, Person
from novaberg_app.recall.terms import fold
from novaberg_app.store.database import lock_user
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.memory import FactRow
from novaberg_app.store.models.people import UserRow

blueprint = api_blueprint("circle", "The people, pets and places in your life")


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
    id = fields.UUID(required=True, metadata={"description": "It follows from the name, and changes with it."})
    name = fields.String(required=True)
    kind = choice(Kind, required=True)
    relation = fields.String(required=True, allow_none=True)
    of = fields.String(required=True, metadata={"description": "Whose relative, friend or pet; `user` for yours."})
    other_names = fields.List(fields.String(), required=True)
    facts = fields.List(fields.Nested(FactSchema), required=True)
    lately = fields.List(fields.Nested(MentionSchema), required=True, metadata={"description": "Newest first."})
    turn_ids = fields.List(fields.UUID(), required=True)


@blueprint.get("/people")
@blueprint.arguments(PairPageQuery, location="query")
@blueprint.response(200, page_schema(PersonSchema))
def list_people(args: Json) -> Json:
    """People, pets and places, in the order in which you first spoke of them"""
    with transaction() as db:
        pair = pair_of(db, args["character"])
        people, cursor = page_of(_people(db, pair), args)
        return {"items": _shown(db, pair, people), "next": cursor}


@blueprint.post("/people")
@blueprint.arguments(NewPersonSchema)
@blueprint.response(201, PersonSchema)
def create_person(given: Json) -> Json:
    """Say who somebody is"""
    with transaction() as db:
        pair = pair_of(db, given["character"])
        _state(db, pair, USER, _relation(given["relation"]), given["name"])
        return _by_name(db, pair, given["name"])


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
        name = changes.get("name", person.name)
        relation = _relation(changes["relation"]) if "relation" in changes else None
        corrections = {fact.id: _corrected(fact, person, name, relation) for fact in person.facts}
        for fact_id, change in corrections.items():
            # Two facts become one where a correction makes them equal.
            is_there = db.get(FactRow, fact_id) is not None
            if change and is_there:
                submit(db, Write("facts", "update", change, target_id=fact_id))
        relation = relation or (None if person.is_named else person.relation)
        if relation and not companion(name) and not any("attribute" in each for each in corrections.values()):
            _state(db, pair, USER, relation, name)
        return _by_name(db, pair, name)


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
        if kept.name == other.name:
            raise InvalidInput("into: Name another entry than this one.")
        _state(db, pair, kept.name, OTHER_NAME, other.name)
        return _by_name(db, pair, kept.name)


@blueprint.delete("/people/<uuid:id>")
@blueprint.arguments(PairQuery, location="query")
@blueprint.response(204)
def forget_person(args: Json, id: UUID) -> None:
    """Forget every fact about them, as DELETE /facts/{id} does"""
    with transaction() as db:
        person = _find(db, pair_of(db, args["character"]), id)
        submit(db, forget_write({"facts": [fact.id for fact in person.facts]}))


def _people(db: Session, pair: Pair) -> list[Person[FactRow]]:
    return load_known(db, pair).circle.people


def _id_of(pair: Pair, person: Person[FactRow]) -> UUID:
    return uuid5(pair.user_id, fold(person.name))


def _find(db: Session, pair: Pair, id: UUID) -> Person[FactRow]:
    for person in _people(db, pair):
        if _id_of(pair, person) == id:
            return person
    raise NotFound("There is no person with this id.")


def _by_name(db: Session, pair: Pair, name: str) -> Json:
    person = load_known(db, pair).circle.find(name)
    if person is None:
        raise InvalidInput("name: This cannot be somebody's name.")
    return _shown(db, pair, [person])[0]


def _relation(word: str) -> str:
    if relation := companion(word.strip()):
        return relation
    raise InvalidInput("relation: Use a word for a relative, an acquaintance or a pet, such as sister, friend or dog.")


def _corrected(fact: FactRow, person: Person[FactRow], name: str, relation: str | None) -> Json:
    change = {part: name for part in ("subject", "value") if getattr(fact, part) == person.name != name}
    if relation and (fact.subject, fact.attribute) == (person.of, person.relation) and fact.value in person.names:
        change["attribute"] = relation
    return change


def _state(db: Session, pair: Pair, subject: str, attribute: str, value: str) -> None:
    lock_user(db, pair.user_id)
    said = {"at": clock.now(), "seq": db.scalar(select(UserRow.last_seq).where(UserRow.id == pair.user_id))}
    fact = {"subject": subject, "attribute": attribute, "value": value, "quote": value}
    submit(db, Write("facts", "create", fact | said), pair.id)


def _shown(db: Session, pair: Pair, people: Sequence[Person[FactRow]]) -> list[Json]:
    circle = load_known(db, pair).circle
    shown = []
    for person in people:
        facts = shown_facts(db, list(dict.fromkeys(person.facts)))
        lately = [
            {"turn_id": turn.id, "at": turn.at, "text": turn.content}
            for turn in latest_mentions(db, pair, circle.words_for(person))
        ]
        turn_ids = [*(id for fact in facts for id in fact["turn_ids"]), *(each["turn_id"] for each in reversed(lately))]
        own = {"id": _id_of(pair, person), "facts": facts, "lately": lately, "turn_ids": list(dict.fromkeys(turn_ids))}
        shown.append(vars(person) | own)
    return shown
