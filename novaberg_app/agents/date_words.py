"""Words dates, events and their rules as seen from today, for what code says about actions."""

from collections.abc import Iterable
from datetime import date, datetime

from novaberg_app import clock
from novaberg_app.packs import Texts
from novaberg_app.timeline.occurrences import Occurrence
from novaberg_app.times.recurrence import parts_of

_DAY_CODES = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
_NEAR_DAYS = {-1: "yesterday", 0: "today", 1: "tomorrow"}


class Words(Texts):
    def __init__(self, language: str, zone: str, now: datetime) -> None:
        super().__init__(language)
        self.zone = zone
        self._today = clock.to_local(now, zone).date()

    def listed(self, things: Iterable[str], joint: str = "and") -> str:
        *first, last = things
        return f"{', '.join(first)} {self.say(f'time.{joint}')} {last}" if first else last

    def weekday(self, day: date) -> str:
        return str(self.value_of("time.weekdays")[day.weekday()])

    def dated(self, day: date) -> str:
        month = self.value_of("time.months")[day.month - 1]
        text = self.say("time.date", weekday=self.weekday(day), day=day.day, month=month)
        return text if day.year == self._today.year else f"{text} {day.year}"

    def moment(self, value: date, by_date_alone: bool = False) -> str:
        """Return a date or a local datetime, with its preposition: "on Friday, 13 March at 15:00"."""
        if isinstance(value, datetime):
            return f"{self.moment(value.date(), by_date_alone)} {self.say('time.at', time=f'{value:%H:%M}')}"
        near = None if by_date_alone else _NEAR_DAYS.get((value - self._today).days)
        return self.say(f"time.{near or 'on'}", date=self.dated(value))

    def days(self, first: date, last: date) -> str:
        return (
            self.moment(first)
            if first == last
            else self.say("time.days", first=self.dated(first), last=self.dated(last))
        )

    def entry(self, occurrence: Occurrence) -> str:
        return self.say("event.entry", title=occurrence.title, when=self.when(occurrence))

    def when(self, occurrence: Occurrence) -> str:
        event, first, last = occurrence.event, occurrence.day(self.zone), occurrence.last_day(self.zone)
        if occurrence.all_day:
            text = self.days(first, last)
        elif occurrence.ends_at and occurrence.ends_at > occurrence.starts_at:
            start, end = (clock.to_local(moment, self.zone) for moment in (occurrence.starts_at, occurrence.ends_at))
            until = f"{end:%H:%M}" if first == last else f"{self.dated(end.date())}, {end:%H:%M}"
            text = f"{self.moment(first)} {self.say('time.hours', start=f'{start:%H:%M}', end=until)}"
        else:
            text = self.moment(clock.to_local(occurrence.starts_at, self.zone))
        if event.rrule and occurrence.key is None:
            return self.say("time.series", first=text, rule=self._rule(event.rrule))
        return text

    def _rule(self, rule: str) -> str:
        parts = parts_of(rule)
        interval, unit = int(parts.get("INTERVAL", 1)), parts["FREQ"].lower()
        text = self.say(f"every.{unit}") if interval == 1 else self.say(f"every.{unit}_n", count=interval)
        days = parts.get("BYDAY", "").split(",")
        if len(days) > 1 and set(days) <= set(_DAY_CODES):
            names = self.listed(self.value_of("time.weekdays")[_DAY_CODES.index(code)] for code in days)
            on = self.say("every.working_day") if tuple(days) == _DAY_CODES[:5] else self.say("every.on", days=names)
            text = on if interval == 1 else f"{text}, {on}"
        if "COUNT" in parts:
            text += self.say("every.count", count=parts["COUNT"])
        if "UNTIL" in parts:
            until = datetime.fromisoformat(parts["UNTIL"])
            last = clock.to_local(until, self.zone) if until.tzinfo else until
            text += self.say("every.until", date=self.dated(last.date()))
        return text
