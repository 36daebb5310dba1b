"""The store of facts."""

from collections.abc import Sequence
from datetime import datetime
from uuid import UUID, uuid4

from sqlalchemy import ColumnElement, exists, func, or_, select
from sqlalchemy.orm import Session

from novaberg_app.domain.turn import Pair
from novaberg_app.errors import CannotUndo, InvalidInput, NotFound, because
from novaberg_app.facts import kinds, slots
from novaberg_app.facts.edits import edit_fact
from novaberg_app.facts.history import in_slot, rewrite_history, withdraw_statements
from novaberg_app.facts.known import owner_of
from novaberg_app.facts.people import Circle, mention, people_in
from novaberg_app.facts.writes import STORE
from novaberg_app.recall.index import Document, Index
from novaberg_app.store.characters import pair_by_id
from novaberg_app.store.jobs import add_job
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.facts import FactRow, FactSourceRow, PersonRow
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.store.models.work import PendingWriteRow
from novaberg_app.store.stores import Store, Suppressed

DOUBTFUL = "It is doubtful, and waits for a question."


class FactStore(Store):
    """Actions: create, end, update, mention. Deleting a fact is the forgetting store's.

    To create one, give `subject`, `attribute`, `value`, `quote`, `at` and `seq`. A fact that was read from a message
    also has `text` and `kind`, and whatever else `facts.learning` found out.
    """

    name = STORE
    guarded = True

    def __init__(self, index: Index) -> None:
        self._index = index

    def apply(self, db: Session, write: PendingWriteRow) -> None:
        actions = {"create": self._create, "end": self._end, "update": self._edit, "mention": self._mention}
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
        pair, given = _pair(db, write), write.payload
        if given.get("doubtful"):
            raise Suppressed(DOUBTFUL)
        statement, new = _statement(db, write), _drafted(db, pair, given)
        replaced = _facts(db, pair, given.get("replaces", ()))
        person = _person(db, new, given, replaced)
        fact = next(iter(_facts(db, pair, [given.get("same_as")])), None) or _twin(db, new, person)
        if verbatim := next(iter(_facts(db, pair, [given.get("restates")])), None):
            fact, statement = (
                self._reword(db, verbatim, new if fact in (None, verbatim) else fact),
                _first_statement(db, verbatim),
            )
        elif fact and db.scalar(select(exists().where(*_stated_in(fact, write.turn_id)))):
            raise Suppressed("This turn has stated it already.")
        if fact is None or (fact is verbatim):
            fact = self._file(db, fact or new, person, given.get("names", ()))
        if "text" not in given and kinds.holds_one_value(fact.attribute):
            replaced = _rivals(db, fact, statement.at)
        replaced = [each for each in replaced if each is not fact]
        holding = select(FactRow.id).where(in_slot(fact.user_id, fact.character_id, fact.slot), *_holding(statement.at))
        statement.fact_id = fact.id
        statement.beside = bool(set(db.scalars(holding)) - {fact.id, *(each.id for each in replaced)})
        db.add(statement)
        by_hand = next((each.pinned for each in replaced if each.pinned), fact.pinned)
        fact.pinned = by_hand if given.get("pinned") is None else given["pinned"]
        for old in replaced:
            _end_by(db, old, statement)
        for newer in _facts(db, pair, given.get("replaced_by", ())):
            _end_by(db, fact, _first_statement(db, newer))
        self._rewrite(db, [*replaced, fact, *filter(None, [verbatim])])
        if fact.kind == kinds.REMEMBERED and "text" not in given:
            add_job(db, "restate", pair.user_id, pair.id, state={"statement": statement.id})
        # Forgetting finds the record of a write by its turn, so one without a turn keeps no words.
        write.payload = given if write.turn_id else {}
        write.target_id, write.before = statement.fact_id, {"statements": [] if verbatim else [str(statement.id)]}

    def _reword(self, db: Session, verbatim: FactRow, restated: FactRow) -> FactRow:
        """Return the fact that stands for what was to be remembered: itself, unless that was known already."""
        if verbatim.kind != kinds.REMEMBERED or verbatim.corrected:
            raise Suppressed(because("changed_since"))
        if restated in db:
            return restated
        for name in ("text", "kind", "subject", "attribute", "value"):
            setattr(verbatim, name, getattr(restated, name))
        return verbatim

    def _file(self, db: Session, fact: FactRow, person: PersonRow | None, names: Sequence[str]) -> FactRow:
        if person and fact.kind != kinds.RELATION and not person.is_named:
            fact.subject = person.name
        fact.slot = slots.slot_for(fact, person)
        db.add(fact)
        db.flush()
        slots.link(db, fact, person, names)
        self._index.put(db, Document.of_fact(fact))
        return fact

    def _end(self, db: Session, write: PendingWriteRow) -> None:
        fact = db.get(FactRow, write.target_id) if write.target_id else None
        if fact is None or fact.user_id != write.user_id:
            raise Suppressed(because("nothing_to_take_back"))
        statement = _statement(db, write)
        statement.fact_id, statement.ends = fact.id, True
        db.add(statement)
        self._rewrite(db, [fact])
        write.before = {"statements": [str(statement.id)]}

    def _edit(self, db: Session, write: PendingWriteRow) -> None:
        fact = db.get(FactRow, write.target_id)
        if fact is None or fact.user_id != write.user_id:
            raise NotFound("There is no fact with this id.")
        write.target_id = edit_fact(db, self._index, fact, write.payload)

    def _mention(self, db: Session, write: PendingWriteRow) -> None:
        assert write.turn_id is not None
        pair, text = _pair(db, write), write.payload["text"]
        self._index.add_keys(db, write.turn_id, pair.id, text)
        people = people_in(db, pair, text)
        for person in people:
            is_ambiguous = any(other is not person and other.name == person.name for other in people)
            if not is_ambiguous and (person.relation in kinds.ONLY_ONE or slots.is_called(person, text)):
                mention(db, person, turn_id=write.turn_id)
        write.payload = {}

    def _rewrite(self, db: Session, facts: Sequence[FactRow]) -> None:
        for slot in dict.fromkeys((fact.user_id, fact.character_id, fact.slot) for fact in facts):
            rewrite_history(db, self._index, *slot)


