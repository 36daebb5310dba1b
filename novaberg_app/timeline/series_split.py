"""Cuts a series in two at one of its occurrences, for changes to "this and all later ones"."""

from datetime import datetime, timedelta
from uuid import UUID

from sqlalchemy import select
from sqlalchemy.orm import Session

from novaberg_app.domain.write import Write
from novaberg_app.store.models.actions import EventRow
from novaberg_app.store.models.base import Json
from novaberg_app.store.snapshots import plain
from novaberg_app.timeline.occurrences import by_key, wall
from novaberg_app.timeline.series import Series, following
from novaberg_app.times import recurrence

_TIMES = ("starts_at", "ends_at")
_CARRIED_OVER = ("kind", "title", "description", "location", "all_day", "timezone", "language", "nag_minutes")


def series_of(event: EventRow) -> UUID:
    """Return what all parts of a split series have in common."""
    return event.series_id or event.id


def other_parts(db: Session, event: EventRow, *, later: bool = False) -> list[EventRow]:
    if not event.series_id:
        return []
    parts = (EventRow.user_id == event.user_id, EventRow.series_id == series_of(event), EventRow.id != event.id)
    found = db.scalars(select(EventRow).where(*parts).order_by(EventRow.starts_at))
    return [each for each in found if not later or each.starts_at > event.starts_at]


def is_first(event: EventRow, key: str) -> bool:
    series = Series.of(event)
    return next(series.starts(series.start, datetime.fromisoformat(key)), None) is None


def before(event: EventRow, key: str) -> Json:
    """Return the payload that ends a series before this occurrence."""
    series, cut = Series.of(event), datetime.fromisoformat(key)
    if event.all_day:
        rule = f"{series.endless.rule};UNTIL={cut - timedelta(days=1):%Y%m%d}"
    else:
        rule = recurrence.ending_at(series.endless.rule, cut - timedelta(seconds=1), series.zone)
    return {"rrule": rule, "exceptions": {name: own for name, own in event.exceptions.items() if name < key}}


def onward(event: EventRow, key: str) -> Json:
    """Return the times, rule and exceptions of a series that has this occurrence and the later ones."""
    series = Series.of(event)
    parts = series.parts
    if "COUNT" in parts:
        passed = sum(1 for _ in series.starts(series.start, datetime.fromisoformat(key)))
        parts["COUNT"] = str(max(int(parts["COUNT"]) - passed, 1))
    regular = by_key(
        EventRow(timezone=event.timezone, starts_at=event.starts_at, ends_at=event.ends_at, exceptions={}), key
    )
    return {
        "starts_at": regular.starts_at,
        "ends_at": regular.ends_at,
        "rrule": recurrence.rule_of(parts),
        "exceptions": {name: own for name, own in event.exceptions.items() if name >= key},
    }


def later_ones(event: EventRow, key: str) -> EventRow:
    """Return the occurrence and the later ones as a series that is not stored."""
    return EventRow(**{name: getattr(event, name) for name in _CARRIED_OVER}, **onward(event, key))


def writes_from(event: EventRow, key: str, changes: Json | None) -> list[Write]:
    """Return the writes that change the occurrence and all later ones, or with None delete them."""
    if is_first(event, key):
        if changes is None:
            return [Write("timeline", "delete", target_id=event.id)]
        return [Write("timeline", "update", changes | _exceptions_after(event, key, changes), target_id=event.id)]
    if changes is None:
        return [Write("timeline", "update", before(event, key), target_id=event.id)]
    both = {"series_id": series_of(event)}
    ending, rest = Write("timeline", "update", before(event, key) | both, target_id=event.id), later_ones(event, key)
    rest.exceptions = _taking(changes, key, rest.exceptions)
    payload = {name: getattr(rest, name) for name in (*_CARRIED_OVER, "starts_at", "ends_at", "rrule")}
    payload |= {} if event.alarm_is_default else {"remind_seconds_before": event.remind_seconds_before}
    payload |= {"calendar_id": event.calendar_id} | changes | both
    if rule := payload["rrule"]:
        payload |= following(rest, wall(payload["starts_at"], payload["timezone"]), payload["timezone"], rule)
    return [ending, Write("timeline", "create", payload)]


def _taking(changes: Json, key: str, exceptions: Json) -> Json:
    """The occurrence that was named takes the change, and keeps whatever else it had of its own."""
    others, own = {name: each for name, each in exceptions.items() if name != key}, exceptions.get(key)
    if own is None:
        return others
    times = plain({name: changes.get(name) for name in _TIMES} if "starts_at" in changes else {})
    kept = {name: value for name, value in own.items() if name not in changes} | times
    return others if times and kept.keys() <= {*_TIMES} else others | {key: kept}


def _exceptions_after(event: EventRow, key: str, changes: Json) -> Json:
    """Return the rule and the exceptions of a series that is changed from its first date on."""
    if key not in event.exceptions:
        return {}
    rest = later_ones(event, key)
    rest.exceptions, zone = _taking(changes, key, event.exceptions), changes.get("timezone", event.timezone)
    rule = changes.get("rrule", event.rrule)
    return following(rest, wall(changes.get("starts_at", rest.starts_at), zone), zone, rule) if rule else {}
