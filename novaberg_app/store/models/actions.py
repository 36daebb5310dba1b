"""Events, directives, and the deliveries to channels."""

from datetime import date, datetime
from typing import Literal
from uuid import UUID

from sqlalchemy import ARRAY, ForeignKey, Index, Text, false, func, text
from sqlalchemy.dialects.postgresql import JSONB
from sqlalchemy.orm import Mapped, mapped_column

from novaberg_app.domain.event import EventKind
from novaberg_app.domain.write import Source
from novaberg_app.store.models.base import CharacterId, Json, ReasonText, Row, Stamp, TurnId, UserId

DeliveryState = Literal["pending", "sent", "failed"]


class EventRow(Row):
    """One event, or a series. An all-day event runs from midnight to midnight in its zone."""

    __tablename__ = "events"
    __table_args__ = (
        Index(None, "user_id", "starts_at"),
        Index(None, "user_id", "uid", unique=True, postgresql_where=text("uid IS NOT NULL")),
        Index(None, "last_alarm_at", postgresql_where=text("last_alarm_at IS NOT NULL")),
        Index(None, "next_alarm_at", postgresql_where=text("next_alarm_at IS NOT NULL")),
    )

    user_id: Mapped[UUID] = mapped_column(ForeignKey("users.id", ondelete="CASCADE"))
    character_id: Mapped[UUID | None] = mapped_column(
        ForeignKey("characters.id", ondelete="SET NULL"), index=True, doc="Who booked it, and so who reminds of it."
    )
    kind: Mapped[EventKind] = mapped_column(Text, default="appointment")
    title: Mapped[str]
    description: Mapped[str] = mapped_column(default="")
    location: Mapped[str] = mapped_column(default="")
    all_day: Mapped[bool] = mapped_column(default=False)
    timezone: Mapped[str]
    starts_at: Mapped[datetime]
    ends_at: Mapped[datetime | None]
    rrule: Mapped[str | None]
    exceptions: Mapped[Json] = mapped_column(
        default=dict, doc="By `occurrence_key`: null for a skipped one, else its own times and what else differs."
    )
    source: Mapped[Source] = mapped_column(Text, default="explicit")
    uid: Mapped[str | None] = mapped_column(doc="The id that it has in other calendars.")
    series_id: Mapped[UUID | None] = mapped_column(doc="The same for all parts of a series that was split.")
    done: Mapped[bool] = mapped_column(default=False)
    language: Mapped[str | None] = mapped_column(doc="Of the request, and so of the reminder.")
    remind_seconds_before: Mapped[float | None] = mapped_column(doc="Negative for an alarm after the start.")
    alarm_is_default: Mapped[bool] = mapped_column(
        default=False, server_default=false(), doc="`remind_seconds_before` follows the user's setting."
    )
    snoozed_until: Mapped[datetime | None]
    nag_minutes: Mapped[int | None] = mapped_column(doc="It rings again at this interval until it is done.")
    last_alarm_at: Mapped[datetime | None] = mapped_column(doc="When the alarm that was delivered last was due.")
    next_alarm_at: Mapped[datetime | None] = mapped_column(doc="Derived by `alarms.schedule`.")
    calendar_id: Mapped[UUID | None] = mapped_column(
        ForeignKey("calendars.id", ondelete="CASCADE"), index=True, doc="Its subscription or linked calendar."
    )
    agreed: Mapped[Json | None] = mapped_column(doc="How it stood `here` and `there` when it was last synced.")
    conflicts: Mapped[list[Json]] = mapped_column(
        JSONB, default=list, server_default="[]", doc="The user's edits that met another one on the server."
    )
    sequence: Mapped[int] = mapped_column(server_default="0", doc="A trigger counts the changes, for the feed.")
    changed_at: Mapped[datetime | None] = mapped_column(doc="Set by the same trigger.")
    created_at: Mapped[Stamp]


class EventTraceRow(Row):
    """Where an event stood before it was moved, deleted or declined, so that no implicit write puts it back."""

    __tablename__ = "event_traces"

    user_id: Mapped[UserId]
    day: Mapped[date]
    words: Mapped[list[str]] = mapped_column(ARRAY(Text), doc="Digests of the title's words, never the words.")


class DirectiveRow(Row):
    __tablename__ = "directives"

    user_id: Mapped[UserId]
    character_id: Mapped[CharacterId]
    text: Mapped[str]
    created_at: Mapped[Stamp]


class NotificationRow(Row):
    """The delivery of one turn to one channel. The times are the database's."""

    __tablename__ = "notifications"
    __table_args__ = (Index("ix_notifications_owed", "try_after", postgresql_where=text("state = 'pending'")),)

    user_id: Mapped[UserId]
    turn_id: Mapped[TurnId]
    tries: Mapped[int] = mapped_column(default=0)
    try_after: Mapped[datetime] = mapped_column(server_default=func.now())
    channel_id: Mapped[UUID | None] = mapped_column(
        ForeignKey("channels.id", ondelete="CASCADE"), index=True, doc="None for NOVABERG_NOTIFY_URL."
    )
    state: Mapped[DeliveryState] = mapped_column(Text, server_default="pending")
    parts_sent: Mapped[int] = mapped_column(server_default="0")
    error: Mapped[str | None] = mapped_column(ReasonText)
    created_at: Mapped[datetime] = mapped_column(server_default=func.now())
