"""Users, their keys and their characters."""

from datetime import datetime, time
from typing import Literal
from uuid import UUID

from sqlalchemy import ARRAY, BigInteger, ForeignKey, Text, UniqueConstraint, false
from sqlalchemy.orm import Mapped, mapped_column

from novaberg_app import clock
from novaberg_app.store.models.base import Row, Stamp, UserId

# A `link` signs in once and turns into a `session`, which is the page's cookie.
KeyScope = Literal["full", "calendar", "link", "session"]


class UserRow(Row):
    __tablename__ = "users"

    name: Mapped[str]
    timezone: Mapped[str]
    language: Mapped[str]
    impulses: Mapped[bool] = mapped_column(default=True)
    web: Mapped[bool] = mapped_column(default=False, server_default=false(), doc="She may search and open links.")
    web_decided: Mapped[bool] = mapped_column(default=False, server_default=false(), doc="Then she asks no more.")
    quiet_from: Mapped[time] = mapped_column(default=time(22))
    quiet_until: Mapped[time] = mapped_column(default=time(8))
    default_alarm_minutes: Mapped[int | None] = mapped_column(server_default="30", doc="None if switched off.")
    guessed: Mapped[list[str]] = mapped_column(
        ARRAY(Text), server_default="{}", doc="The settings that were taken from the server's machine."
    )
    last_seq: Mapped[int] = mapped_column(BigInteger, default=0)
    created_at: Mapped[Stamp]

    def is_quiet_at(self, moment: datetime) -> bool:
        now, start, end = clock.to_local(moment, self.timezone).time(), self.quiet_from, self.quiet_until
        return start <= now < end if start <= end else not end <= now < start


class KeyRow(Row):
    __tablename__ = "keys"

    user_id: Mapped[UserId]
    name: Mapped[str]
    scope: Mapped[KeyScope] = mapped_column(Text)
    digest: Mapped[str] = mapped_column(unique=True)
    created_at: Mapped[Stamp]
    expires_at: Mapped[datetime | None]
    made_by: Mapped[UUID | None] = mapped_column(
        ForeignKey("keys.id", ondelete="CASCADE"), index=True, doc="A link ends with the key that asked for it."
    )
    used_at: Mapped[datetime | None] = mapped_column(doc="To the nearest ten minutes.")


class CharacterRow(Row):
    """One pair. The prompt's history holds the turns from `window_start` on; `summary` tells of those before."""

    __tablename__ = "characters"
    __table_args__ = (UniqueConstraint("user_id", "slug"),)

    user_id: Mapped[UserId]
    slug: Mapped[str]
    name: Mapped[str]
    persona: Mapped[str]
    greeting: Mapped[str] = mapped_column(default="", server_default="", doc="Shown in the empty chat.")
    shares_data: Mapped[bool]
    window_start: Mapped[int] = mapped_column(BigInteger, default=0)
    summary: Mapped[str] = mapped_column(default="")
    summary_through: Mapped[int] = mapped_column(BigInteger, default=0)
    created_at: Mapped[Stamp]
