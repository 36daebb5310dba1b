"""Cuts a series in two at one of its occurrences, for changes to "this and all later ones"."""

from datetime import datetime, timedelta

from novaberg_app.agents.timeline import recurrence
from novaberg_app.agents.timeline.occurrences import by_key, wall
from novaberg_app.agents.timeline.series import Series, following
from novaberg_app.domain.write import Write
from novaberg_app.store.models.actions import EventRow
from novaberg_app.store.models.base import Json

_CARRIED_OVER = ("kind", "title", "description", "location", "all_day", "timezone", "language", "nag_minutes")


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
        return [Write("timeline", "delete" if changes is None else "update", changes or {}, target_id=event.id)]
    ending = Write("timeline", "update", before(event, key), target_id=event.id)
    if changes is None:
        return [ending]
    rest = later_ones(event, key)
    # The occurrence that was named takes the change, also if it had been changed by itself before.
    rest.exceptions = {name: own for name, own in rest.exceptions.items() if name != key}
    payload = {name: getattr(rest, name) for name in (*_CARRIED_OVER, "starts_at", "ends_at", "rrule")}
    payload |= {} if event.alarm_is_default else {"remind_seconds_before": event.remind_seconds_before}
    payload |= changes
    if rule := payload["rrule"]:
        payload |= following(rest, wall(payload["starts_at"], payload["timezone"]), payload["timezone"], rule)
    return [ending, Write("timeline", "create", payload)]
