"""An event, or one occurrence of a series, as the API takes and shows it."""

import re
from collections.abc import Iterable
from datetime import date, datetime
from typing import Any
from uuid import UUID

from marshmallow import Schema, fields, validate
from sqlalchemy import select
from sqlalchemy.orm import Session, defer

from novaberg_app import clock
from novaberg_app.api.schemas.common import (
    CauseSchema,
    DayOrMoment,
    Moment,
    PageQuery,
    Text,
    choice,
    flag,
    timezone_field,
)
from novaberg_app.api.stale import Expecting
from novaberg_app.caldav.conflicts import both_sides
from novaberg_app.domain.event import MAX_TITLE_CHARACTERS, ConflictField, EventKind
from novaberg_app.domain.turn import MAX_MESSAGE_CHARACTERS
from novaberg_app.domain.write import Source
from novaberg_app.store.models.actions import EventRow
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.calendars import CalendarEntryRow, CalendarRow
from novaberg_app.timeline.alarms import alarm_of
from novaberg_app.timeline.occurrences import Occurrence

YEAR_IN_MINUTES = 366 * 24 * 60


class _InQuery(DayOrMoment):
    def _deserialize(self, value: Any, attr: str | None, data: Any, **options: Any) -> date | datetime:
        # The plus of an offset that was not escaped arrives as a space.
        mended = re.sub(r"(T[\d:.]+) (?=\d\d:?\d\d$)", r"\1+", value) if isinstance(value, str) else value
        return super()._deserialize(mended, attr, data, **options)


class EventsQuery(PageQuery):
    start = _InQuery(data_key="from", metadata={"description": "With `from` or `to`, the list holds occurrences."})
    end = _InQuery(data_key="to", metadata={"description": "A date counts in full. A year after `from` if left out."})
    conflicts = fields.Boolean(metadata={"description": "Without `from` and `to`: only events with a conflict."})


class OccurrenceQuery(Schema):
    occurrence = _InQuery(allow_none=True, metadata={"description": "As in the list, or its date: only that one."})


class ScopeQuery(OccurrenceQuery):
    following = fields.Boolean(metadata={"description": "With `occurrence`: that one and all later ones."})
    whole = fields.Boolean(metadata={"description": "Without `occurrence`: also the other parts of a split series."})


class _EventFields(Schema):
    kind = choice(EventKind)
    title = Text(MAX_TITLE_CHARACTERS)
    description = Text(MAX_MESSAGE_CHARACTERS, blank=True)
    location = Text(MAX_TITLE_CHARACTERS, blank=True)
    all_day = flag()
    timezone = timezone_field()
    starts_at = DayOrMoment(metadata={"description": "A date if all-day."})
    ends_at = DayOrMoment(allow_none=True, metadata={"description": "If all-day, the last day that belongs to it."})
    rrule = Text(500, allow_none=True, metadata={"examples": ["FREQ=WEEKLY;BYDAY=MO"]})
    remind_at = Moment(allow_none=True)
    remind_minutes_before = fields.Integer(
        allow_none=True, strict=True, validate=validate.Range(-YEAR_IN_MINUTES, YEAR_IN_MINUTES)
    )
    nag_minutes = fields.Integer(
        allow_none=True,
        strict=True,
        validate=validate.Range(1, 24 * 60),
        metadata={"description": "Once it has rung, it rings again at this interval until it is done."},
    )
    done = flag(metadata={"description": "An event that is done no longer reminds."})
    calendar_id = fields.UUID(
        allow_none=True,
        metadata={"description": "Its subscription or linked calendar. A new appointment goes to the default one."},
    )


class NewEventSchema(_EventFields):
    title = Text(MAX_TITLE_CHARACTERS, required=True)
    starts_at = DayOrMoment(metadata={"description": "A date if all-day. Required, unless there is a `remind_at`."})
    character = Text(64, metadata={"description": "Who reminds of it; Nova if left out."})


class EventChangeSchema(_EventFields, OccurrenceQuery, Expecting):
    snoozed_until = Moment(allow_none=True, metadata={"description": "Remind once more at this time."})


