"""Payloads for the timeline store, from times as people and files give them."""

from datetime import date, datetime, timedelta

from novaberg_app import clock
from novaberg_app.domain.write import Write
from novaberg_app.store.models.actions import EventRow
from novaberg_app.store.models.base import Json
from novaberg_app.timeline.occurrences import Occurrence, wall
from novaberg_app.times import recurrence


def times_payload(start: date | datetime, end: date | datetime | None, zone: str) -> Json:
    """A date as `start` makes an all-day event. A date as `end` is the last day that belongs to the event."""
    if end is not None and not (isinstance(end, datetime) and isinstance(start, datetime)):
        end = (end.date() if isinstance(end, datetime) else end) + timedelta(days=1)
    return {
        "all_day": not isinstance(start, datetime),
        "timezone": zone,
        "starts_at": _moment(start, zone),
        "ends_at": _moment(end, zone) if end else None,
    }


def moved_payload(occurrence: Occurrence, start: date | datetime, zone: str) -> Json:
    """Return the same length from another start. Between all-day and timed, no length carries over."""
    payload = times_payload(start, None, zone)
    if occurrence.ends_at and payload["all_day"] == occurrence.all_day:
        old_zone = occurrence.event.timezone
        length = wall(occurrence.ends_at, old_zone) - wall(occurrence.starts_at, old_zone)
        payload["ends_at"] = clock.to_utc(wall(payload["starts_at"], zone) + length, zone)
    return payload


def keeping_the_hour(payload: Json, wanted: datetime) -> Json:
    """Return what a series needs that starts at a time which the clocks skip, so that only its first date shifts."""
    zone = payload["timezone"]
    shift = wall(payload["starts_at"], zone) - wanted.replace(tzinfo=None)
    if wanted.tzinfo or not shift or not (rule := recurrence.at_the_hour(payload["rrule"], wanted.time())):
        return {}
    return {"rrule": rule, "ends_at": payload["ends_at"] and clock.to_utc(wall(payload["ends_at"], zone) + shift, zone)}


def done_payload(event: EventRow) -> Json:
    """ "Done" ends a single reminder or deadline. Of an appointment or a series it ends only the alarm."""
    is_a_task = event.kind in ("reminder", "deadline") and not event.rrule
    return {"snoozed_until": None, "done": is_a_task}


def write_to(action: str, occurrence: Occurrence, payload: Json) -> Write:
    one = {"occurrence": occurrence.key} if occurrence.key else {}
    return Write("timeline", action, payload | one, target_id=occurrence.event.id)


def _moment(value: date | datetime, zone: str) -> datetime:
    return clock.to_utc(value, zone) if isinstance(value, datetime) else clock.start_of_day(value, zone)
