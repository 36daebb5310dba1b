"""What the user changes by hand: a fact that was wrong, somebody's name, or two entries that are one."""

from uuid import UUID

from sqlalchemy import func, select, true, update
from sqlalchemy.orm import Session

from novaberg_app.errors import InvalidInput, NotFound
from novaberg_app.facts import kinds
from novaberg_app.facts.history import rewrite_history
from novaberg_app.facts.people import Circle, facts_about, keys_of, people_of, settle
from novaberg_app.facts.slots import link, person_of, slot_for, somebody_in, word
from novaberg_app.facts.wording import changed_words, places_of, replaced
from novaberg_app.recall.index import Document, Index
from novaberg_app.store.amendments import as_words
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.facts import FactRow, FactSourceRow, MentionRow, PersonRow
from novaberg_app.store.models.work import PendingWriteRow
from novaberg_app.store.stores import Store

_PARTS = ("subject", "attribute", "value")


def edit_fact(db: Session, index: Index, fact: FactRow, changes: Json) -> UUID:
    """Return the fact's id afterwards. It was wrong, not outdated, so no history is kept; its quote stays."""
    fact.pinned = changes.get("pinned", fact.pinned)
    before, old_text = {name: getattr(fact, name) for name in _PARTS}, fact.text
    _reword(db, fact, changes)
    if fact.text == old_text and all(getattr(fact, name) == value for name, value in before.items()):
        return fact.id
    fact.corrected, slots, people = True, {fact.slot}, people_of(db, FactRow.id == fact.id)
    person = db.get(PersonRow, fact.person_id) if fact.person_id else None
    if person and fact.kind == kinds.RELATION and before["value"] == person.name != fact.value != fact.text:
        rename(db, index, person, fact.value)
    elif fact.subject != before["subject"] or (fact.attribute != before["attribute"] and person is None):
        person = person_of(db, fact)
    if (fact.subject, fact.attribute) != (before["subject"], before["attribute"]):
        fact.slot = slot_for(fact, person)
    others = db.scalars(select(PersonRow.name).where(PersonRow.id.in_(people), PersonRow.kind != "place"))
    link(db, fact, person, [name for name in others if places_of(name, fact.text)])
    index.put(db, Document.of_fact(fact))
    statements = db.scalars(select(FactSourceRow).where(FactSourceRow.fact_id == fact.id)).all()
    if twin := _equal_to(db, fact):
        slots.add(twin.slot)
        for statement in statements:
            statement.fact_id, statement.beside = twin.id, True
    for slot in {*slots, fact.slot}:
        rewrite_history(db, index, fact.user_id, fact.character_id, slot)
    settle(db, people)
    return next(each.fact_id for each in statements if not each.ends)


def _reword(db: Session, fact: FactRow, changes: Json) -> None:
    """Change the sentence and its parts together, whichever of them is given."""
    subject, attribute, value, text = fact.subject, fact.attribute, fact.value, fact.text
    fact.subject = kinds.normal_subject(changes["subject"]) if "subject" in changes else subject
    fact.attribute = kinds.normal_attribute(changes["attribute"]) if "attribute" in changes else attribute
    fact.value = changes.get("value", value)
    if "text" in changes:
        fact.text = changes["text"]
        fact.kind = fact.kind if fact.attribute == attribute else kinds.kind_of(fact.attribute)
        if "value" not in changes and (value == text or not places_of(value, fact.text)):
            moved = (replaced(value, old, new) for old, new in changed_words(text, fact.text) if value != text)
            fact.value = next(filter(None, moved), fact.text)
    elif (fact.subject, fact.attribute) == (subject, attribute) and (reworded := replaced(text, value, fact.value)):
        fact.text = reworded
    elif (fact.subject, fact.attribute, fact.value) != (subject, attribute, value):
        word(db, fact)


def _equal_to(db: Session, fact: FactRow) -> FactRow | None:
    same = [func.lower(getattr(FactRow, name)) == getattr(fact, name).lower() for name in _PARTS]
    same += [
        getattr(FactRow, name) == getattr(fact, name) for name in ("user_id", "character_id", "person_id", "valid_to")
    ]
    is_told_apart = fact.attribute == kinds.OTHER
    return db.scalar(
        select(FactRow).where(*same, FactRow.id != fact.id, FactRow.text == fact.text if is_told_apart else true())
    )


def rename(db: Session, index: Index, person: PersonRow, name: str) -> None:
    """Put the new name into every fact about them. The old one still finds them."""
    old = person.name
    person.former_names = list(dict.fromkeys([*person.former_names, *([old] if person.is_named else [])]))
    for fact in db.scalars(select(FactRow).where(facts_about([person.id]))).all():
        parts = {part: getattr(fact, part) for part in ("text", "subject", "value")}
        if not person.is_named:
            parts = {"subject": fact.subject}
        for part, words in parts.items():
            setattr(fact, part, as_words(old).sub(lambda _: name, words))
        fact.corrected |= fact.text != parts.get("text", fact.text)
        index.put(db, Document.of_fact(fact))
    db.execute(
        update(PersonRow)
        .where(PersonRow.id.in_(people_of(db, facts_about([person.id]))), PersonRow.of == old)
        .values(of=name)
    )
    person.name, person.keys = name, keys_of(name)


def undo_merge(db: Session, person_id: UUID, name: str) -> None:
    """Give the facts that speak of `name` an entry of their own, once that is no longer this person's other name."""
    person = db.get(PersonRow, person_id)
    if person is None or name in (person.name, *person.other_names):
        return
    theirs = db.scalars(select(FactRow).where(FactRow.person_id == person_id).order_by(FactRow.kind != kinds.RELATION))
    for fact in theirs.all():
        if somebody_in(fact)[0] == name:
            other = Circle(db, fact.user_id, fact.character_id).meet(name, None, fact.valid_from)
            link(db, fact, other)
            settle(db, [person_id, *people_of(db, FactRow.id == fact.id)])


class PeopleStore(Store):
    """Actions: rename, with `name`, and merge, with the id of the one who goes as `other`."""

    name = "people"

    def __init__(self, index: Index) -> None:
        self._index = index

    def apply(self, db: Session, write: PendingWriteRow) -> None:
        person = db.get(PersonRow, write.target_id)
        if person is None or person.user_id != write.user_id:
            raise NotFound("There is no person with this id.")
        if write.action == "rename":
            rename(db, self._index, person, write.payload["name"])
        elif write.action == "merge":
            self._merge(db, person, db.get_one(PersonRow, write.payload["other"]))
        else:
            raise InvalidInput(f"The people store has no action {write.action!r}.")
        settle(db, [person.id])

    def undo(self, db: Session, write: PendingWriteRow) -> None:
        raise InvalidInput("A change by hand is taken back by hand.")

    def _merge(self, db: Session, kept: PersonRow, other: PersonRow) -> None:
        facts = db.scalars(select(FactRow).where(FactRow.person_id.in_([kept.id, other.id]))).all()
        db.execute(update(MentionRow).where(MentionRow.person_id == other.id).values(person_id=kept.id))
        kept.former_names, kept.first_at = [*kept.former_names, *other.former_names], min(kept.first_at, other.first_at)
        for fact in facts:
            fact.person_id = kept.id
            fact.slot = slot_for(fact, kept) if fact.kind in kinds.SINGLE else fact.slot
        db.flush()
        db.delete(other)
        for slot in {(fact.user_id, fact.character_id, fact.slot) for fact in facts}:
            rewrite_history(db, self._index, *slot)
