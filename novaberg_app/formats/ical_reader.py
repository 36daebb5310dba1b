"""iCalendar in: zones, all-day events, recurrence, exceptions and alarms."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from typing import IO

from icalendar import vDuration

from novaberg_app import clock
from novaberg_app.agents.timeline import recurrence
from novaberg_app.agents.timeline.occurrences import occurrence_key, wall
from novaberg_app.domain.event import MAX_TITLE_CHARACTERS
from novaberg_app.domain.turn import MAX_MESSAGE_CHARACTERS
from novaberg_app.errors import InvalidInput, TooLarge
from novaberg_app.formats.ical_lines import Component, Property, components_in
from novaberg_app.formats.ical_zones import Zones
from novaberg_app.formats.records import Batch, Findings, Reader, Skipped
from novaberg_app.store.models.base import Json

MAX_EVENTS = 50_000
_MOST_TEXT = 2**26
_EVENTS_PER_BATCH = 50
_LONGEST_ALARM_LEAD = timedelta(days=366)


def read_calendar(file: IO[bytes], reader: Reader) -> Findings:
    zones, home = Zones(reader.timezone), reader.timezone
    by_uid: dict[str, list[Component]] = defaultdict(list)
    text = 0
    for entries, (component, calendar) in enumerate(components_in(file), 1):
        text += sum(len(each.value) + 40 for given in component.properties.values() for each in given)
        if entries > MAX_EVENTS or text > _MOST_TEXT:
            raise TooLarge(f"A calendar may hold {MAX_EVENTS:,} entries and 64 MB of text. Export it in parts.")
        home = zones.name_for(calendar.text("X-WR-TIMEZONE")) or reader.timezone
        if component.name == "VTIMEZONE":
            zones.define(component)
        elif component.name in ("VEVENT", "VTODO"):
            by_uid[_uid(component)].append(component)
        else:
            yield Skipped(component.name[:40], "Only events and to-dos are imported.")
    events: list[Json] = []
    for uid, versions in by_uid.items():
        series = _Series(zones, home, reader.timezone)
        try:
            events += series.events(uid, versions)
            yield from series.skipped
        except InvalidInput as error:
            yield Skipped("event", str(error))
        except (ValueError, OverflowError):
            yield Skipped("event", "One of its dates cannot be read.")
    for start in range(0, len(events), _EVENTS_PER_BATCH):
        yield Batch("events", events[start : start + _EVENTS_PER_BATCH])


def _uid(component: Component) -> str:
    given = component.text("UID")
    content = given or "\n".join(component.text(name) for name in ("SUMMARY", "DTSTART", "DUE", "RRULE"))
    return given if 0 < len(given) <= 400 else hashlib.sha256(content.encode()).hexdigest()


@dataclass
class _Series:
    """The components that share a UID: an event, and the occurrences of it that were changed."""

    zones: Zones
    calendar_zone: str
    user_zone: str
    skipped: list[Skipped] = field(default_factory=list)

    def events(self, uid: str, versions: list[Component]) -> list[Json]:
        changed = [each for each in versions if each.first("RECURRENCE-ID")]
        masters = [each for each in versions if not each.first("RECURRENCE-ID")]
        if not masters:
            # An invitation to single occurrences of somebody else's series.
            return [self._event(f"{uid}#{each.text('RECURRENCE-ID')[:20]}", each) for each in changed]
        master = max(reversed(masters), key=lambda each: each.text("SEQUENCE").zfill(9))
        if len(masters) > 1:
            self.skipped.append(Skipped("event", "A later version of it is in the file.", len(masters) - 1))
        event = self._event(uid, master)
        if rule := master.text("RRULE"):
            zone = event["timezone"]
            event["rrule"] = recurrence.checked(rule, wall(event["starts_at"], zone), zone)
            event["exceptions"] = self._exceptions(event, master, changed)
        return [event, *self._extra_dates(event, master)]

    def _event(self, uid: str, component: Component) -> Json:
        if component.text("STATUS").upper() in ("CANCELLED", "COMPLETED"):
            raise InvalidInput("It is cancelled or completed.")
        is_todo = component.name == "VTODO"
        given = (component.first("DUE") if is_todo else None) or component.first("DTSTART")
        if given is None:
            raise InvalidInput("It has no date.")
        all_day, zone = not isinstance(_written(given.value), datetime), self._zone(given, component)
        start = self._moment(given, zone)
        end = None if is_todo else self._end(component, start, zone)
        return {
            "uid": uid,
            "kind": "deadline" if is_todo else "appointment",
            "title": " ".join(component.text("SUMMARY").split())[:MAX_TITLE_CHARACTERS] or "(no title)",
            "description": component.text("DESCRIPTION")[:MAX_MESSAGE_CHARACTERS],
            "location": component.text("LOCATION")[:MAX_TITLE_CHARACTERS],
            "all_day": all_day,
            "timezone": zone,
            "starts_at": start,
            "ends_at": end,
            "rrule": None,
            "exceptions": {},
            "remind_seconds_before": self._alarm(component, start, end or start, zone),
        }

    def _zone(self, start: Property, component: Component) -> str:
        written = _written(start.value)
        if not isinstance(written, datetime):
            return self.user_zone
        if written.tzinfo:
            return "UTC" if component.text("RRULE") else self.user_zone
        return self._named_zone(start) or self.calendar_zone

    def _named_zone(self, given: Property) -> str | None:
        tzid = given.parameters.get("TZID")
        if tzid and not self.zones.name_for(tzid):
            raise InvalidInput(f"Its time zone {tzid[:60]!r} is unknown, and the file does not define it.")
        return self.zones.name_for(tzid) if tzid else None

    def _moment(self, given: Property, zone: str) -> datetime:
        written = _written(given.value)
        if isinstance(written, datetime):
            return clock.to_utc(written, self._named_zone(given) or zone)
        return clock.start_of_day(written, zone)

    def _end(self, component: Component, start: datetime, zone: str) -> datetime | None:
        end = start
        if given := component.first("DTEND"):
            end = self._moment(given, zone)
        elif duration := component.text("DURATION"):
            length = vDuration.from_ical(duration.upper())
            # Days pass on the wall clock, hours in real time.
            end = clock.to_utc(wall(start, zone) + timedelta(length.days), zone) + timedelta(seconds=length.seconds)
        return end if end > start else None

    def _alarm(self, component: Component, start: datetime, end: datetime, zone: str) -> float | None:
        leads = []
        for alarm in component.parts:
            trigger = alarm.first("TRIGGER")
            if trigger and trigger.value.strip() and alarm.text("ACTION").upper() != "NONE":
                anchor = end if trigger.parameters.get("RELATED", "").upper() == "END" else start
                value = trigger.value.strip().upper()
                leads.append(
                    start - (anchor + vDuration.from_ical(value) if "P" in value else self._moment(trigger, zone))
                )
        usable = [lead for lead in leads if abs(lead) <= _LONGEST_ALARM_LEAD]
        if unused := len(leads) - len(usable[:1]):
            self.skipped.append(Skipped("alarm", "An event keeps only its first alarm, within a year of it.", unused))
        return usable[0].total_seconds() if usable else None

    def _exceptions(self, event: Json, master: Component, changed: list[Component]) -> Json:
        exceptions: Json = {self._key(event, given): None for given in _listed(master, "EXDATE")}
        for component in changed:
            key = self._key(event, component.properties["RECURRENCE-ID"][0])
            exceptions[key] = None
            if component.text("STATUS").upper() != "CANCELLED":
                own = self._event(event["uid"], component)
                exceptions[key] = {"starts_at": own["starts_at"], "ends_at": own["ends_at"]}
                if component.text("SUMMARY") and own["title"] != event["title"]:
                    exceptions[key]["title"] = own["title"]
        return exceptions

    def _key(self, event: Json, given: Property) -> str:
        return occurrence_key(self._start_on(event, given), event["timezone"])

    def _start_on(self, event: Json, given: Property) -> datetime:
        """Programs name an occurrence of a timed series by its day alone, and the other way round."""
        zone, written = event["timezone"], _written(given.value)
        if isinstance(written, datetime) and not event["all_day"]:
            return self._moment(given, zone)
        day = date(written.year, written.month, written.day)
        return clock.to_utc(datetime.combine(day, wall(event["starts_at"], zone).time()), zone)

    def _extra_dates(self, event: Json, master: Component) -> Iterator[Json]:
        for given in list(_listed(master, "RDATE"))[:1000]:
            try:
                start = self._start_on(event, given)
            except ValueError:
                self.skipped.append(Skipped("extra date", "Its RDATE names no day."))
                continue
            if start != event["starts_at"]:
                end = event["ends_at"] and event["ends_at"] + (start - event["starts_at"])
                own = {"uid": f"{event['uid']}#{start:%Y%m%dT%H%M%S}", "starts_at": start, "ends_at": end}
                yield event | own | {"rrule": None, "exceptions": {}}


def _listed(component: Component, name: str) -> Iterator[Property]:
    for given in component.properties.get(name, ()):
        yield from (
            Property(part.partition("/")[0], given.parameters) for part in given.value.split(",") if part.strip()
        )


def _written(value: str) -> date | datetime:
    text = value.strip().upper()
    moment = datetime.fromisoformat(text)
    # Apple writes a birthday without a year as 1604, which was a leap year like 1904.
    moment = moment.replace(year=1904) if moment.year == 1604 else moment
    if not 1900 <= moment.year <= 2200:
        raise InvalidInput("Its date is not between 1900 and 2200.")
    return moment.date() if "T" not in text else moment.astimezone(UTC) if moment.tzinfo else moment