class SyncSchema(CauseSchema):
    state = choice(("synced", "waiting"))
    error = fields.String(allow_none=True, metadata={"description": "Why the last try to send it failed."})
    error_code = fields.String(allow_none=True)


class VersionSchema(_EventFields):
    class Meta:
        exclude = ("kind", "timezone", "remind_at", "nag_minutes", "done", "calendar_id")


class ConflictSchema(Schema):
    id = fields.String()
    field = choice(ConflictField)
    here = fields.Nested(VersionSchema, allow_none=True, metadata={"description": "With your edit; null if deleted."})
    there = fields.Nested(VersionSchema, allow_none=True, metadata={"description": "As the server has it."})


class ChoiceSchema(Schema):
    keep = choice(("here", "there"), required=True)


class EventSchema(EventChangeSchema):
    id = fields.UUID(required=True)
    source = choice(Source, required=True)
    calendar = fields.String(allow_none=True, metadata={"description": "The name of its calendar."})
    read_only = fields.Boolean(metadata={"description": "Only its alarm can be changed here."})
    sync = fields.Nested(SyncSchema, allow_none=True, metadata={"description": "Null outside of linked calendars."})
    conflicts = fields.List(fields.Nested(ConflictSchema))


def shown_events(db: Session, occurrences: Iterable[Occurrence]) -> list[Json]:
    """Return the occurrences, each with its calendar and how far it is synced."""
    occurrences = list(occurrences)
    events = {each.event.id: each.event for each in occurrences if each.event.calendar_id}
    names: dict[UUID | None, str] = {}
    states: dict[tuple[UUID | None, UUID | None], Json] = {}
    if events:
        calendars = CalendarRow.id.in_({event.calendar_id for event in events.values()})
        names = {row.id: row.name for row in db.scalars(select(CalendarRow).where(calendars))}
        entries = select(CalendarEntryRow).where(CalendarEntryRow.event_id.in_(events))
        for entry in db.scalars(entries.options(defer(CalendarEntryRow.text))):
            state = {"state": "waiting" if entry.try_after else "synced"}
            states[entry.event_id, entry.calendar_id] = state | {"error": entry.error, "error_code": entry.error_code}

    def of_its_calendar(event: EventRow) -> Json:
        sync = states.get((event.id, event.calendar_id))
        return {
            "calendar": names.get(event.calendar_id),
            "read_only": bool(event.calendar_id) and sync is None,
            "sync": sync,
            "conflicts": [_shown_conflict(event, each) for each in event.conflicts],
        }

    return [shown_event(each) | of_its_calendar(each.event) for each in occurrences]


def _shown_conflict(event: EventRow, conflict: Json) -> Json:
    here, there = (side and shown_event(side) for side in both_sides(event, conflict))
    return {"id": conflict["id"], "field": conflict["field"], "here": here, "there": there}


def shown_event(occurrence: Occurrence) -> Json:
    event, zone = occurrence.event, occurrence.event.timezone
    alarm = alarm_of(occurrence)
    original = datetime.fromisoformat(occurrence.key) if occurrence.key else None
    copied = (
        "id",
        "kind",
        "timezone",
        "rrule",
        "source",
        "done",
        "snoozed_until",
        "nag_minutes",
        "calendar_id",
    )
    shown = {name: getattr(event, name) for name in copied} | {
        **{name: getattr(occurrence, name) for name in ("title", "description", "location", "all_day")},
        "starts_at": occurrence.starts_at,
        "ends_at": occurrence.ends_at,
        "occurrence": original and clock.to_utc(original, zone),
        "remind_at": alarm,
        "remind_minutes_before": alarm and round((occurrence.starts_at - alarm).total_seconds() / 60),
    }
    if occurrence.all_day:
        shown |= {"starts_at": occurrence.day(zone), "ends_at": occurrence.ends_at and occurrence.last_day(zone)}
    return shown | {"occurrence": original and original.date()} if event.all_day else shown
