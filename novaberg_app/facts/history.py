"""Works out from all statements in a slot what was true when.

Nothing depends on the order in which workers stored them, and removing a statement needs no special undoing.
"""

from collections.abc import Sequence
from uuid import UUID, uuid4

from sqlalchemy import ColumnElement, and_, delete, or_, select
from sqlalchemy.orm import Session

from novaberg_app.facts.people import mention, people_of, settle
from novaberg_app.recall.index import Document, Index
from novaberg_app.recall.terms import words_of
from novaberg_app.store.models.facts import FactRow, FactSourceRow, PersonRow
from novaberg_app.store.snapshots import assign, snapshot


def same_text(text: str) -> str:
    return " ".join(words_of(text)) or text


def in_slot(user_id: UUID, character_id: UUID | None, slot: str) -> ColumnElement[bool]:
    return and_(FactRow.user_id == user_id, FactRow.character_id == character_id, FactRow.slot == slot)


def withdraw_statements(db: Session, index: Index, *which: ColumnElement[bool]) -> None:
    """A fact stays if it was stated elsewhere too, and what it had replaced is current again."""
    ids = set(db.scalars(select(FactSourceRow.id).where(*which)))
    while parts := set(db.scalars(select(FactSourceRow.id).where(FactSourceRow.part_of.in_(ids)))) - ids:
        ids |= parts
    touched = select(FactRow.user_id, FactRow.character_id, FactRow.slot).join(FactSourceRow).distinct()
    slots = db.execute(touched.where(FactSourceRow.id.in_(ids))).all()
    db.execute(delete(FactSourceRow).where(FactSourceRow.id.in_(ids)))
    for slot in slots:
        rewrite_history(db, index, *slot)


def keep_ended(db: Session, going: Sequence[FactRow]) -> None:
    """Make sure that what these facts replaced stays history when they are withdrawn."""
    ids = [fact.id for fact in going]
    theirs = select(FactSourceRow.id).where(FactSourceRow.fact_id.in_(ids))
    ended_by_them = FactRow.id.in_(select(FactSourceRow.fact_id).where(FactSourceRow.part_of.in_(theirs)))
    before = or_(ended_by_them, *(in_slot(fact.user_id, fact.character_id, fact.slot) for fact in going))
    for fact in db.scalars(select(FactRow).where(before, FactRow.id.not_in(ids), FactRow.valid_to.is_not(None))).all():
        db.add(
            FactSourceRow(user_id=fact.user_id, fact_id=fact.id, quote="", ends=True, at=fact.valid_to, seq=2**40 - 1)
        )
    db.flush()


def rewrite_history(db: Session, index: Index, user_id: UUID, character_id: UUID | None, slot: str) -> None:
    """Give each unbroken run of one sentence one fact, and delete the facts that have no statement left."""
    db.flush()
    here = in_slot(user_id, character_id, slot)
    facts, people = db.scalars(select(FactRow).where(here)).all(), people_of(db, here)
    told = select(FactSourceRow, FactRow).join(FactRow).where(here)
    in_order = told.order_by(FactSourceRow.at, FactSourceRow.seq, FactSourceRow.beside, FactRow.learned_at)
    kept = _walk(db, index, db.execute(in_order).all())
    db.flush()
    for fact in facts:
        if fact.id not in kept:
            db.delete(fact)
    settle(db, people)


def _walk(db: Session, index: Index, line: Sequence[tuple[FactSourceRow, FactRow]]) -> set[UUID]:
    holding: dict[str, FactRow] = {}
    kept: set[UUID] = set()
    for source, fact in line:
        text = same_text(fact.text or fact.value)
        if text in holding:
            source.fact_id = holding[text].id
            if source.ends:
                holding.pop(text).valid_to = source.at
        elif not source.ends:
            while holding and not source.beside:
                holding.popitem()[1].valid_to = source.at
            is_new = fact.id in kept
            holding[text] = current = _copy(db, fact) if is_new else fact
            has_moved = is_new or current.valid_from != source.at
            current.quote, current.valid_from, current.valid_to = source.quote, source.at, None
            source.fact_id = current.id
            kept.add(current.id)
            if has_moved:
                index.put(db, Document.of_fact(current))
    return kept


def _copy(db: Session, fact: FactRow) -> FactRow:
    copy = FactRow(id=uuid4())
    assign(copy, snapshot(fact, without=["id", "learned_at"]))
    db.add(copy)
    db.flush()
    for id in people_of(db, FactRow.id == fact.id):
        mention(db, db.get_one(PersonRow, id), fact_id=copy.id)
    return copy
