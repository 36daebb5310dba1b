"""Declares documents. Questions about them are answered by the tool of the same name."""

from sqlalchemy.orm import object_session

from novaberg_app.agents.capability import Capability
from novaberg_app.store.jobs import owe_reading
from novaberg_app.store.models.base import Row
from novaberg_app.store.models.documents import DocumentPageRow, DocumentPartRow, DocumentRow
from novaberg_app.store.sections import Section


def _index_again(row: Row) -> None:
    if isinstance(row, DocumentRow) and (db := object_session(row)):
        owe_reading(db, row)


DOCUMENTS = Capability(
    name="documents",
    sections={
        "documents": Section(DocumentRow, ("created_at",), ("pages_indexed", "embedder")),
        "document_parts": Section(DocumentPartRow, ("document_id", "number")),
        "document_pages": Section(DocumentPageRow, ("document_id", "number")),
    },
    restored=_index_again,
    routes=("novaberg_app.routes.documents:uploads", "novaberg_app.routes.documents:blueprint"),
)
