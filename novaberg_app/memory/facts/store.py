"""The store of facts."""

import re
from collections.abc import Sequence
from datetime import datetime
from uuid import UUID, uuid4

from sqlalchemy import ColumnElement, delete, exists, select
from sqlalchemy.orm import Session

from novaberg_app.domain.turn import Pair
from novaberg_app.errors import CannotUndo, InvalidInput, NotFound
from novaberg_app.memory.facts.attributes import (
    USER,
    VITAL,
    holds_one_value,
    known_attribute,
    normal_attribute,
    normal_subject,
    slot_of,
    words_for,
)
from novaberg_app.memory.facts.claims import find_phrase
from novaberg_app.memory.facts.correcting import correct_fact, turns_that_stated
from novaberg_app.memory.facts.evidence import NO_LONGER, clause_at
from novaberg_app.memory.facts.history import rewrite_history, same_value
from novaberg_app.memory.facts.known import known_to
from novaberg_app.memory.facts.subjects import names_in, subject_at
from novaberg_app.memory.facts.writes import STORE
from novaberg_app.recall.index import Document, Index
from novaberg_app.recall.terms import fold, stems_of, words_of
from novaberg_app.store.characters import pair_by_id
from novaberg_app.store.models.memory import FactRow, FactSourceRow
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.store.models.work import PendingWriteRow
from novaberg_app.store.stores import Store, Suppressed

__all__ = ["FactStore", "join_histories", "known_to", "turns_that_stated", "withdraw_statements"]

# "Quit Lumen" needs no word for work.
_ENDED_BY_NAME = ("employer", "medication", "car")


def withdraw_statements(db: Session, index: Index, *which: ColumnElement[bool]) -> None:
    """A fact stays if it was stated elsewhere too, and what it had superseded is current again."""
    touched = select(FactRow.user_id, FactRow.character_id, FactRow.slot).join(FactSourceRow).where(*which).distinct()
    slots = db.execute(touched).all()
    db.execute(delete(FactSourceRow).where(*which))
    for user_id, character_id, slot in slots:
        rewrite_history(db, index, user_id, character_id, slot)


def join_histories(db: Session, index: Index, restored: Sequence[FactSourceRow]) -> None:
    """Make one history of what an archive brought and what was there, once each fact in a slot has its statements."""
    for source in restored:
        fact, turn = db.get(FactRow, source.fact_id), db.get(TurnRow, source.turn_id) if source.turn_id else None
        if fact is None:
            continue
        if turn:
            index.add_keys(db, turn.id, turn.character_id, keys_of(fact))
        in_slot = (
            FactRow.user_id == fact.user_id,
            FactRow.character_id == fact.character_id,
            FactRow.slot == fact.slot,
        )
        if not db.scalar(select(exists().where(*in_slot, ~exists().where(FactSourceRow.fact_id == FactRow.id)))):
            rewrite_history(db, index, fact.user_id, fact.character_id, fact.slot)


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
        query = select(FactRow).where(known_to(pair), FactRow.character_id == owner, FactRow.slot == slot)
        in_slot = db.scalars(query).all()
        fact = next((each for each in in_slot if same_value(each.value) == same_value(given["value"])), None)
        if fact is None and write.source == "implicit":
            fact = next((each for each in in_slot if _is_short_for(given["value"], each)), None)
        if fact is None:
            fact = FactRow(id=uuid4(), user_id=pair.user_id, character_id=owner, subject=subject, attribute=attribute)
            fact.slot, fact.value, fact.quote = slot, given["value"], given["quote"]
            fact.valid_from = datetime.fromisoformat(given["at"])
            db.add(fact)
            db.flush()
            self._index.put(db, Document.of_fact(fact))
        if given.get("pinned") is not None:
            fact.pinned = given["pinned"]
        statement = self._state(db, write, fact, ends=False)
        if write.turn_id:
            self._index.add_keys(db, write.turn_id, pair.id, keys_of(fact))
        write.target_id, write.before = statement.fact_id, {"statements": [str(statement.id)]}

    def _end(self, db: Session, write: PendingWriteRow) -> None:
        sentence = write.payload["quote"]
        facts = db.scalars(select(FactRow).where(known_to(self._pair(db, write)), FactRow.valid_to.is_(None))).all()
        named = [write.payload.get(part) for part in ("subject", "attribute", "value")]
        if any(named):
            facts = [fact for fact in facts if [fact.subject, fact.attribute, fact.value] == named]
        else:
            facts = [fact for fact in facts if _takes_back(sentence, fact)]
        ended = [self._state(db, write, fact, ends=True) for fact in facts]
        if not ended:
            raise Suppressed("It takes back nothing that is stored.")
        write.target_id, write.before = ended[0].fact_id, {"statements": [str(each.id) for each in ended]}

    def _state(self, db: Session, write: PendingWriteRow, fact: FactRow, *, ends: bool) -> FactSourceRow:
        given = write.payload
        said = {"quote": given["quote"], "at": datetime.fromisoformat(given["at"]), "seq": given["seq"], "ends": ends}
        statement = FactSourceRow(id=uuid4(), user_id=fact.user_id, fact_id=fact.id, turn_id=write.turn_id, **said)
        statement.beside = given.get("beside", False)
        statement.leans_on = db.scalar(select(TurnRow.id).where(TurnRow.id == given.get("leans_on"), ~TurnRow.hidden))
        if given.get("leans_on") and statement.leans_on is None:
            raise Suppressed("The message that it rests on was forgotten.")
        db.add(statement)
        rewrite_history(db, self._index, fact.user_id, fact.character_id, fact.slot)
        return statement

    def _correct(self, db: Session, write: PendingWriteRow) -> None:
        fact = db.get(FactRow, write.target_id)
        if fact is None or fact.user_id != write.user_id:
            raise NotFound("There is no fact with this id.")
        write.target_id = correct_fact(db, self._index, fact, write.payload)

    @staticmethod
    def _pair(db: Session, write: PendingWriteRow) -> Pair:
        assert write.character_id is not None
        return pair_by_id(db, write.character_id)


def keys_of(fact: FactRow) -> str:
    """Return the words by which a question for this fact should find its turn."""
    subject = "" if fact.subject == USER else fact.subject
    return " ".join([subject, fact.attribute, *words_for(fact.attribute), *words_for(fact.subject)])


def _is_short_for(value: str, fact: FactRow) -> bool:
    """ "Stadtwerke" repeats "Stadtwerke Bonn", and is no new employer."""
    repeats = set(words_of(value)) < set(words_of(fact.value))
    return (
        repeats and fact.valid_to is None and (holds_one_value(fact.subject, fact.attribute) or fact.attribute in VITAL)
    )


def _takes_back(sentence: str, fact: FactRow) -> bool:
    found = find_phrase(fact.value, sentence)
    if found is None or not NO_LONGER.search(clause := clause_at(sentence, found.start())):
        return False
    known = known_attribute(fact.attribute)
    same_matter = bool(re.search(known.cues, clause, re.I)) if known else _shares_a_verb(fact, clause)
    if fact.subject == USER:
        about_them = subject_at(
            sentence, found.start(), [fold(name) for name in names_in(clause) if name not in fact.value]
        )
        return about_them in (USER, None) and (same_matter or fact.attribute in _ENDED_BY_NAME)
    return same_matter and stems_of(fact.subject) <= stems_of(clause)


def _shares_a_verb(fact: FactRow, clause: str) -> bool:
    return bool((stems_of(f"{fact.attribute} {fact.quote}") - stems_of(fact.value)) & stems_of(clause))
