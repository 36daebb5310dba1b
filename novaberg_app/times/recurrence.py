"""iCalendar recurrence rules, expanded on the wall clock."""

import calendar
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from itertools import takewhile

from dateutil.rrule import rrulestr

from novaberg_app import clock
from novaberg_app.errors import InvalidInput, because
from novaberg_app.times.repeat_rules import on_day_of_month

_STEPS = {
    "MINUTELY": timedelta(minutes=1),
    "HOURLY": timedelta(hours=1),
    "DAILY": timedelta(days=1),
    "WEEKLY": timedelta(weeks=1),
}
_FREQUENCIES = (*_STEPS, "MONTHLY", "YEARLY")
_PLAIN_PARTS = {"FREQ", "INTERVAL", "COUNT", "UNTIL", "WKST"}
_FILTERS = {"BYDAY", "BYMONTHDAY", "BYMONTH", "BYYEARDAY", "BYWEEKNO", "BYSETPOS", "BYHOUR", "BYMINUTE", "BYSECOND"}
_MOST = 10_000
_SHORTEST_MONTH = 28
_MOST_IN_A_DAY = 48


def parts_of(rule: str) -> dict[str, str]:
    pairs = (part.partition("=") for part in rule.strip().upper().removeprefix("RRULE:").split(";") if part)
    return {name: value for name, _, value in pairs}


def rule_of(parts: dict[str, str]) -> str:
    return ";".join(f"{name}={value}" for name, value in parts.items())


def checked(rule: str, start: datetime, zone: str) -> str:
    """Return the rule in its stored spelling, or `InvalidInput`. `start` is on the wall clock."""
    parts = parts_of(rule)
    if parts.get("FREQ") not in _FREQUENCIES:
        raise _invalid(f"FREQ must be one of {', '.join(_FREQUENCIES)}, as in FREQ=WEEKLY;BYDAY=MO.")
    allowed = _PLAIN_PARTS | (set() if parts["FREQ"] in ("MINUTELY", "HOURLY") else _FILTERS)
    if unknown := sorted(parts.keys() - allowed):
        raise _invalid(f"{unknown[0][:20]!r} is not supported with FREQ={parts['FREQ']}.")
    try:
        if not all(1 <= int(parts.get(name, 1)) <= _MOST for name in ("INTERVAL", "COUNT")):
            raise _invalid(f"INTERVAL and COUNT must be from 1 to {_MOST:,}.")
        hours, minutes, seconds = (parts.get(name, "").count(",") + 1 for name in ("BYHOUR", "BYMINUTE", "BYSECOND"))
        if hours * minutes * seconds > _MOST_IN_A_DAY or parts.get("BYSETPOS", "").count(",") > 10:
            raise _invalid(f"It may name at most {_MOST_IN_A_DAY} times of day, and 11 positions.")
        _until(parts, zone)
        first = next(_expand(parts, _twin_near_the_end_of_time(start)), None)
    except (ValueError, IndexError, KeyError, OverflowError) as error:
        raise _invalid("Not a recurrence rule such as FREQ=WEEKLY;BYDAY=MO.") from error
    if first is None:
        raise _invalid("It names a day that never comes.")
    return rule_of(parts)


def starts(rule: str, start: datetime, zone: str, since: datetime) -> Iterator[datetime]:
    """Return the starts from `since` on. All three times are on the wall clock of the zone."""
    parts = parts_of(rule)
    if parts.get("BYHOUR", "").isdecimal():
        # The first date may have been shifted by the clocks, which skipped the rule's hour that night.
        skipped = start.replace(hour=int(parts["BYHOUR"]))
        start = skipped if clock.to_utc(skipped, zone) == clock.to_utc(start, zone) else start
    if (step := _STEPS.get(parts["FREQ"])) and "COUNT" not in parts:
        step *= int(parts.get("INTERVAL", 1))
        start += step * max((since - start) // step - 1, 0)
    until = _until(parts, zone)
    return (each for each in takewhile(lambda each: each <= until, _expand(parts, start)) if each >= since)


def at_the_hour(rule: str, hour: time) -> str | None:
    """Return the rule with its time of day spelled out, or None for one that has several in a day."""
    parts = parts_of(rule)
    if parts.get("FREQ") in ("MINUTELY", "HOURLY") or "BYHOUR" in parts:
        return None
    return rule_of(parts | {"BYHOUR": str(hour.hour), "BYMINUTE": str(hour.minute)})


def in_every_month(rule: str, start: datetime) -> str:
    """Return the rule so that a month which lacks its day gets the last one. iCalendar skips such a month."""
    parts = parts_of(rule)
    day, filters = parts.get("BYMONTHDAY", str(start.day)), parts.keys() & _FILTERS - {"BYHOUR", "BYMINUTE"}
    if parts.get("FREQ") == "MONTHLY" and filters <= {"BYMONTHDAY"} and day.isdecimal():
        return rule_of(parts | parts_of(on_day_of_month(int(day)))) if int(day) > _SHORTEST_MONTH else rule
    is_leap_day = parts.get("FREQ") == "YEARLY" and not filters and (start.month, start.day) == (2, 29)
    return rule_of(parts | {"BYMONTH": "2", "BYMONTHDAY": "-1"}) if is_leap_day else rule


def with_plain_day(parts: dict[str, str]) -> dict[str, str]:
    """Take back what `in_every_month` made of the 29th or the 30th."""
    for day in (29, 30):
        if parts_of(on_day_of_month(day)).items() <= parts.items():
            return {name: value for name, value in parts.items() if name != "BYSETPOS"} | {"BYMONTHDAY": str(day)}
    return parts


def until_of(rule: str, zone: str) -> datetime | None:
    """Return the rule's UNTIL on the wall clock, if it has one."""
    parts = parts_of(rule)
    return _until(parts, zone) if "UNTIL" in parts else None


def ending_at(rule: str, until: datetime, zone: str) -> str:
    """Return the rule with another UNTIL, given on the wall clock. One that was a date stays a date."""
    parts = parts_of(rule)
    is_date = "T" not in parts.get("UNTIL", "T")
    return rule_of(parts | {"UNTIL": f"{until:%Y%m%d}" if is_date else f"{clock.to_utc(until, zone):%Y%m%dT%H%M%SZ}"})


def _expand(parts: dict[str, str], start: datetime) -> Iterator[datetime]:
    return iter(rrulestr(rule_of({name: value for name, value in parts.items() if name != "UNTIL"}), dtstart=start))


def _until(parts: dict[str, str], zone: str) -> datetime:
    text = parts.get("UNTIL", "22010101")
    if "T" not in text:
        return datetime.combine(date.fromisoformat(text), time.max)
    moment = datetime.fromisoformat(text)
    return clock.to_local(moment.astimezone(UTC), zone).replace(tzinfo=None) if moment.tzinfo else moment


def _twin_near_the_end_of_time(start: datetime) -> datetime:
    """dateutil searches until the year 9999 for a day that never comes. From a year like this one, that is quick."""

    def shape(year: int) -> tuple[bool, int]:
        return calendar.isleap(year), calendar.weekday(year, 1, 1)

    return start.replace(year=next(year for year in range(9970, 0, -1) if shape(year) == shape(start.year)))


def _invalid(text: str) -> InvalidInput:
    return InvalidInput(because("invalid_rule", text), field="rrule")
