"""Corrections by hand. A fact and the memories that tell it move together, whichever of them was changed."""

from collections.abc import Collection, Iterator
from difflib import SequenceMatcher
from uuid import UUID

from sqlalchemy import select
from sqlalchemy.orm import Session

from novaberg_app import clock
from novaberg_app.memory.amending import amend
from novaberg_app.memory.facts.attributes import USER, normal_attribute, normal_subject, slot_of, words_for
from novaberg_app.memory.facts.claims import find_phrase
from novaberg_app.memory.facts.history import rewrite_history
from novaberg_app.memory.facts.rules import claims_by_rule
from novaberg_app.memory.gists import without_days
from novaberg_app.recall.index import Document, Index
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.memory import FactRow, FactSourceRow

_MOST_WORDS_CHANGED = 4


def turns_that_stated(db: Session, fact_ids: Collection[UUID]) -> list[UUID]:
    stated = select(FactSourceRow.turn_id).where(FactSourceRow.fact_id.in_(fact_ids))
    return [turn_id for turn_id in db.scalars(stated) if turn_id]


def correct_fact(db: Session, index: Index, fact: FactRow, changes: Json) -> UUID:
    """Return the fact's id afterwards. It was wrong, not outdated, so no history is kept; its quote stays."""
    old_slot, old_subject, old_attribute, old_value = fact.slot, fact.subject, fact.attribute, fact.value
    fact.subject = normal_subject(changes.get("subject", fact.subject))
    fact.attribute = normal_attribute(changes.get("attribute", fact.attribute))
    fact.value, fact.slot = changes.get("value", fact.value), slot_of(fact.subject, fact.attribute)
    fact.pinned = changes.get("pinned", fact.pinned)
    relations = words_for(old_attribute) if words_for(fact.attribute) and fact.attribute != old_attribute else []
    reworded = [(old_value, fact.value), (old_subject, fact.subject), *((word, fact.attribute) for word in relations)]
    for wrong, right in reworded:
        if wrong != right and USER not in (wrong, right):
            fact.corrected = True
            amend(db, index, turns_that_stated(db, [fact.id]), wrong, right)
    statement = db.scalars(select(FactSourceRow).where(FactSourceRow.fact_id == fact.id).limit(1)).one()
    index.put(db, Document.of_fact(fact))
    for slot in {old_slot, fact.slot}:
        rewrite_history(db, index, fact.user_id, fact.character_id, slot)
    return statement.fact_id


def follow_memory(db: Session, index: Index, turn_ids: Collection[UUID], before: str, after: str) -> None:
    """Bring the facts and turns that a memory came from in line with its new text."""
    before, after = without_days(before), without_days(after)
    changes = list(_changed_words(before, after))
    stated = {slot_of(claim.subject, claim.attribute): claim.value for claim in claims_by_rule(after)}
    told = select(FactRow).join(FactSourceRow).where(FactSourceRow.turn_id.in_(turn_ids), FactRow.valid_to.is_(None))
    for fact in db.scalars(told).unique().all():
        if not find_phrase(fact.value, before) or find_phrase(fact.value, after):
            continue
        changed = (fact.value.replace(old, new) for old, new in changes if old in fact.value)
        if value := stated.get(fact.slot) or next(changed, None):
            correct_fact(db, index, fact, {"value": value})
        else:
            # No new value shows, so it becomes history instead of being deleted on a guess.
            ending = {"quote": after, "ends": True, "at": max(clock.now(), fact.valid_from), "seq": 2**62}
            db.add(FactSourceRow(user_id=fact.user_id, fact_id=fact.id, **ending))
            rewrite_history(db, index, fact.user_id, fact.character_id, fact.slot)
    for old, new in changes or [(before.rstrip("."), after.rstrip("."))]:
        amend(db, index, turn_ids, old, new)


def _changed_words(before: str, after: str) -> Iterator[tuple[str, str]]:
    """Yield nothing unless all changes are a few words put for others that occur only once."""
    old, new = ([word.strip(".,!?;:") for word in text.split()] for text in (before, after))
    edits = [edit for edit in SequenceMatcher(None, old, new).get_opcodes() if edit[0] != "equal"]
    pairs = [(" ".join(old[a:b]), " ".join(new[c:d])) for _, a, b, c, d in edits]
    if all(was and now and len(was.split()) <= _MOST_WORDS_CHANGED and before.count(was) == 1 for was, now in pairs):
        yield from pairs
