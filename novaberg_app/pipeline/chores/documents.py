"""Reads a document and indexes its passages, a few seconds' worth at a time, so that a restart loses nothing."""

from pathlib import Path
from typing import Any
from uuid import UUID

from sqlalchemy import delete, exists, insert, literal, select, update
from sqlalchemy.orm import Session

from novaberg_app.documents.extraction import Extract, extract
from novaberg_app.documents.library import file_of
from novaberg_app.documents.limits import Unreadable
from novaberg_app.documents.search import pages_of
from novaberg_app.errors import ModelError, Postponed, SetupError
from novaberg_app.nlp.reranker import fetch_reranker
from novaberg_app.recall.passages import passages_of
from novaberg_app.recall.terms import terms_of
from novaberg_app.store.jobs import import_under_way
from novaberg_app.store.models.base import Base, Json
from novaberg_app.store.models.documents import DocumentPageRow, DocumentRow, PassageRow
from novaberg_app.work.run import Run

_PAGES_INDEXED_AT_ONCE = 25


def read_document(run: Run) -> None:
    assert run.job is not None
    document = run.db.get(DocumentRow, UUID(run.job.state["document_id"]))
    if document is None or document.status != "running":
        return
    if run.db.scalar(select(import_under_way(literal(document.user_id)))):
        # An archive brings a document's parts and pages after its row.
        raise Postponed(1.0)
    try:
        (_read if document.pages_read < document.pages else _index)(run, document)
    except Unreadable as error:
        _store(run, document, error=error.cause)
    except SetupError:
        if not run.is_last_try:
            raise
        _store(run, document, error="download")


def _read(run: Run, document: DocumentRow) -> None:
    run.db.close()
    with file_of(run.services.database, document.id) as path:
        found = _extracted(run, path, document.pages_read)
    if not found.texts:
        raise Unreadable("broken")
    numbered = enumerate(found.texts, document.pages_read + 1)
    pages = [{"user_id": document.user_id, "number": number, "text": text} for number, text in numbered]
    _store(run, document, DocumentPageRow, pages, pages_read=document.pages_read + len(pages))
    run.again = True


def _extracted(run: Run, path: Path, first_index: int) -> Extract:
    found = extract(path, first_index)
    if found.texts or not found.needs_ocr:
        return found
    # Its package manager is large, and few workers ever need it.
    from novaberg_app import packages

    programs = packages.install("tesseract", ["tesseract >=5.3"], run.services.settings.cache)
    return extract(path, first_index, programs / "bin" / "tesseract")


def _index(run: Run, document: DocumentRow) -> None:
    first, last = document.pages_indexed + 1, min(document.pages_indexed + _PAGES_INDEXED_AT_ONCE, document.pages)
    has_text = exists().where(DocumentPageRow.document_id == document.id, DocumentPageRow.text != "")
    if not (run.db.scalar(select(has_text)) or (document.format == "picture" and run.services.model.abilities().sees)):
        raise Unreadable("no_text")
    pages = pages_of(run.db, document, first, last)
    rows: list[Json] = [
        {"page": page.number, "text": text, "terms": terms_of(text)}
        for page in pages
        for text in passages_of(page.text)
    ]
    run.db.close()
    fetch_reranker(run.services.settings.cache)
    embedder = run.services.index.embedder
    try:
        space = embedder.space()
        for row, embedding in zip(rows, embedder.embed([row["text"] for row in rows]), strict=True):
            row["embedding"] = embedding.vector
    except ModelError:
        # It is found by its words until the embedding server is back.
        space = ""
    earlier = (PassageRow.document_id == document.id, PassageRow.page.between(first, last))
    run.on_commit(lambda db: db.execute(delete(PassageRow).where(*earlier)))
    is_one_space = first == 1 or document.embedder == space
    _store(run, document, PassageRow, rows, pages_indexed=last, embedder=space if is_one_space else "")
    run.again = last < document.pages


def _store(
    run: Run, document: DocumentRow, table: type[Base] = PassageRow, rows: list[Json] | None = None, **columns: Any
) -> None:
    def store(db: Session) -> None:
        changed = update(DocumentRow).where(DocumentRow.id == document.id).values(**columns)
        # It may have been deleted meanwhile.
        if db.scalar(changed.returning(DocumentRow.id)) and rows:
            db.execute(insert(table), [row | {"document_id": document.id} for row in rows])

    run.on_commit(store)
