"""iCalendar out: the feed that calendar apps subscribe to."""

from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime, time
from functools import cache

from icalendar import Alarm, Calendar, Event, Timezone, vRecur

from novaberg_app import __version__, clock
from novaberg_app.store.models.actions import EventRow
from novaberg_app.timeline.alarms import alarm_of
from novaberg_app.timeline.occurrences import Occurrence, by_key, key_of, whole
from novaberg_app.timeline.outbox import OWN_UID_SUFFIX
from novaberg_app.timeline.series import Series
from novaberg_app.times import recurrence

PRODUCT = f"-//Novaberg//Novaberg {__version__}//EN"


def feed_of(events: Iterable[EventRow]) -> bytes:
    calendar = Calendar()
    calendar.add("prodid", PRODUCT)
    calendar.add("version", "2.0")
    calendar.add("x-wr-calname", "Novaberg")
    calendar.add("x-published-ttl", "PT15M")
    listed = [event for event in events if event.kind != "briefing" and not event.calendar_id]
    for zone in sorted({event.timezone for event in listed if _is_zoned(event)}):
        calendar.add_component(zone_definition(zone))
    for event in listed:
        for component in _components(event):
            calendar.add_component(component)
    return bytes(calendar.to_ical())


@cache
def zone_definition(zone: str) -> Timezone:
    return Timezone.from_tzid(zone, first_date=date(2000, 1, 1), last_date=date(2060, 1, 1))


def _is_zoned(event: EventRow) -> bool:
    """Only a series needs its zone: it has to stay at its local time when the clocks change."""
    return bool(event.rrule) and not event.all_day and event.timezone != "UTC"


def _components(event: EventRow) -> Iterator[Event]:
    master = _component(whole(event))
    yield master
    if not event.rrule:
        return
    master.add("rrule", standard_rule(event, event.rrule))
    series = Series.of(event)
    # Other programs take the start for an occurrence, also where the rule does not lead to it.
    off_rule = {} if series.has(series.start) else {key_of(series.start): None}
    for key, own in (off_rule | event.exceptions).items():
        original = _as_written(event, clock.to_utc(datetime.fromisoformat(key), event.timezone), event.all_day)
        if own is None:
            master.add("exdate", original, parameters={"VALUE": "DATE"} if event.all_day else {})
        else:
            if not series.has(datetime.fromisoformat(key)):
                master.add("rdate", [original])
            moved = _component(by_key(event, key))
            moved.add("recurrence-id", original)
            yield moved


def standard_rule(event: EventRow, rule: str) -> vRecur:
    """The standard wants UNTIL as a date for an all-day series, and otherwise in UTC."""
    parts = recurrence.parts_of(rule)
    if until := parts.get("UNTIL"):
        last = datetime.fromisoformat(until)
        last = clock.to_utc(last if "T" in until else datetime.combine(last, time(23, 59, 59)), event.timezone)
        parts["UNTIL"] = f"{clock.to_local(last, event.timezone):%Y%m%d}" if event.all_day else f"{last:%Y%m%dT%H%M%SZ}"
    return vRecur(vRecur.from_ical(recurrence.rule_of(parts)))


def _component(occurrence: Occurrence) -> Event:
    event, component = occurrence.event, Event()
    component.add("uid", event.uid or f"{event.id}{OWN_UID_SUFFIX}")
    component.add("dtstamp", event.changed_at or event.created_at)
    component.add("sequence", event.sequence or 0)
    component.add("summary", printable(occurrence.title))
    component.add("dtstart", _as_written(event, occurrence.starts_at, occurrence.all_day))
    if occurrence.all_day or (occurrence.ends_at and occurrence.ends_at > occurrence.starts_at):
        component.add("dtend", _as_written(event, occurrence.over_at, occurrence.all_day))
    for name in ("description", "location"):
        if text := getattr(occurrence, name):
            component.add(name, printable(text))
    if not event.done and (rings_at := alarm_of(occurrence)):
        alarm = Alarm()
        alarm.add("action", "DISPLAY")
        alarm.add("description", printable(occurrence.title))
        alarm.add("trigger", rings_at - occurrence.starts_at)
        component.add_component(alarm)
    return component


def _as_written(event: EventRow, moment: datetime, all_day: bool) -> date | datetime:
    local = clock.to_local(moment, event.timezone)
    return local.date() if all_day else local if _is_zoned(event) else moment.astimezone(UTC)


def printable(text: str) -> str:
    return "".join(character for character in "\n".join(text.splitlines()) if character >= " " or character in "\n\t")
