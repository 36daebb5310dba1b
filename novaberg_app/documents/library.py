"""Adds a file to a user's documents, gives it back, and forgets it."""

import base64
import hashlib
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PureWindowsPath
from tempfile import NamedTemporaryFile
from typing import IO
from uuid import UUID, uuid4

from sqlalchemy import func, insert, select, update
from sqlalchemy.orm import Session

from novaberg_app.documents.extraction import inspect
from novaberg_app.documents.limits import MAX_BYTES, Unreadable
from novaberg_app.domain.text import storable
from novaberg_app.memory.scrubbing import hide_turns, replies_that_recalled, scrub_answers
from novaberg_app.store.database import Database, lock_user
from novaberg_app.store.jobs import owe_reading
from novaberg_app.store.models.documents import DocumentPartRow, DocumentRow
from novaberg_app.store.models.memory import ForgottenRow
from novaberg_app.store.models.turns import TurnRow

MAX_TITLE_CHARACTERS = 200
_PART_BYTES = 2**17


def add_document(database: Database, user_id: UUID, file: IO[bytes], name: str, url: str | None = None) -> DocumentRow:
    """Store the file, and have a worker read it. One that is there already is returned. Raises `Unreadable`."""
    with NamedTemporaryFile() as copy:
        shutil.copyfileobj(file, copy)
        copy.flush()
        if (size := copy.tell()) > MAX_BYTES:
            raise Unreadable("too_large")
        found = inspect(Path(copy.name))
        copy.seek(0)
        digest = hashlib.file_digest(copy, "sha256").hexdigest()
        with database.transaction() as db:
            lock_user(db, user_id)
            row = db.scalar(select(DocumentRow).where(DocumentRow.user_id == user_id, DocumentRow.digest == digest))
            if row is None:
                path = PureWindowsPath(" ".join(storable(name).split()) or "Document")
                row = DocumentRow(id=uuid4(), user_id=user_id, format=found.format, pages=found.pages, url=url)
                row.title, row.file_name = path.stem[:MAX_TITLE_CHARACTERS], path.name[-MAX_TITLE_CHARACTERS:]
                row.size, row.digest = size, digest
                db.add(row)
                db.flush()
                _store_parts(db, row, copy)
            if row.status != "done":
                row.error = None
                owe_reading(db, row)
            return row


def _store_parts(db: Session, document: DocumentRow, file: IO[bytes]) -> None:
    file.seek(0)
    owners = {"user_id": document.user_id, "document_id": document.id}
    for number, block in enumerate(iter(partial(file.read, _PART_BYTES), b"")):
        db.execute(insert(DocumentPartRow).values(number=number, data=base64.b64encode(block).decode(), **owners))


def content_of(database: Database, document_id: UUID) -> Iterator[bytes]:
    parts = select(DocumentPartRow.data).where(DocumentPartRow.document_id == document_id)
    with database.session() as db:
        for data in db.scalars(parts.order_by(DocumentPartRow.number).execution_options(yield_per=16)):
            yield base64.b64decode(data)


@contextmanager
def file_of(database: Database, document_id: UUID) -> Iterator[Path]:
    """Yield the path of a temporary copy."""
    with NamedTemporaryFile() as file:
        file.writelines(content_of(database, document_id))
        file.flush()
        yield Path(file.name)


def forget_document(db: Session, document: DocumentRow) -> None:
    """Delete it with every stored passage. Her replies from it stay in the history, hidden from any model."""
    user_id = document.user_id
    lock_user(db, user_id)
    hide_turns(db, [reply.id for reply in replies_that_recalled(db, user_id, [document.id])])
    scrub_answers(db, user_id, [document.id])
    attached = (TurnRow.user_id == user_id, func.array_position(TurnRow.attachments, document.id).is_not(None))
    db.execute(update(TurnRow).where(*attached).values(attachments=func.array_remove(TurnRow.attachments, document.id)))
    db.merge(ForgottenRow(id=document.id, user_id=user_id))
    db.delete(document)
