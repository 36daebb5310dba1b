"""Works out from all statements about one thing what was true when.

Nothing depends on the order in which workers stored them, and removing a statement needs no special undoing.
"""

from collections import defaultdict
from collections.abc import Sequence
from uuid import UUID, uuid4

from sqlalchemy import select
from sqlalchemy.orm import Session

from novaberg_app.memory.facts.attributes import holds_one_value
from novaberg_app.recall.index import Document, Index
from novaberg_app.recall.terms import words_of
from novaberg_app.store.models.memory import FactRow, FactSourceRow
from novaberg_app.store.snapshots import assign, snapshot

Statement = tuple[FactSourceRow, FactRow]


def same_value(value: str) -> str:
    return " ".join(words_of(value)) or value


def rewrite_history(db: Session, index: Index, user_id: UUID, character_id: UUID | None, slot: str) -> None:
    """Give each unbroken run of one value one fact, and delete the facts that have no statement left."""
    db.flush()
    in_slot = (FactRow.user_id == user_id, FactRow.character_id == character_id, FactRow.slot == slot)
    facts = db.scalars(select(FactRow).where(*in_slot)).all()
    told = select(FactSourceRow, FactRow).join(FactRow).where(*in_slot).order_by(FactSourceRow.at, FactSourceRow.seq)
    lines: dict[str, list[Statement]] = defaultdict(list)
    for source, fact in db.execute(told):
        lines["" if holds_one_value(fact.subject, fact.attribute) else same_value(fact.value)].append((source, fact))
    kept: dict[UUID, FactRow] = {}
    for line in lines.values():
        _walk(db, index, line, kept)
    db.flush()
    for fact in facts:
        if fact.id not in kept:
            db.delete(fact)
    db.flush()


def _walk(db: Session, index: Index, line: Sequence[Statement], kept: dict[UUID, FactRow]) -> None:
    holding: dict[str, FactRow] = {}
    for source, fact in line:
        value = same_value(fact.value)
        if value in holding:
            source.fact_id = holding[value].id
            if source.ends:
                holding.pop(value).valid_to = source.at
        elif not source.ends:
            while holding and not source.beside:
                holding.popitem()[1].valid_to = source.at
            is_new = fact.id in kept
            holding[value] = current = _copy(db, fact) if is_new else fact
            changed = is_new or (current.quote, current.valid_from) != (source.quote, source.at)
            current.quote, current.valid_from, current.valid_to = source.quote, source.at, None
            source.fact_id, kept[current.id] = current.id, current
            if changed:
                index.put(db, Document.of_fact(current))


def _copy(db: Session, fact: FactRow) -> FactRow:
    copy = FactRow(id=uuid4())
    assign(copy, snapshot(fact, without=["id", "learned_at"]))
    db.add(copy)
    db.flush()
    return copy
