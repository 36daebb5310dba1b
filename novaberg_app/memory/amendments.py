"""The store of amendments: what the model reads differently in a turn. The turns themselves stay verbatim."""

from collections.abc import Collection
from uuid import UUID

from sqlalchemy import delete, or_, select
from sqlalchemy.orm import Session

from novaberg_app.domain.write import Write
from novaberg_app.errors import InvalidInput
from novaberg_app.memory.scrubbing import scrub_summaries
from novaberg_app.memory.short_term import memories_of_turns, retell
from novaberg_app.recall.index import Document, Index
from novaberg_app.store.amendments import amended, amendments_of, as_words
from novaberg_app.store.derived import forget_derived
from novaberg_app.store.models.memory import AmendmentRow, MemoryRow, MemorySourceRow
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.store.models.work import PendingWriteRow
from novaberg_app.store.stores import Store


def amendment_write(turn_id: UUID, old: str, new: str) -> Write:
    """If a turn proposes it, it goes when that turn is forgotten."""
    return Write(AmendmentStore.name, "create", {"old": old, "new": new, "kind": "mistake"}, "implicit", turn_id)


def withdraw_amendments(db: Session, index: Index, turn_ids: Collection[UUID]) -> None:
    """Remove those of these turns, and those that these turns gave to others."""
    touching = or_(AmendmentRow.turn_id.in_(turn_ids), AmendmentRow.source_id.in_(turn_ids))
    others = set(db.scalars(delete(AmendmentRow).where(touching).returning(AmendmentRow.turn_id))) - set(turn_ids)
    reindex_turns(db, index, others)
    scrub_summaries(db, others)


def reindex_turns(db: Session, index: Index, turn_ids: Collection[UUID]) -> None:
    db.flush()
    amendments = amendments_of(db, turn_ids)
    for source in db.scalars(select(MemorySourceRow).where(MemorySourceRow.turn_id.in_(turn_ids))).all():
        db.get_one(TurnRow, source.turn_id).gist = amended(source.text, amendments[source.turn_id])
        retell(db, index, db.get_one(MemoryRow, source.memory_id))


class AmendmentStore(Store):
    """One action: create."""

    name = "amendments"

    def __init__(self, index: Index) -> None:
        self._index = index

    def apply(self, db: Session, write: PendingWriteRow) -> None:
        if write.action != "create":
            raise InvalidInput(f"The amendments store has no action {write.action!r}.")
        said = {name: write.payload[name] for name in ("old", "new", "kind")}
        # The words belong to two turns, and must not outlive either in this record.
        write.payload = {}
        turn = db.get(TurnRow, write.target_id)
        if turn is None or turn.hidden:
            return
        row = AmendmentRow(user_id=turn.user_id, turn_id=turn.id, source_id=write.turn_id, **said)
        db.add(row)
        self._index.add_keys(db, turn.id, turn.character_id, row.new)
        by_hand = (MemoryRow.id.in_(memories_of_turns(db, [turn.id])), MemoryRow.corrected)
        for memory in db.scalars(select(MemoryRow).where(*by_hand)).all() if write.turn_id is None else ():
            if not as_words(row.new).search(memory.text):
                memory.text = amended(memory.text, [row])
                self._index.put(db, Document.of_memory(memory))
        reindex_turns(db, self._index, [turn.id])
        scrub_summaries(db, [turn.id])
        forget_derived(db, turn.user_id)
        write.before = {"amendments": [str(row.id)]}

    def undo(self, db: Session, write: PendingWriteRow) -> None:
        made = AmendmentRow.id.in_(map(UUID, (write.before or {}).get("amendments", [])))
        turn_ids = db.scalars(delete(AmendmentRow).where(made).returning(AmendmentRow.turn_id)).all()
        reindex_turns(db, self._index, turn_ids)
        scrub_summaries(db, turn_ids)
