"""Carries a correction to everything that repeats the mistake. The turns themselves stay verbatim."""

from collections.abc import Collection
from uuid import UUID

from sqlalchemy import delete, or_, select
from sqlalchemy.orm import Session

from novaberg_app.domain.write import Write
from novaberg_app.errors import InvalidInput
from novaberg_app.memory.scrubbing import replies_that_recalled, scrub_summaries
from novaberg_app.memory.short_term import memories_of_turns, retell
from novaberg_app.recall.index import Document, Index
from novaberg_app.store.amendments import amended, amendments_of, as_words
from novaberg_app.store.derived import forget_derived
from novaberg_app.store.models.memory import AmendmentKind, AmendmentRow, MemoryRow, MemorySourceRow
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.store.models.work import PendingWriteRow
from novaberg_app.store.stores import Store


def amendment_write(turn_id: UUID, old: str, new: str, kind: AmendmentKind, source_id: UUID) -> Write:
    """`source_id` is the turn that the new words come from; they go when it is forgotten."""
    payload = {"old": old, "new": new, "kind": kind, "source_id": source_id}
    return Write(AmendmentStore.name, "create", payload, "implicit", turn_id)


def amend(
    db: Session, index: Index, turn_ids: Collection[UUID], old: str, new: str, source_id: UUID | None = None
) -> list[AmendmentRow]:
    """Put `new` for `old` in these turns, in the replies that repeated it, and in their memories."""
    user_id = db.scalar(select(TurnRow.user_id).where(TurnRow.id.in_(turn_ids)).limit(1))
    if user_id is None:
        return []
    later = [reply.id for reply in replies_that_recalled(db, user_id, turn_ids)]
    near = or_(TurnRow.id.in_([*turn_ids, *later]), TurnRow.reply_to.in_(turn_ids))
    turns = db.scalars(select(TurnRow).where(near, ~TurnRow.hidden)).all()
    before, wrong = amendments_of(db, [turn.id for turn in turns]), as_words(old)
    rows = [
        _add(db, index, turn, AmendmentRow(kind="mistake", old=old, new=new, source_id=source_id))
        for turn in turns
        if wrong.search(amended(turn.content, before[turn.id])) and (source_id is None or turn.reply_to != source_id)
    ]
    own_words = (MemoryRow.id.in_(memories_of_turns(db, turn_ids)), MemoryRow.corrected)
    for memory in db.scalars(select(MemoryRow).where(*own_words)) if source_id is None else ():
        if wrong.search(memory.text) and not as_words(new).search(memory.text):
            memory.text = amended(memory.text, [AmendmentRow(kind="mistake", old=old, new=new)])
            index.put(db, Document.of_memory(memory))
    retell_turns(db, index, [row.turn_id for row in rows])
    scrub_summaries(db, [row.turn_id for row in rows])
    forget_derived(db, user_id)
    return rows


def withdraw_amendments(db: Session, index: Index, turn_ids: Collection[UUID]) -> None:
    """Remove those of these turns, and those that these turns gave to others."""
    touching = or_(AmendmentRow.turn_id.in_(turn_ids), AmendmentRow.source_id.in_(turn_ids))
    others = set(db.scalars(delete(AmendmentRow).where(touching).returning(AmendmentRow.turn_id))) - set(turn_ids)
    retell_turns(db, index, others)
    scrub_summaries(db, others)


def retell_turns(db: Session, index: Index, turn_ids: Collection[UUID]) -> None:
    db.flush()
    amendments = amendments_of(db, turn_ids)
    for source in db.scalars(select(MemorySourceRow).where(MemorySourceRow.turn_id.in_(turn_ids))).all():
        db.get_one(TurnRow, source.turn_id).gist = amended(source.text, amendments[source.turn_id])
        retell(db, index, db.get_one(MemoryRow, source.memory_id))


def _add(db: Session, index: Index, turn: TurnRow, row: AmendmentRow) -> AmendmentRow:
    row.user_id, row.turn_id = turn.user_id, turn.id
    db.add(row)
    index.add_keys(db, turn.id, turn.character_id, row.new)
    return row


class AmendmentStore(Store):
    """One action: create."""

    name = "amendments"

    def __init__(self, index: Index) -> None:
        self._index = index

    def apply(self, db: Session, write: PendingWriteRow) -> None:
        if write.action != "create":
            raise InvalidInput(f"The amendments store has no action {write.action!r}.")
        given, source_id = write.payload, UUID(write.payload["source_id"])
        turn, source = db.get(TurnRow, write.target_id), db.get(TurnRow, source_id)
        # The words belong to two turns, and must not outlive either in this record.
        write.payload = {}
        if turn is None or source is None or turn.hidden or source.hidden:
            rows = []
        elif given["kind"] == "mistake":
            rows = amend(db, self._index, [turn.id], given["old"], given["new"], source_id)
        else:
            rows = [_add(db, self._index, turn, AmendmentRow(**given | {"source_id": source_id}))]
            retell_turns(db, self._index, [turn.id])
        db.flush()
        write.before = {"amendments": [str(row.id) for row in rows]}

    def undo(self, db: Session, write: PendingWriteRow) -> None:
        made = AmendmentRow.id.in_(map(UUID, (write.before or {}).get("amendments", [])))
        turn_ids = db.scalars(delete(AmendmentRow).where(made).returning(AmendmentRow.turn_id)).all()
        retell_turns(db, self._index, turn_ids)
        scrub_summaries(db, turn_ids)
