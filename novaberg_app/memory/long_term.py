"""The LZG: promotion from the KZG, and memories that the user writes or corrects."""

from uuid import UUID, uuid4

from sqlalchemy import or_, select
from sqlalchemy.orm import Session

from novaberg_app import clock
from novaberg_app.errors import InvalidInput, NotFound
from novaberg_app.memory.short_term import retell, sources_of, twin_of
from novaberg_app.recall import weights
from novaberg_app.recall.index import Document, Index
from novaberg_app.store.models.memory import MemoryRow, MemorySourceRow
from novaberg_app.store.models.work import PendingWriteRow
from novaberg_app.store.snapshots import assign, snapshot
from novaberg_app.store.stores import Store


def promote(db: Session, index: Index, entry: MemoryRow) -> None:
    """Reinforce or revive the LZG entry that says the same, or add one. The caller holds the user's lock."""
    lasting = db.get(MemoryRow, entry.promoted_to) if entry.promoted_to else twin_of(db, entry, "lzg")
    if lasting:
        weights.reinforce(lasting, clock.now(), at_least=entry.weight)
    else:
        lasting = MemoryRow(id=uuid4(), layer="lzg")
        own = ("id", "layer", "expires_at", "promotable", "promoted_to", "reinforced_at", "created_at")
        assign(lasting, snapshot(entry, without=own))
        db.add(lasting)
        db.flush()
        index.put(db, Document.of_memory(lasting))
    has = {source.turn_id for source in sources_of(db, [lasting.id])}
    for source in sources_of(db, [entry.id]):
        if source.turn_id not in has:
            copy = MemorySourceRow(memory_id=lasting.id)
            assign(copy, snapshot(source, without=("id", "memory_id")))
            db.add(copy)
    retell(db, index, lasting)
    entry.promotable, entry.promoted_to = False, lasting.id
    db.flush()


def in_both_layers(db: Session, memory: MemoryRow) -> list[MemoryRow]:
    lasting: UUID = memory.promoted_to or memory.id
    return list(db.scalars(select(MemoryRow).where(or_(MemoryRow.id == lasting, MemoryRow.promoted_to == lasting))))


class MemoryStore(Store):
    """Actions: create and update, by hand or from a file. Deleting one is the forgetting store's."""

    name = "memories"

    def __init__(self, index: Index) -> None:
        self._index = index

    def apply(self, db: Session, write: PendingWriteRow) -> None:
        if write.action == "create":
            self._create(db, write)
        elif write.action == "update":
            self._correct(db, write)
        else:
            raise InvalidInput(f"The memories store has no action {write.action!r}.")

    def undo(self, db: Session, write: PendingWriteRow) -> None:
        raise InvalidInput("A memory that was written by hand is taken back by deleting it.")

    def _create(self, db: Session, write: PendingWriteRow) -> None:
        """The payload has `text`, and may have `layer`, `speaker` and `weight`."""
        now = clock.now()
        memory = MemoryRow(id=uuid4(), user_id=write.user_id, character_id=write.character_id, at=now, corrected=True)
        assign(memory, {"layer": "lzg", "speaker": "user", "weight": weights.PROMOTED_FROM} | write.payload)
        if twin := twin_of(db, memory, memory.layer):
            weights.reinforce(twin, now, at_least=memory.weight)
            write.target_id = twin.id
            return
        if memory.layer == "kzg":
            memory.expires_at = now + weights.life_of(memory.weight)
            memory.promotable = memory.weight >= weights.PROMOTED_FROM
        db.add(memory)
        db.flush()
        self._index.put(db, Document.of_memory(memory))
        write.target_id = memory.id

    def _correct(self, db: Session, write: PendingWriteRow) -> None:
        named = db.get(MemoryRow, write.target_id)
        if named is None or named.user_id != write.user_id:
            raise NotFound("There is no memory with this id.")
        for memory in in_both_layers(db, named):
            if "weight" in write.payload:
                memory.weight, memory.reinforced_at = write.payload["weight"], clock.now()
            if "text" in write.payload:
                memory.text, memory.corrected = write.payload["text"], True
                self._index.put(db, Document.of_memory(memory))
