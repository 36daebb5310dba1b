"""Calendars that a user subscribes to, and where imported events came from."""

from datetime import datetime
from uuid import UUID

from sqlalchemy import ForeignKey, Index
from sqlalchemy.dialects.postgresql import JSONB
from sqlalchemy.orm import Mapped, mapped_column

from novaberg_app.store.models.base import Json, Row, Stamp, UserId


class CalendarRow(Row):
    """A subscription. Its address and password are sealed by the `Vault`, and go into no log and no archive."""

    __tablename__ = "calendars"

    user_id: Mapped[UserId]
    name: Mapped[str]
    url: Mapped[str]
    username: Mapped[str | None]
    password: Mapped[str | None]
    validators: Mapped[Json] = mapped_column(default=dict, doc="The headers that make the next request conditional.")
    checked_at: Mapped[datetime | None] = mapped_column(doc="When the last try began.")
    synced_at: Mapped[datetime | None] = mapped_column(doc="When a try last succeeded.")
    error: Mapped[str | None]
    skipped: Mapped[list[Json]] = mapped_column(JSONB, default=list)
    created_at: Mapped[Stamp]


class EventOriginRow(Row):
    """An event as a file last had it, in digests. It outlives the event, so that a deleted one stays deleted."""

    __tablename__ = "event_origins"
    __table_args__ = (Index(None, "user_id", "family"),)

    user_id: Mapped[UUID] = mapped_column(ForeignKey("users.id", ondelete="CASCADE"))
    event_id: Mapped[UUID]
    family: Mapped[str] = mapped_column(doc="Of the UID.")
    part: Mapped[str] = mapped_column(doc="Of the name that it has among the events of one entry.")
    calendar: Mapped[str] = mapped_column(doc="Of the name of the calendar.")
    digests: Mapped[Json]
    sequence: Mapped[int]
    modified: Mapped[str] = mapped_column(doc="LAST-MODIFIED as written, or empty.")
    cancelled: Mapped[bool]
