"""Finds the people, pets and places that a text means, and keeps their rows in step with their facts."""

from collections.abc import Collection, Sequence
from datetime import datetime
from uuid import UUID, uuid4, uuid5

from sqlalchemy import ColumnElement, and_, delete, exists, func, select
from sqlalchemy.orm import Session

from novaberg_app import packs
from novaberg_app.domain.turn import Pair
from novaberg_app.facts import kinds
from novaberg_app.facts.known import known_to
from novaberg_app.recall.terms import content_words, fold, words_of
from novaberg_app.store.forgotten import forgotten_among
from novaberg_app.store.models.facts import USER, FactRow, FactSourceRow, MentionRow, PersonRow

TITLES = frozenset(packs.words("people.titles").split("|"))
_MOST_NAMED = 8
_CHARACTERS_READ = 2000


class Circle:
    """The people of one user that one character, or all who share data, know."""

    def __init__(self, db: Session, user_id: UUID, owner: UUID | None) -> None:
        self._db, self._user_id, self._owner = db, user_id, owner
        self._theirs = and_(PersonRow.user_id == user_id, PersonRow.character_id == owner)

    def find(self, name: str, relation: str | None = None) -> PersonRow | None:
        """Return who is meant by a name, a relation, or both. Of namesakes it is the one who was last spoken of."""
        if not name:
            holders = _holders(self._db, self._theirs, relation or "")
            return holders[0] if len(holders) == 1 else None
        called = [each for each in _called(self._db, self._theirs, keys_of(name)) if _answers_to(each, name)]
        if relation is None:
            return next(iter(called), None)
        fitting = [each for each in called if each.relation in kinds.group_of(relation)]
        unplaced = [each for each in called if each.relation is None or each.of != USER]
        nameless = [each for each in _holders(self._db, self._theirs, relation) if not each.is_named]
        return next(iter([*fitting, *unplaced, *nameless]), None)

    def meet(self, name: str, relation: str | None, at: datetime) -> PersonRow | None:
        """Return who is meant, as a new row if nobody fits. None if a relation alone could mean several."""
        person = self.find(name, relation)
        if person and name and not person.is_named:
            person.name, person.keys = name, keys_of(name)
        if person or not (name or (relation and not _holders(self._db, self._theirs, relation))):
            return person
        return self._add(PersonRow(name=name or relation, relation=relation, keys=keys_of(name)), at)

    def place(self, name: str, at: datetime) -> PersonRow:
        same = (PersonRow.kind == "place", func.lower(PersonRow.name) == name.lower())
        known = self._db.scalar(select(PersonRow).where(self._theirs, *same).limit(1))
        return known or self._add(PersonRow(name=name, kind="place"), at)

    def _add(self, person: PersonRow, at: datetime) -> PersonRow:
        # The first of a name keeps the id that /people has always given for that name.
        id = uuid5(self._user_id, fold(person.name))
        person.id = uuid4() if self._db.get(PersonRow, id) or forgotten_among(self._db, [id]) else id
        person.user_id, person.character_id, person.first_at = self._user_id, self._owner, at
        self._db.add(person)
        self._db.flush()
        return person


def people_in(db: Session, pair: Pair, text: str) -> list[PersonRow]:
    """Return the people and pets whom a text names, by name or by relation. A relation tells namesakes apart."""
    theirs, words = known_to(pair, PersonRow), kinds.relation_words_in(" ".join(words_of(text[:_CHARACTERS_READ])))
    named = _called(
        db, theirs, [form for word in content_words(text[:_CHARACTERS_READ]) for form in (word, word.removesuffix("s"))]
    )
    said = [word for word in words if word not in TITLES or not named]
    relations = dict.fromkeys(filter(None, map(kinds.relation_named, said)))
    by_relation = [_holders(db, theirs, relation) for relation in relations]
    placed = [each for holders in by_relation for each in holders if each in named]
    named = [each for each in named if each in placed or all(each.name != other.name for other in placed)]
    # "My friend Tom" does not mean all friends.
    unnamed = [each for holders in by_relation if not set(holders) & set(named) for each in holders]
    return list(dict.fromkeys([*named, *unnamed]))[:_MOST_NAMED]


