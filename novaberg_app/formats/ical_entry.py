"""Reads one VEVENT or VTODO: its texts, its times and its alarm."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta

from icalendar import vDuration

from novaberg_app import clock
from novaberg_app.domain.event import MAX_TITLE_CHARACTERS
from novaberg_app.domain.turn import MAX_MESSAGE_CHARACTERS
from novaberg_app.errors import InvalidInput, because
from novaberg_app.formats.ical_lines import Component, Property
from novaberg_app.formats.ical_zones import Zones
from novaberg_app.formats.records import Skipped
from novaberg_app.store.models.base import Json
from novaberg_app.timeline.occurrences import wall

_LONGEST_ALARM_LEAD = timedelta(days=366)


@dataclass
class EntryReader:
    """Turns components into columns of `EventRow`. Whatever it has to leave out or assume goes to `skipped`."""

    zones: Zones
    calendar_zone: str | None
    user_zone: str
    skipped: list[Skipped] = field(default_factory=list)

    def note(self, what: str, reason: str) -> None:
        self.skipped.append(Skipped(what, reason))

    def event(self, component: Component, zone: str | None = None) -> Json:
        """Return the component as a single event. A to-do stands at the time when it is due."""
        is_todo = component.name == "VTODO"
        given = (component.first("DUE") if is_todo else None) or component.first("DTSTART")
        if (given := given or component.first("RECURRENCE-ID")) is None:
            raise InvalidInput("It has no date.")
        zone = zone or self._zone(given, component)
        start = self.moment(given, zone)
        start, end = (start, None) if is_todo else self._span(component, start, zone)
        return {
            "kind": "deadline" if is_todo else "appointment",
            "title": title_of(component) or "(no title)",
            "description": component.text("DESCRIPTION")[:MAX_MESSAGE_CHARACTERS],
            "location": component.text("LOCATION")[:MAX_TITLE_CHARACTERS],
            "all_day": not isinstance(written(given.value), datetime),
            "timezone": zone,
            "starts_at": start,
            "ends_at": end,
            "rrule": None,
            "exceptions": {},
            "remind_seconds_before": self._alarm(component, start, end or start, zone),
        }

    def moment(self, given: Property, zone: str) -> datetime:
        value = written(given.value)
        if isinstance(value, datetime):
            return clock.to_utc(value, self._named_zone(given) or zone)
        return clock.start_of_day(value, zone)

    def start_on(self, event: Json, given: Property) -> datetime:
        """Return the occurrence meant. Programs name one of a timed series by its day, and the other way round."""
        zone, value = event["timezone"], written(given.value)
        if isinstance(value, datetime) and not event["all_day"]:
            return self.moment(given, zone)
        day = date(value.year, value.month, value.day)
        return clock.to_utc(datetime.combine(day, wall(event["starts_at"], zone).time()), zone)

    def end_after(self, start: datetime, given: Property, zone: str) -> datetime:
        """Return an end that is given as a time or as a duration."""
        if "P" not in given.value.upper():
            return self.moment(given, zone)
        length: timedelta = vDuration.from_ical(given.value.strip().upper())
        # Days pass on the wall clock, hours in real time.
        return clock.to_utc(wall(start, zone) + timedelta(length.days), zone) + timedelta(seconds=length.seconds)

    def zone_of_the_file(self, component: Component) -> str | None:
        start = component.first("DTSTART")
        return (start and self._named_zone(start)) or self.calendar_zone or self.zones.first_defined()

    def _zone(self, start: Property, component: Component) -> str:
        value = written(start.value)
        if not isinstance(value, datetime):
            return self.user_zone
        if value.tzinfo:
            return (self.calendar_zone or "UTC") if component.text("RRULE") else self.user_zone
        named, tzid = self._named_zone(start), start.parameters.get("TZID")
        if tzid and not named:
            self.note("time zone", because("zone_unknown", zone=repr(tzid[:60])))
        return named or self.calendar_zone or self.user_zone

    def _named_zone(self, given: Property) -> str | None:
        tzid = given.parameters.get("TZID")
        return self.zones.name_for(tzid) if tzid else None

    def _span(self, component: Component, start: datetime, zone: str) -> tuple[datetime, datetime | None]:
        given = component.first("DTEND") or component.first("DURATION")
        try:
            end = self.end_after(start, given, zone) if given and given.value.strip() else start
        except (ValueError, OverflowError, InvalidInput):
            self.note("end", because("part_unreadable"))
            return start, None
        if end < start:
            self.note("end", because("times_swapped"))
            return end, start
        return start, end if end > start else None

    def _alarm(self, component: Component, start: datetime, end: datetime, zone: str) -> float | None:
        leads = []
        for alarm in component.parts:
            trigger = alarm.first("TRIGGER")
            if trigger and trigger.value.strip() and alarm.text("ACTION").upper() != "NONE":
                anchor = end if trigger.parameters.get("RELATED", "").upper() == "END" else start
                value = trigger.value.strip().upper()
                try:
                    rings_at = anchor + vDuration.from_ical(value) if "P" in value else self.moment(trigger, zone)
                except (ValueError, OverflowError, InvalidInput):
                    self.note("alarm", because("part_unreadable"))
                else:
                    leads.append(start - rings_at)
        usable = [lead for lead in leads if abs(lead) <= _LONGEST_ALARM_LEAD]
        if unused := len(leads) - len(usable[:1]):
            self.skipped.append(Skipped("alarm", because("further_alarm"), unused))
        return usable[0].total_seconds() if usable else None


def title_of(component: Component) -> str:
    return " ".join(component.text("SUMMARY").split())[:MAX_TITLE_CHARACTERS]


def sequence_of(component: Component) -> int:
    text = component.text("SEQUENCE")
    return min(int(text[:20]), 2**31 - 1) if text.isdecimal() else 0


def is_called_off(component: Component) -> bool:
    return component.text("STATUS").upper() in ("CANCELLED", "COMPLETED")


def listed(component: Component, name: str) -> Iterator[Property]:
    """Yield each value of a property that may come several times, with several values each."""
    for given in component.properties.get(name, ()):
        yield from (Property(part, given.parameters) for part in given.value.split(",") if part.strip())


def written(value: str) -> date | datetime:
    """Return a date or a time as the file has it; of a period, the start."""
    text = value.partition("/")[0].strip().upper()
    text = text if "T" in text else text.removesuffix("Z")
    moment = datetime.fromisoformat(text)
    # Apple writes a birthday without a year as 1604, which was a leap year like 1904.
    moment = moment.replace(year=1904) if moment.year == 1604 else moment
    if not 1900 <= moment.year <= 2200:
        raise InvalidInput("Its date is not between 1900 and 2200.")
    return moment.date() if "T" not in text else moment.astimezone(UTC) if moment.tzinfo else moment
