"""The KZG: gists of what was said lately. A statement made again strengthens its entry instead of doubling it."""

from collections.abc import Collection, Sequence
from datetime import datetime
from uuid import UUID, uuid4

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from novaberg_app import clock
from novaberg_app.domain.turn import Turn
from novaberg_app.domain.write import Write
from novaberg_app.errors import InvalidInput, because
from novaberg_app.recall import weights
from novaberg_app.recall.index import Document, Index
from novaberg_app.store.amendments import amended, amendments_of
from novaberg_app.store.models.memory import Layer, MemoryRow, MemorySourceRow
from novaberg_app.store.models.work import PendingWriteRow
from novaberg_app.store.snapshots import assign, plain
from novaberg_app.store.stores import Store, Suppressed

_CHANGED_BY_USE = ("weight", "reinforced_at", "expires_at")


def keep_write(turn: Turn, gist: str, salience: float, same_as: UUID | None = None) -> Write:
    """`same_as` is the memory, in either layer, that says the same."""
    emotion = turn.reading.emotion if turn.reading else None
    kept = {"text": gist, "salience": salience, "speaker": turn.role, "emotion": emotion, "at": turn.at}
    return Write(ShortTermStore.name, "keep", kept | {"same_as": same_as}, "implicit")


def use_write(memory_id: UUID) -> Write:
    return Write(ShortTermStore.name, "reinforce", {}, "implicit", memory_id)


def twin_of(db: Session, memory: MemoryRow, layer: Layer) -> MemoryRow | None:
    """Return the entry of the same speaker in `layer` that has the same words."""
    same = (
        MemoryRow.character_id == memory.character_id,
        MemoryRow.layer == layer,
        MemoryRow.speaker == memory.speaker,
    )
    return db.scalar(select(MemoryRow).where(*same, func.lower(MemoryRow.text) == func.lower(memory.text)).limit(1))


def sources_of(db: Session, memory_ids: Collection[UUID]) -> Sequence[MemorySourceRow]:
    query = select(MemorySourceRow).where(MemorySourceRow.memory_id.in_(memory_ids))
    return db.scalars(query.order_by(MemorySourceRow.at, MemorySourceRow.id)).all()


def memories_of_turns(db: Session, turn_ids: Collection[UUID]) -> Sequence[UUID]:
    return db.scalars(select(MemorySourceRow.memory_id).where(MemorySourceRow.turn_id.in_(turn_ids))).all()


def retell(db: Session, index: Index, memory: MemoryRow) -> None:
    """A memory reads as the fullest of its sources with its corrections, and dates from the latest."""
    sources = sources_of(db, [memory.id])
    if memory.corrected or not sources:
        return
    fullest = max(sources, key=lambda source: len(source.text))
    told = amended(fullest.text, amendments_of(db, [fullest.turn_id])[fullest.turn_id])
    if (memory.text, memory.at) != (told, sources[-1].at):
        memory.text, memory.emotion, memory.at = told, fullest.emotion, sources[-1].at
        index.put(db, Document.of_memory(memory))


def withdraw_sources(db: Session, index: Index, turn_ids: Collection[UUID]) -> None:
    """Rebuild the memories of these turns from their other sources, in both layers; without any they go."""
    gone = delete(MemorySourceRow).where(MemorySourceRow.turn_id.in_(turn_ids)).returning(MemorySourceRow.memory_id)
    touched = db.scalars(gone).all()
    for memory in db.scalars(select(MemoryRow).where(MemoryRow.id.in_(touched))).all():
        left = sources_of(db, [memory.id])
        if not left:
            db.delete(memory)
            continue
        earned = max(source.salience for source in left) + weights.GAIN[memory.layer] * (len(left) - 1)
        memory.weight = min(memory.weight, round(earned, 6))
        memory.promotable &= memory.weight >= weights.PROMOTED_FROM
        retell(db, index, memory)
    db.flush()


class ShortTermStore(Store):
    """Actions: keep a gist, and reinforce a memory that a reply used. The user's lock keeps two from both being new."""

    name = "kzg"

    def __init__(self, index: Index) -> None:
        self._index = index

    def apply(self, db: Session, write: PendingWriteRow) -> None:
        if write.action == "keep":
            self._keep(db, write)
        elif write.action == "reinforce":
            self._reinforce(db, write)
        else:
            raise InvalidInput(f"The kzg store has no action {write.action!r}.")

    def undo(self, db: Session, write: PendingWriteRow) -> None:
        if write.action == "keep" and write.turn_id:
            withdraw_sources(db, self._index, [write.turn_id])
        elif write.before and (memory := db.get(MemoryRow, write.target_id)):
            assign(memory, write.before)

    def _keep(self, db: Session, write: PendingWriteRow) -> None:
        if db.scalar(select(MemorySourceRow.id).where(MemorySourceRow.turn_id == write.turn_id).limit(1)):
            raise Suppressed(because("already_there", "This turn is already remembered."))
        given, now = write.payload, clock.now()
        said = {"text": given["text"], "emotion": given["emotion"], "at": datetime.fromisoformat(given["at"])}
        new = MemoryRow(id=uuid4(), user_id=write.user_id, character_id=write.character_id, layer="kzg", **said)
        # Its life starts when it is learned: imported history would otherwise be over before it began.
        new.speaker, new.weight = given["speaker"], given["salience"]
        new.expires_at = now + weights.life_of(new.weight)
        same = db.get(MemoryRow, given["same_as"]) if given.get("same_as") else None
        if same and same.layer == "lzg":
            new.promoted_to, same = (
                same.id,
                db.scalar(select(MemoryRow).where(MemoryRow.promoted_to == same.id).limit(1)),
            )
        memory = same or twin_of(db, new, "kzg") or new
        if memory is new:
            db.add(new)
            db.flush()
            self._index.put(db, Document.of_memory(new))
        else:
            weights.reinforce(memory, now, at_least=new.weight)
        memory.promotable = memory.weight >= weights.PROMOTED_FROM
        source = {"user_id": write.user_id, "turn_id": write.turn_id, "salience": given["salience"]}
        db.add(MemorySourceRow(memory_id=memory.id, **source, **said))
        retell(db, self._index, memory)
        write.target_id = memory.id

    def _reinforce(self, db: Session, write: PendingWriteRow) -> None:
        memory = db.get(MemoryRow, write.target_id)
        if memory is None or memory.user_id != write.user_id:
            raise Suppressed(because("forgotten", "The memory is gone."))
        write.before = {name: plain(getattr(memory, name)) for name in _CHANGED_BY_USE}
        weights.reinforce(memory, clock.now())
        memory.promotable |= memory.layer == "kzg" and not memory.promoted_to and memory.weight >= weights.PROMOTED_FROM