def _pair(db: Session, write: PendingWriteRow) -> Pair:
    assert write.character_id is not None
    return pair_by_id(db, write.character_id)


def _facts(db: Session, pair: Pair, ids: Sequence[str | None]) -> list[FactRow]:
    """Return those that are still there."""
    named = FactRow.id.in_([UUID(id) for id in ids if id])
    return list(db.scalars(select(FactRow).where(FactRow.user_id == pair.user_id, named))) if any(ids) else []


def _statement(db: Session, write: PendingWriteRow) -> FactSourceRow:
    given = write.payload
    said = {"quote": given["quote"], "at": datetime.fromisoformat(given["at"]), "seq": given["seq"]}
    statement = FactSourceRow(id=uuid4(), user_id=write.user_id, turn_id=write.turn_id, **said)
    statement.leans_on = db.scalar(select(TurnRow.id).where(TurnRow.id == given.get("leans_on"), ~TurnRow.hidden))
    statement.part_of = db.scalar(select(FactSourceRow.id).where(FactSourceRow.id == given.get("part_of")))
    if any(given.get(name) and getattr(statement, name) is None for name in ("leans_on", "part_of")):
        raise Suppressed(because("forgotten", "The message that it rests on was forgotten."))
    return statement


def _drafted(db: Session, pair: Pair, given: Json) -> FactRow:
    """Return the fact, not yet stored."""
    fact = FactRow(id=uuid4(), user_id=pair.user_id, character_id=owner_of(pair), value=given["value"])
    fact.subject = kinds.normal_subject(given["subject"], pair.user_name)
    fact.attribute = kinds.normal_attribute(given["attribute"])
    fact.quote, fact.valid_from = given["quote"], datetime.fromisoformat(given["at"])
    if "text" in given:
        fact.text, fact.kind = given["text"], given["kind"]
    else:
        slots.word(db, fact)
    return fact


def _person(db: Session, fact: FactRow, given: Json, replaced: Sequence[FactRow]) -> PersonRow | None:
    if given.get("person_id"):
        return db.get(PersonRow, given["person_id"])
    if "text" not in given:
        return slots.person_of(db, fact)
    name, relation = given["who"]
    # "Lena is my cousin, not my sister" is about the same Lena.
    before = (db.get(PersonRow, old.person_id) for old in replaced if old.person_id and old.kind == kinds.RELATION)
    same = next((each for each in before if each and name and slots.is_called(each, name)), None)
    return same or Circle(db, fact.user_id, fact.character_id).meet(name, relation, fact.valid_from)


def _twin(db: Session, new: FactRow, person: PersonRow | None) -> FactRow | None:
    """Return the stored fact with the same sentence, or with the same value for the same person and attribute."""
    same_value = (FactRow.attribute == new.attribute) & (func.lower(FactRow.value) == new.value.lower())
    alike = or_(func.lower(FactRow.text) == new.text.lower(), same_value & (new.attribute != kinds.OTHER))
    if person and new.kind == kinds.RELATION:
        # That she is a sibling, "my sister" has said already.
        alike |= FactRow.attribute.in_([new.attribute, *kinds.members_of(new.attribute)]) & (
            FactRow.subject == new.subject
        )
    query = select(FactRow).where(*_same_subject(new, person.id if person else None), alike)
    return db.scalar(query.order_by(FactRow.valid_from.desc()).limit(1))


def _rivals(db: Session, fact: FactRow, at: datetime) -> list[FactRow]:
    theirs = _same_subject(fact, None if fact.kind == kinds.RELATION else fact.person_id)
    return list(db.scalars(select(FactRow).where(*theirs, FactRow.attribute == fact.attribute, *_holding(at))))


def _same_subject(fact: FactRow, person_id: UUID | None) -> tuple[ColumnElement[bool], ...]:
    same = FactRow.person_id == person_id if person_id else FactRow.subject == fact.subject
    return FactRow.user_id == fact.user_id, FactRow.character_id == fact.character_id, same


def _holding(at: datetime) -> tuple[ColumnElement[bool], ...]:
    return FactRow.valid_from <= at, or_(FactRow.valid_to.is_(None), FactRow.valid_to > at)


def _stated_in(fact: FactRow, turn_id: UUID | None) -> tuple[ColumnElement[bool], ...]:
    return FactSourceRow.fact_id == fact.id, FactSourceRow.turn_id.in_([turn_id]), ~FactSourceRow.ends


def _first_statement(db: Session, fact: FactRow) -> FactSourceRow:
    stated = select(FactSourceRow).where(FactSourceRow.fact_id == fact.id, ~FactSourceRow.ends)
    return db.scalars(stated.order_by(FactSourceRow.at, FactSourceRow.seq).limit(1)).one()


def _end_by(db: Session, fact: FactRow, statement: FactSourceRow) -> None:
    said = {"at": statement.at, "seq": statement.seq, "part_of": statement.id}
    db.add(FactSourceRow(user_id=fact.user_id, fact_id=fact.id, quote="", ends=True, **said))
