"""A user's documents: the file, the text of each page, and the passages by which it is found."""

import base64
from typing import Literal
from uuid import UUID

from pgvector.sqlalchemy import HALFVEC
from sqlalchemy import BigInteger, Dialect, ForeignKey, Identity, Index, LargeBinary, Text, TypeDecorator
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.orm import Mapped, mapped_column

from novaberg_app.store.models.base import Base, Row, Stamp, UserId

DocumentFormat = Literal["pdf", "word", "text", "html", "picture"]


class Base64(TypeDecorator[str]):
    """Bytes in Postgres and text in Python, so that an archive holds them like any other column."""

    impl = LargeBinary
    cache_ok = True
    python_type = str

    def process_bind_param(self, value: str | None, dialect: Dialect) -> bytes | None:
        return None if value is None else base64.b64decode(value)

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> str | None:
        return None if value is None else base64.b64encode(value).decode()


def _of_a_document() -> Mapped[UUID]:
    return mapped_column(ForeignKey("documents.id", ondelete="CASCADE"))


class DocumentRow(Row):
    __tablename__ = "documents"
    __table_args__ = (Index(None, "user_id", "digest", unique=True),)

    user_id: Mapped[UUID] = mapped_column(ForeignKey("users.id", ondelete="CASCADE"))
    title: Mapped[str]
    file_name: Mapped[str]
    format: Mapped[DocumentFormat] = mapped_column(Text)
    size: Mapped[int]
    digest: Mapped[str] = mapped_column(doc="Of the file. The same file is stored once.")
    url: Mapped[str | None] = mapped_column(doc="The link behind which it was found.")
    pages: Mapped[int]
    pages_read: Mapped[int] = mapped_column(default=0)
    pages_indexed: Mapped[int] = mapped_column(default=0)
    embedder: Mapped[str] = mapped_column(default="", doc="The vector space of its passages.")
    error: Mapped[str | None] = mapped_column(doc="The code of the cause for which it cannot be read.")
    created_at: Mapped[Stamp]

    @property
    def status(self) -> Literal["running", "done", "failed"]:
        return "failed" if self.error else "done" if self.pages_indexed >= self.pages else "running"


class DocumentPartRow(Row):
    """A piece of the file, small enough that no reader or writer has to hold much of it."""

    __tablename__ = "document_parts"
    __table_args__ = (Index(None, "document_id", "number", unique=True),)

    user_id: Mapped[UserId]
    document_id: Mapped[UUID] = _of_a_document()
    number: Mapped[int]
    data: Mapped[str] = mapped_column(Base64)


class DocumentPageRow(Row):
    __tablename__ = "document_pages"
    __table_args__ = (Index(None, "document_id", "number", unique=True),)

    user_id: Mapped[UserId]
    document_id: Mapped[UUID] = _of_a_document()
    number: Mapped[int] = mapped_column(doc="Counted from 1.")
    text: Mapped[str]


class PassageRow(Base):
    """All of it is derived from its page, so an archive leaves it out."""

    __tablename__ = "passages"
    __table_args__ = (Index(None, "document_id", "page"),)

    id: Mapped[int] = mapped_column(BigInteger, Identity(), primary_key=True)
    document_id: Mapped[UUID] = _of_a_document()
    page: Mapped[int]
    embedding: Mapped[list[float] | None] = mapped_column(HALFVEC())
    terms: Mapped[list[str]] = mapped_column(ARRAY(Text))
    text: Mapped[str]