def names_of(person: PersonRow) -> list[str]:
    """Return the words by which a text may call them."""
    by_relation = person.of == USER and person.relation not in (None, "friend", "colleague")
    return [*person.keys, *(kinds.words_for(person.relation or "") if by_relation else ())]


def keys_of(name: str) -> list[str]:
    return [word for word in words_of(name) if word not in TITLES] or words_of(name)


def facts_about(people: Collection[UUID]) -> ColumnElement[bool]:
    return FactRow.id.in_(select(MentionRow.fact_id).where(MentionRow.person_id.in_(people)))


def mention(db: Session, person: PersonRow, *, fact_id: UUID | None = None, turn_id: UUID | None = None) -> None:
    same = (MentionRow.person_id == person.id, MentionRow.fact_id == fact_id, MentionRow.turn_id == turn_id)
    if not db.scalar(select(exists().where(*same))):
        db.add(MentionRow(user_id=person.user_id, person_id=person.id, fact_id=fact_id, turn_id=turn_id))
        db.flush()


def people_of(db: Session, *which: ColumnElement[bool]) -> set[UUID]:
    """Return those whom some facts name."""
    return set(db.scalars(select(MentionRow.person_id).join(FactRow, FactRow.id == MentionRow.fact_id).where(*which)))


def settle(db: Session, people: Collection[UUID]) -> None:
    """Work out anew what their facts say of them. Somebody who has no fact left is deleted."""
    db.flush()
    for person in db.scalars(select(PersonRow).where(PersonRow.id.in_(people))).all():
        facts = db.scalars(select(FactRow).where(facts_about([person.id])).order_by(FactRow.valid_from)).all()
        if not facts:
            db.execute(delete(PersonRow).where(PersonRow.id == person.id))
        elif person.kind == "place":
            person.relation = next((kinds.PLACES[f.kind] for f in reversed(facts) if f.kind in kinds.PLACES), None)
        else:
            _describe(person, [fact for fact in facts if fact.person_id == person.id and fact.valid_to is None])
    db.flush()


def _describe(person: PersonRow, facts: Sequence[FactRow]) -> None:
    # How they stand to the user counts before how they stand to somebody else, and "daughter" before "child".
    relations = [fact for fact in facts if fact.kind == kinds.RELATION]
    relations.sort(key=lambda fact: (fact.subject == USER, fact.attribute not in ("child", "pet", "sibling")))
    if relations:
        person.relation, person.of = relations[-1].attribute, relations[-1].subject
    elif person.is_named:
        person.relation, person.of = None, USER
    person.kind = "pet" if person.relation in kinds.PETS else "person"
    others = [fact.value for fact in facts if fact.kind == kinds.OTHER_NAME and fact.value != person.name]
    person.other_names = list(dict.fromkeys(others))
    names = [name for name in (person.name, *others, *person.former_names) if not kinds.is_a_relation(name)]
    person.keys = list(dict.fromkeys(key for name in names for key in keys_of(name))) if person.is_named else []


def _called(db: Session, theirs: ColumnElement[bool], keys: Sequence[str]) -> Sequence[PersonRow]:
    stated = select(func.max(FactSourceRow.seq)).join(MentionRow, MentionRow.fact_id == FactSourceRow.fact_id)
    latest = stated.where(MentionRow.person_id == PersonRow.id).scalar_subquery()
    query = select(PersonRow).where(theirs, PersonRow.keys.overlap(list(keys))).order_by(latest.desc().nulls_last())
    return db.scalars(query.limit(4 * _MOST_NAMED)).all() if keys else []


def _answers_to(person: PersonRow, name: str) -> bool:
    """Return whether one name is part of the other: "Ida Berg" is Ida, and is not Ida Falk."""
    asked = set(keys_of(name))
    own = (set(keys_of(each)) for each in (person.name, *person.other_names, *person.former_names))
    return any(asked <= each or each <= asked for each in own)


def _holders(db: Session, theirs: ColumnElement[bool], relation: str) -> Sequence[PersonRow]:
    related = and_(PersonRow.of == USER, PersonRow.relation.in_(kinds.group_of(relation)))
    return db.scalars(select(PersonRow).where(theirs, related).order_by(PersonRow.first_at).limit(_MOST_NAMED)).all()
