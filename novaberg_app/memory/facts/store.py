"""The store of facts."""

import re
from collections.abc import Collection
from datetime import datetime
from uuid import UUID, uuid4

from sqlalchemy import ColumnElement, and_, delete, or_, select
from sqlalchemy.orm import Session

from novaberg_app.domain.turn import Pair
from novaberg_app.errors import CannotUndo, InvalidInput, NotFound
from novaberg_app.memory.facts.attributes import USER, known_attribute, normal_attribute, normal_subject, slot_of
from novaberg_app.memory.facts.claims import find_phrase
from novaberg_app.memory.facts.evidence import NO_LONGER, SAYS_I, clause_at
from novaberg_app.memory.facts.history import rewrite_history, same_value
from novaberg_app.memory.facts.writes import STORE
from novaberg_app.memory.index import Document, Index
from novaberg_app.memory.terms import stems_of
from novaberg_app.store.characters import pair_by_id
from novaberg_app.store.models.memory import FactRow, FactSourceRow
from novaberg_app.store.models.work import PendingWriteRow
from novaberg_app.store.stores import Store, Suppressed


def known_to(pair: Pair) -> ColumnElement[bool]:
    own = FactRow.character_id == pair.id
    return and_(FactRow.user_id == pair.user_id, or_(own, FactRow.character_id.is_(None)) if pair.shares_data else own)


def withdraw_statements(db: Session, index: Index, *which: ColumnElement[bool]) -> None:
    """A fact stays if it was stated elsewhere too, and what it had superseded is current again."""
    touched = select(FactRow.user_id, FactRow.character_id, FactRow.slot).join(FactSourceRow).where(*which).distinct()
    slots = db.execute(touched).all()
    db.execute(delete(FactSourceRow).where(*which))
    for user_id, character_id, slot in slots:
        rewrite_history(db, index, user_id, character_id, slot)


def turns_that_stated(db: Session, fact_ids: Collection[UUID]) -> list[UUID]:
    stated = select(FactSourceRow.turn_id).where(FactSourceRow.fact_id.in_(fact_ids))
    return [turn_id for turn_id in db.scalars(stated) if turn_id]


class FactStore(Store):
    """Actions: create, end, update. Deleting one is the forgetting store's."""

    name = STORE
    guarded = True

    def __init__(self, index: Index) -> None:
        self._index = index

    def apply(self, db: Session, write: PendingWriteRow) -> None:
        actions = {"create": self._create, "end": self._end, "update": self._correct}
        if write.action not in actions:
            raise InvalidInput(f"The facts store has no action {write.action!r}.")
        actions[write.action](db, write)

    def undo(self, db: Session, write: PendingWriteRow) -> None:
        made = [UUID(each) for each in (write.before or {}).get("statements", [])]
        fact = db.get(FactRow, write.target_id) if write.action == "create" else None
        stated_by = select(FactSourceRow.id).where(FactSourceRow.fact_id == write.target_id)
        if fact and fact.corrected and set(db.scalars(stated_by)) <= set(made):
            raise CannotUndo("The fact has been corrected since. Forget it instead.")
        withdraw_statements(db, self._index, FactSourceRow.id.in_(made))

    def _create(self, db: Session, write: PendingWriteRow) -> None:
        pair, given = self._pair(db, write), write.payload
        subject, attribute = normal_subject(given["subject"], pair.user_name), normal_attribute(given["attribute"])
        slot, owner = slot_of(subject, attribute), None if pair.shares_data else pair.id
        in_slot = db.scalars(select(FactRow).where(known_to(pair), FactRow.character_id == owner, FactRow.slot == slot))
        fact = next((each for each in in_slot if same_value(each.value) == same_value(given["value"])), None)
        if fact is None:
            fact = FactRow(id=uuid4(), user_id=pair.user_id, character_id=owner, subject=subject, attribute=attribute)
            fact.slot, fact.value, fact.quote = slot, given["value"], given["quote"]
            fact.valid_from = datetime.fromisoformat(given["at"])
            db.add(fact)
            db.flush()
            self._index.put(db, Document.of_fact(fact))
        statement = self._state(db, write, fact, ends=False)
        write.target_id, write.before = statement.fact_id, {"statements": [str(statement.id)]}

    def _end(self, db: Session, write: PendingWriteRow) -> None:
        sentence = write.payload["quote"]
        facts = db.scalars(select(FactRow).where(known_to(self._pair(db, write)), FactRow.valid_to.is_(None))).all()
        ended = [self._state(db, write, fact, ends=True) for fact in facts if _takes_back(sentence, fact)]
        if not ended:
            raise Suppressed("It takes back nothing that is stored.")
        write.target_id, write.before = ended[0].fact_id, {"statements": [str(each.id) for each in ended]}

    def _state(self, db: Session, write: PendingWriteRow, fact: FactRow, *, ends: bool) -> FactSourceRow:
        given = write.payload
        said = {"quote": given["quote"], "at": datetime.fromisoformat(given["at"]), "seq": given["seq"], "ends": ends}
        statement = FactSourceRow(id=uuid4(), user_id=fact.user_id, fact_id=fact.id, turn_id=write.turn_id, **said)
        db.add(statement)
        rewrite_history(db, self._index, fact.user_id, fact.character_id, fact.slot)
        return statement

    def _correct(self, db: Session, write: PendingWriteRow) -> None:
        """The fact was wrong, not outdated, so no history is kept. It still shows the words that it came from."""
        fact = db.get(FactRow, write.target_id)
        if fact is None or fact.user_id != write.user_id:
            raise NotFound("There is no fact with this id.")
        given, old_slot, old_value = write.payload, fact.slot, fact.value
        fact.subject = normal_subject(given.get("subject", fact.subject))
        fact.attribute = normal_attribute(given.get("attribute", fact.attribute))
        fact.value, fact.slot = given.get("value", fact.value), slot_of(fact.subject, fact.attribute)
        fact.corrected |= fact.value != old_value
        statement = db.scalars(select(FactSourceRow).where(FactSourceRow.fact_id == fact.id).limit(1)).one()
        self._index.put(db, Document.of_fact(fact))
        for slot in {old_slot, fact.slot}:
            rewrite_history(db, self._index, fact.user_id, fact.character_id, slot)
        write.target_id = statement.fact_id

    @staticmethod
    def _pair(db: Session, write: PendingWriteRow) -> Pair:
        assert write.character_id is not None
        return pair_by_id(db, write.character_id)


def _takes_back(sentence: str, fact: FactRow) -> bool:
    found = find_phrase(fact.value, sentence)
    if found is None or not NO_LONGER.search(clause := clause_at(sentence, found.start())):
        return False
    known = known_attribute(fact.attribute)
    same_matter = bool(re.search(known.cues, clause, re.I)) if known else _shares_a_verb(fact, clause)
    about_them = SAYS_I.search(clause) if fact.subject == USER else stems_of(fact.subject) <= stems_of(clause)
    return same_matter and bool(about_them)


def _shares_a_verb(fact: FactRow, clause: str) -> bool:
    return bool((stems_of(f"{fact.attribute} {fact.quote}") - stems_of(fact.value)) & stems_of(clause))
