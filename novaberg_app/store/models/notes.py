"""Notes and lists."""

from sqlalchemy.dialects.postgresql import JSONB
from sqlalchemy.orm import Mapped, mapped_column

from novaberg_app.store.models.base import Json, Row, Stamp, UserId


class NoteRow(Row):
    __tablename__ = "notes"

    user_id: Mapped[UserId]
    title: Mapped[str]
    text: Mapped[str] = mapped_column(default="")
    items: Mapped[list[Json]] = mapped_column(JSONB, default=list, doc='Each is {"text", "done"}.')
    created_at: Mapped[Stamp]
    updated_at: Mapped[Stamp]
