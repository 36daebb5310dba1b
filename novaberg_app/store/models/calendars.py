"""Calendars that a user subscribes to or has linked, and where imported events came from."""

from datetime import datetime
from typing import Literal
from uuid import UUID

from sqlalchemy import ARRAY, ForeignKey, Index, Text, Uuid, false
from sqlalchemy.dialects.postgresql import JSONB
from sqlalchemy.orm import Mapped, mapped_column

from novaberg_app.store.models.base import Json, ReasonText, Row, Stamp, UserId

Ringer = Literal["both", "novaberg", "calendar"]


class CalendarRow(Row):
    """A subscription, or if `writable` a calendar that is linked by CalDAV.

    Its address and password are sealed by the `Vault`, and go into no log and no archive.
    """

    __tablename__ = "calendars"
    __table_args__ = (Index("ix_calendars_default", "user_id", unique=True, postgresql_where="is_default"),)

    user_id: Mapped[UserId]
    name: Mapped[str]
    url: Mapped[str]
    username: Mapped[str | None]
    password: Mapped[str | None]
    writable: Mapped[bool] = mapped_column(default=False, server_default=false())
    is_default: Mapped[bool] = mapped_column(default=False, server_default=false(), doc="New appointments go here.")
    read_only: Mapped[bool] = mapped_column(default=False, server_default=false(), doc="As its server says.")
    rings: Mapped[Ringer] = mapped_column(Text, default="both", server_default="both")
    validators: Mapped[Json] = mapped_column(default=dict, doc="Headers or tokens to ask only for what has changed.")
    checked_at: Mapped[datetime | None] = mapped_column(doc="When the last try began.")
    synced_at: Mapped[datetime | None] = mapped_column(doc="When a try last succeeded.")
    error: Mapped[str | None] = mapped_column(ReasonText)
    error_code: Mapped[str | None]
    skipped: Mapped[list[Json]] = mapped_column(JSONB, default=list)
    created_at: Mapped[Stamp]


class CalendarEntryRow(Row):
    """One file of a linked calendar, as its server last had it. Those with `try_after` are the outbox."""

    __tablename__ = "calendar_entries"
    __table_args__ = (
        Index(None, "calendar_id", "name", unique=True),
        Index(None, "user_id", "uid"),
        Index("ix_calendar_entries_owed", "try_after", postgresql_where="try_after IS NOT NULL"),
    )

    user_id: Mapped[UUID] = mapped_column(ForeignKey("users.id", ondelete="CASCADE"))
    calendar_id: Mapped[UUID] = mapped_column(ForeignKey("calendars.id", ondelete="CASCADE"))
    name: Mapped[str] = mapped_column(doc="The last part of its address.")
    uid: Mapped[str] = mapped_column(default="")
    text: Mapped[str] = mapped_column(default="")
    etag: Mapped[str | None] = mapped_column(doc="None while it is not on the server, and empty if it is not known.")
    event_id: Mapped[UUID | None] = mapped_column(index=True, doc="No foreign key: it outlives a deleted event.")
    copies: Mapped[list[UUID]] = mapped_column(ARRAY(Uuid), default=list, doc="Its events, if they cannot be changed.")
    was_here_first: Mapped[bool] = mapped_column(default=False, doc="Its event stays when the calendar is unlinked.")
    unanswered: Mapped[list[Json]] = mapped_column(
        JSONB, default=list, doc="Versions that were sent and may have arrived. An empty one is a deletion."
    )
    skipped: Mapped[list[Json]] = mapped_column(JSONB, default=list)
    try_after: Mapped[datetime | None] = mapped_column(doc="By the database's clock.")
    tries: Mapped[int] = mapped_column(default=0)
    error: Mapped[str | None] = mapped_column(ReasonText)
    error_code: Mapped[str | None]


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
