"""Files that are being imported, and their reports."""

from typing import Literal
from uuid import UUID

from sqlalchemy import BigInteger, ForeignKey, Identity, Index, Text
from sqlalchemy.dialects.postgresql import JSONB
from sqlalchemy.orm import Mapped, mapped_column

from novaberg_app.store.models.base import Base, CharacterId, Json, Row, Stamp, UserId

FileFormat = Literal[
    "icalendar", "character_card", "chatgpt", "claude", "open_webui", "sillytavern", "lorebook", "archive"
]


class ImportRow(Row):
    __tablename__ = "imports"

    user_id: Mapped[UserId]
    character_id: Mapped[CharacterId] = mapped_column(doc="Who gets the chat history in the file.")
    format: Mapped[FileFormat] = mapped_column(Text)
    found: Mapped[Json] = mapped_column(default=dict, doc="Records in the file, by kind.")
    counts: Mapped[Json] = mapped_column(default=dict, doc="Those that were stored, by kind.")
    skipped: Mapped[list[Json]] = mapped_column(JSONB, default=list)
    changes: Mapped[Json] = mapped_column(default=dict, server_default="{}", doc="What it did to known events.")
    remaining: Mapped[int] = mapped_column(default=0)
    created_at: Mapped[Stamp]


class ImportBatchRow(Base):
    """Records that were read and checked, and wait to be stored. Any worker on any machine can take them."""

    __tablename__ = "import_batches"
    __table_args__ = (Index(None, "import_id", "rank", "id"),)

    id: Mapped[int] = mapped_column(BigInteger, Identity(), primary_key=True)
    import_id: Mapped[UUID] = mapped_column(ForeignKey("imports.id", ondelete="CASCADE"))
    rank: Mapped[float]
    kind: Mapped[str]
    character_id: Mapped[UUID | None] = mapped_column(doc="Who gets these records, if not the import's character.")
    records: Mapped[list[Json]] = mapped_column(JSONB)
