"""Notes and lists, who shares them, and invitations."""

from datetime import datetime
from typing import Annotated
from uuid import UUID

from sqlalchemy import ForeignKey, UniqueConstraint, false, func
from sqlalchemy.dialects.postgresql import JSONB
from sqlalchemy.orm import Mapped, mapped_column

from novaberg_app.store.models.base import Json, Row, Stamp, UserId

NoteId = Annotated[UUID, mapped_column(ForeignKey("notes.id", ondelete="CASCADE"), index=True)]


class NoteRow(Row):
    """`user_id` is the owner. Before an account is deleted, a trigger hands its shared notes to their next member."""

    __tablename__ = "notes"

    user_id: Mapped[UserId]
    title: Mapped[str]
    text: Mapped[str] = mapped_column(default="")
    items: Mapped[list[Json]] = mapped_column(JSONB, default=list, doc="See agents/notes/items.py.")
    was_shared: Mapped[bool] = mapped_column(
        default=False, server_default=false(), doc="It may hold other people's words, even if they have left."
    )
    created_at: Mapped[Stamp]
    updated_at: Mapped[Stamp]


class NoteMemberRow(Row):
    """Somebody who has joined a note. Its owner has no such row."""

    __tablename__ = "note_members"
    __table_args__ = (UniqueConstraint("note_id", "user_id"),)

    user_id: Mapped[UserId]
    note_id: Mapped[NoteId]
    joined_at: Mapped[datetime] = mapped_column(server_default=func.now())


class NoteChoiceRow(Row):
    """The note that a user means, of several with one name."""

    __tablename__ = "note_choices"
    __table_args__ = (UniqueConstraint("note_id", "user_id"),)

    user_id: Mapped[UserId]
    note_id: Mapped[NoteId]


class InvitationRow(Row):
    """Lets one person join a note, open an account, or both. `user_id` has made it."""

    __tablename__ = "invitations"

    user_id: Mapped[UserId]
    note_id: Mapped[NoteId | None]
    opens_account: Mapped[bool]
    digest: Mapped[str] = mapped_column(unique=True)
    created_at: Mapped[Stamp]
    expires_at: Mapped[datetime]
