"""Where a user's reminders and impulses go, what has arrived from there, and the server's own secrets."""

from datetime import datetime
from uuid import UUID

from sqlalchemy import ForeignKey, func
from sqlalchemy.orm import Mapped, mapped_column

from novaberg_app.store.models.base import Base, Json, ReasonText, Row, UserId


class ChannelRow(Row):
    """It belongs to one server, so an archive leaves it out."""

    __tablename__ = "channels"

    user_id: Mapped[UserId]
    key_id: Mapped[UUID | None] = mapped_column(
        ForeignKey("keys.id", ondelete="CASCADE"), index=True, doc="The signed-in browser with which it ends."
    )
    kind: Mapped[str]
    name: Mapped[str]
    address: Mapped[str | None] = mapped_column(index=True, doc="A secret. None until the channel is linked.")
    details: Mapped[Json] = mapped_column(default=dict)
    error: Mapped[str | None] = mapped_column(ReasonText, doc="Why nothing can be received from it.")
    created_at: Mapped[datetime] = mapped_column(server_default=func.now())


class ArrivalRow(Row):
    """A message from a channel. Once it is answered its content goes, and its key stays to tell a second copy."""

    __tablename__ = "arrivals"

    channel_id: Mapped[UUID] = mapped_column(ForeignKey("channels.id", ondelete="CASCADE"), index=True)
    key: Mapped[str] = mapped_column(unique=True)
    content: Mapped[Json | None]
    tries: Mapped[int] = mapped_column(default=0)
    try_after: Mapped[datetime] = mapped_column(server_default=func.now())
    created_at: Mapped[datetime] = mapped_column(server_default=func.now())


class ServerSecretRow(Base):
    __tablename__ = "server_secrets"

    name: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[str]
