"""Gives a fact its place: its sentence, its people and its slot."""

from collections.abc import Sequence
from uuid import uuid4

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from novaberg_app.facts import kinds
from novaberg_app.facts.people import Circle, mention
from novaberg_app.facts.wording import sentence_for
from novaberg_app.recall.terms import stems, words_of
from novaberg_app.store.models.facts import USER, FactRow, MentionRow, PersonRow
from novaberg_app.store.models.people import UserRow

_OF_PEOPLE = (*kinds.SINGLE, *kinds.VITAL, kinds.RELATION, kinds.OTHER_NAME, "died")
_LONGEST_NAME_WORDS = 4


def word(db: Session, fact: FactRow) -> None:
    """Give it the sentence and the kind that its subject, attribute and value make."""
    language = db.scalars(select(UserRow.language).where(UserRow.id == fact.user_id)).one()
    fact.kind = kinds.kind_of(fact.attribute)
    is_verbatim = fact.kind == kinds.REMEMBERED
    fact.text = fact.value if is_verbatim else sentence_for(fact.subject, fact.attribute, fact.value, language)


def somebody_in(fact: FactRow) -> tuple[str, str | None]:
    """Return the name and the relation of whom its subject, attribute and value are about. Both may be missing."""
    if fact.kind == kinds.RELATION and fact.value != fact.text:
        return fact.value, fact.attribute if fact.subject == USER else None
    if kinds.is_a_relation(fact.subject):
        return "", kinds.relation_named(fact.subject)
    return (fact.subject if fact.subject != USER and fact.subject[:1].isupper() else ""), None


def link(db: Session, fact: FactRow, person: PersonRow | None, names: Sequence[str] = ()) -> None:
    """Point a stored fact at the person whom it is about, at the others whom it names, and at its place."""
    circle = Circle(db, fact.user_id, fact.character_id)
    db.execute(delete(MentionRow).where(MentionRow.fact_id == fact.id))
    fact.person_id = person.id if person else None
    others = [circle.find(name) for name in names if not (person and set(words_of(name)) & set(person.keys))]
    if fact.kind == kinds.RELATION and fact.subject != USER:
        others.append(circle.find(fact.subject))
    is_a_place = fact.value != fact.text and len(fact.value.split()) <= _LONGEST_NAME_WORDS and fact.value[:1].isupper()
    if fact.subject == USER and fact.kind in kinds.PLACES and is_a_place:
        others.append(circle.place(fact.value, fact.valid_from))
    for each in filter(None, (person, *others)):
        mention(db, each, fact_id=fact.id)


def person_of(db: Session, fact: FactRow) -> PersonRow | None:
    """Return whom its subject, attribute and value are about. Only what is said of people brings in a new one."""
    circle, (name, relation) = Circle(db, fact.user_id, fact.character_id), somebody_in(fact)
    return circle.meet(name, relation, fact.valid_from) if relation or fact.kind in _OF_PEOPLE else circle.find(name)


def slot_for(fact: FactRow, person: PersonRow | None) -> str:
    """Facts of a kind that one has once share a slot. Any other has its own, and is ended only by name."""
    if fact.kind not in kinds.SINGLE or (person is None and fact.subject != USER):
        return uuid4().hex
    return f"{person.id.hex if person else USER}|{stems(fact.kind)[0]}"


def is_called(person: PersonRow, text: str) -> bool:
    return any(key in (word, word.removesuffix("s")) for word in words_of(text) for key in person.keys)
