"""Moving a whole series: its rule follows the new start, and each skipped or moved date stays in its week or month."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from itertools import islice, takewhile

from dateutil.relativedelta import relativedelta

from novaberg_app import clock
from novaberg_app.store.models.actions import EventRow
from novaberg_app.store.models.base import Json
from novaberg_app.timeline.occurrences import DAY, Occurrence, by_key, key_of, wall, whole
from novaberg_app.timeline.payloads import moved_payload
from novaberg_app.times import TimePhrase, recurrence
from novaberg_app.times.repeat_rules import DAY_CODES

_WEEK = timedelta(weeks=1)
_ENDS = ("COUNT", "UNTIL")


@dataclass(frozen=True)
class Series:
    """A rule and its first start. All times here are on the wall clock of the zone."""

    rule: str
    start: datetime
    zone: str

    @classmethod
    def of(cls, event: EventRow) -> "Series":
        assert event.rrule is not None
        return cls(event.rrule, wall(event.starts_at, event.timezone), event.timezone)

    @property
    def parts(self) -> dict[str, str]:
        return recurrence.parts_of(self.rule)

    @property
    def endless(self) -> "Series":
        return replace(self, rule=recurrence.rule_of({k: v for k, v in self.parts.items() if k not in _ENDS}))

    def starts(self, since: datetime, before: datetime = datetime.max) -> Iterator[datetime]:  # noqa: DTZ901
        return takewhile(lambda each: each < before, recurrence.starts(self.rule, self.start, self.zone, since))

    def has(self, moment: datetime) -> bool:
        return next(self.starts(moment), None) == moment


def weekdays_of(rule: str) -> list[str]:
    return [day for day in recurrence.parts_of(rule).get("BYDAY", "").split(",") if day]


def loses_weekdays(event: EventRow, when: TimePhrase, old: date, start: date) -> bool:
    """Return whether a move names one day for a series that is on several days of the week."""
    if len(weekdays_of(event.rrule or "")) < 2:
        return False
    if when.rrule:
        return len(weekdays_of(when.rrule)) == 1
    return "day" not in when.open or old.weekday() != start.weekday()


def weekly_on(day: date) -> str:
    return f"FREQ=WEEKLY;BYDAY={DAY_CODES[day.weekday()]}"


def next_regular(event: EventRow, at: datetime) -> Occurrence:
    """Return the next occurrence that is neither skipped nor moved, as the one that stands for the whole series."""
    keys = (key_of(each) for each in Series.of(event).starts(wall(at, event.timezone)))
    key = next((key for key in keys if key not in event.exceptions), None)
    return replace(by_key(event, key), key=None) if key else whole(event)


def moved_series(next_one: Occurrence, start: date, zone: str, at: datetime, rule: str | None = None) -> Json:
    """Return the payload that has a series go on from `start`, with as many dates left as it has now.

    `next_one` is from `next_regular`. `rule` is a new rhythm, if one was named.
    """
    event, old = next_one.event, Series.of(next_one.event)
    begin = start.replace(tzinfo=None) if isinstance(start, datetime) else datetime.combine(start, time.min)
    was = wall(next_one.starts_at, event.timezone)
    if rule is None and begin.date() == was.date():
        first = datetime.combine(old.start.date(), begin.time())
        return moved_payload(whole(event), first if isinstance(start, datetime) else first.date(), zone)
    payload = moved_payload(next_one, start, zone)
    parts = recurrence.parts_of(rule or _days_moved(old, was, begin))
    if rule and any(end in parts for end in _ENDS):
        return payload | {"rrule": rule}
    # "On Wednesdays" names the day, and leaves "every other week" as it is.
    same_rhythm = parts["FREQ"] == old.parts["FREQ"] and "BYDAY" in parts
    parts |= {
        k: v for k, v in old.parts.items() if k not in parts and (k in _ENDS or (k == "INTERVAL" and same_rhythm))
    }
    new = Series(recurrence.rule_of(parts), begin, zone)
    if "COUNT" in parts:
        new = replace(new, rule=recurrence.rule_of(parts | {"COUNT": str(_count_left(event, new.endless, at))}))
    return payload | {"rrule": _with_same_last(old, new)}


def following(event: EventRow, start: datetime, zone: str, rule: str | None) -> Json:
    """Return the rule and the exceptions of a series that gets a new start, and with `rule` a new rule."""
    old = Series.of(event)
    if rule is None or rule == event.rrule:
        new = Series(old.rule, start, zone)
        # A start on one of the rule's own days changes where the series begins, and no more.
        if not new.endless.has(start):
            new = replace(new, rule=_days_moved(old, old.start, start))
        new = replace(new, rule=_with_same_last(old, new))
    else:
        new = Series(rule, start, zone)
    new = replace(new, rule=recurrence.checked(new.rule, start, zone))
    return {"rrule": new.rule, "exceptions": _exceptions(event, new)}


def _days_moved(old: Series, was: datetime, begin: datetime) -> str:
    parts, days = recurrence.with_plain_day(old.parts), (begin.date() - was.date()).days
    weekdays = weekdays_of(old.rule) if days else []
    if "BYSETPOS" in parts:
        return old.rule
    if len(weekdays) == 1 and (nth := weekdays[0][:-2]):
        stays_last = nth == "-1" and (begin + _WEEK).month != begin.month
        # Few months have a fifth Tuesday.
        parts["BYDAY"] = f"{-1 if stays_last or begin.day > 28 else (begin.day + 6) // 7}{DAY_CODES[begin.weekday()]}"
    elif len(weekdays) == 1:
        parts["BYDAY"] = DAY_CODES[begin.weekday()]
    elif weekdays:
        parts["BYDAY"] = ",".join(day[:-2] + DAY_CODES[(DAY_CODES.index(day[-2:]) + days) % 7] for day in weekdays)
    named = {"BYHOUR": begin.hour, "BYMINUTE": begin.minute}
    if days:
        named |= {"BYMONTHDAY": -1 if begin.day == 31 else begin.day, "BYMONTH": begin.month}
    parts |= {name: str(value) for name, value in named.items() if "," not in parts.get(name, ",")}
    rule = recurrence.rule_of(parts)
    return recurrence.in_every_month(rule, begin) if days or "BYSETPOS" in old.parts else rule


def _counterpart(moment: datetime, old: Series, new: Series) -> datetime | None:
    """Where `new` has the occurrence that `old` has at `moment`: on the same day, or else in the same period."""
    old, new = old.endless, new.endless
    if new.has(moment):
        return moment
    frequency, day = old.parts["FREQ"], datetime.combine(moment.date(), time.min)
    periods = {
        "WEEKLY": (day - DAY * day.weekday(), relativedelta(weeks=1)),
        "MONTHLY": (day.replace(day=1), relativedelta(months=1)),
        "YEARLY": (day.replace(month=1, day=1), relativedelta(years=1)),
    }
    spans = [] if frequency in ("MINUTELY", "HOURLY") else [(day, relativedelta(days=1))]
    for first, length in [*spans, *([periods[frequency]] if frequency in periods else [])]:
        were, are = (list(series.starts(first, first + length)) for series in (old, new))
        if moment in were and len(were) == len(are):
            return are[were.index(moment)]
    # A series of every other week that moves by one week has no period in common with what it was.
    if not spans or "INTERVAL" in old.parts:
        anchor = next(old.starts(new.start - (_second(old) - old.start) + timedelta(seconds=1)), old.start)
        shifted = moment + (new.start - anchor)
        return shifted if new.has(shifted) else None
    return None


def _second(series: Series) -> datetime:
    return next(islice(series.starts(series.start), 1, None), series.start)


def _exceptions(event: EventRow, new: Series) -> Json:
    old, kept, orphans = Series.of(event), {}, {}
    for key, own in event.exceptions.items():
        if there := _counterpart(datetime.fromisoformat(key), old, new):
            kept[key_of(there)] = own and _moved_along(own, datetime.fromisoformat(key), there, old.zone, new.zone)
        elif own is None or wall(datetime.fromisoformat(own["starts_at"]), new.zone).date() >= new.start.date():
            # It stands in for no date of the new rule, but a date that the user chose is not dropped.
            orphans[key] = own
    return orphans | kept


def _moved_along(own: Json, was: datetime, now: datetime, old_zone: str, zone: str) -> Json:
    """A date that has only words of its own moves with its series. One that has its own time stays."""
    start = datetime.fromisoformat(own["starts_at"])
    if start != clock.to_utc(was, old_zone):
        return own
    moved = clock.to_utc(now, zone)
    end = own.get("ends_at") and (moved + (datetime.fromisoformat(own["ends_at"]) - start)).isoformat()
    return own | {"starts_at": moved.isoformat(), "ends_at": end}


def _count_left(event: EventRow, new: Series, at: datetime) -> int:
    """Return the COUNT that gives `new` as many regular dates as the event has ahead, and room for its exceptions."""
    ahead = Series.of(event).starts(wall(at, event.timezone))
    left = max(sum(key_of(each) not in event.exceptions for each in ahead), 1)
    exceptions = _exceptions(event, new)
    regular = (number for number, each in enumerate(new.starts(new.start), 1) if key_of(each) not in exceptions)
    return next(islice(regular, left - 1, None), left)


def _with_same_last(old: Series, new: Series) -> str:
    """Return the new rule, with an UNTIL that neither cuts off the last occurrence nor lets one more in."""
    until = recurrence.until_of(old.rule, old.zone)
    if until is None or old.parts["FREQ"] != new.parts["FREQ"] or old.parts["FREQ"] in ("MINUTELY", "HOURLY"):
        return new.rule
    was, now = (deque(series.starts(until - 400 * DAY), maxlen=1) for series in (old, new))
    last = _counterpart(was[0], old, new) if was else None
    if last is None or list(now) == [last]:
        return new.rule
    return recurrence.ending_at(new.rule, datetime.combine(last.date(), time(23, 59, 59)), new.zone)
