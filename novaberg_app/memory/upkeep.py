"""Promotes and expires memories, and notices a new embedder. All of it is safe to repeat, also twice at once."""

from contextlib import suppress

from sqlalchemy import delete, select, update

from novaberg_app import clock
from novaberg_app.errors import ModelError, NotFound
from novaberg_app.memory.long_term import promote
from novaberg_app.recall.index import Index, outside, owe_vectors
from novaberg_app.store.database import Database, lock_user
from novaberg_app.store.jobs import import_under_way, owe_reading
from novaberg_app.store.models.documents import DocumentRow
from novaberg_app.store.models.memory import EntryRow, MemoryRow
from novaberg_app.store.models.work import JobRow

_PER_ROUND = 100


def consolidate(database: Database, index: Index) -> None:
    """Promote strong KZG entries, and delete those whose time is up. The LZG fades without being written to."""
    is_due = (MemoryRow.promotable | (MemoryRow.expires_at <= clock.now())) & ~import_under_way(MemoryRow.user_id)
    with database.transaction() as db:
        due = db.execute(select(MemoryRow.user_id, MemoryRow.id).where(is_due).limit(_PER_ROUND)).all()
    for user_id, memory_id in due:
        with suppress(NotFound), database.transaction() as db:
            lock_user(db, user_id)
            entry = db.scalar(select(MemoryRow).where(MemoryRow.id == memory_id, is_due))
            if entry and entry.promotable:
                promote(db, index, entry)
            if entry and entry.expires_at and entry.expires_at <= clock.now():
                db.delete(entry)


def notice_embedder(database: Database, index: Index) -> None:
    """Add an embedding job for every user who has entries from another embedder, or from none."""
    try:
        space = index.embedder.space()
    except ModelError:
        return
    with database.transaction() as db:
        owners = db.scalars(select(EntryRow.user_id).where(outside(space)).distinct()).all()
        stale = (DocumentRow.embedder != space, DocumentRow.pages_indexed == DocumentRow.pages)
        for document in db.scalars(update(DocumentRow).where(*stale).values(pages_indexed=0).returning(DocumentRow)):
            owe_reading(db, document)
    for user_id in owners:
        with suppress(NotFound), database.transaction() as db:
            lock_user(db, user_id)
            # This is their retry; without it each round would leave one more failed job.
            db.execute(
                delete(JobRow).where(JobRow.user_id == user_id, JobRow.kind == "embed", JobRow.status == "failed")
            )
            owe_vectors(db, user_id)
