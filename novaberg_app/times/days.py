"""Sets the day of a phrase against the calendar."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta, weekday

from novaberg_app.times.parts import Parts
from novaberg_app.times.phrase import Open

_WEEK = timedelta(days=7)
_LAST_DAY = relativedelta(day=31)


@dataclass(frozen=True)
class Days:
    first: date
    last: date | None = None
    open: Open | None = None
    other: date | None = None


def find_days(parts: Parts, today: date, past: bool, german: bool) -> Days:
    """Raise ValueError for a day that does not exist."""
    days = _unshifted(parts, today, past, german)
    if parts.shift:
        return Days(days.first + parts.shift)
    return days


def _unshifted(parts: Parts, today: date, past: bool, german: bool) -> Days:
    if parts.holiday:
        return Days(_nearest((parts.holiday(year) for year in _years(parts, today)), today, past))
    if parts.day is not None:
        return _dated(parts, parts.day, today, past)
    if parts.days_from_today is not None:
        return Days(today + timedelta(days=parts.days_from_today))
    if parts.stretch:
        first, last = sorted((today, today + parts.stretch))
        return Days(first, last, "day")
    if parts.weekday is not None and parts.nth:
        nth = relativedelta(day=1 if parts.nth > 0 else 31, weekday=weekday(parts.weekday, parts.nth))
        return Days(_nearest((month + nth for month in _months(parts, today)), today, past))
    if period := _period(parts, today, past):
        return _within(parts, *period, today)
    if parts.weekday is not None:
        return _weekday(parts, parts.weekday, today, past and not parts.shift, german)
    return Days(today)


def _nearest(candidates: Iterable[date], today: date, past: bool) -> date:
    days = sorted(candidates)
    if not days:
        raise ValueError("no such day")
    if past:
        return next((day for day in reversed(days) if day <= today), days[0])
    return next((day for day in days if day >= today), days[-1])


def _years(parts: Parts, today: date) -> range:
    if parts.year:
        return range(parts.year, parts.year + 1)
    if parts.period and parts.period[0] == "year":
        return range(today.year + parts.period[1], today.year + parts.period[1] + 1)
    return range(today.year - 4, today.year + 5)


def _months(parts: Parts, today: date) -> list[date]:
    if parts.month:
        return [date(year, parts.month, 1) for year in _years(parts, today)]
    steps = [parts.period[1]] if parts.period and parts.period[0] == "month" else range(-2, 3)
    return [today + relativedelta(months=step, day=1) for step in steps]


def _dated(parts: Parts, day: int, today: date, past: bool) -> Days:
    candidates = []
    for month in _months(parts, today):
        with suppress(ValueError):
            candidates.append(month.replace(day=day))
    first = _nearest(candidates, today, past)
    if parts.last_day:
        if parts.last_day < day:
            return Days((first - relativedelta(months=1)).replace(day=day), first.replace(day=parts.last_day))
        return Days(first, first.replace(day=parts.last_day))
    if parts.weekday is not None and first.weekday() != parts.weekday:
        reach = timedelta(days=200 if parts.month else 62)
        fitting = [c for c in candidates if c.weekday() == parts.weekday and abs(c - today) < reach]
        if fitting and (parts.month or (fitting[-1] >= today) != past):
            return Days(_nearest(fitting, today, past))
        return Days(first, None, "weekday", first + timedelta(days=(parts.weekday - first.weekday() + 3) % 7 - 3))
    if parts.swappable and parts.month and parts.weekday is None:
        swapped = replace(parts, month=day, swappable=None)
        return Days(first, None, "date_order", _dated(swapped, parts.month, today, past).first)
    return Days(first)


def _period(parts: Parts, today: date, past: bool) -> tuple[date, date] | None:
    monday = today - timedelta(days=today.weekday())
    if parts.month:
        length = relativedelta(months=parts.months or 1, days=-1)
        starts = _months(parts, today)
        current = [start for start in starts if start <= today <= start + length]
        if current and parts.past is None:
            return current[0], current[0] + length
        first = _nearest([start for start in starts if start not in current] or current, today, past)
        return first, first + length
    if parts.week_number:
        mondays = (date(year, 1, 4) + relativedelta(weekday=weekday(0, -1)) for year in _years(parts, today))
        first = _nearest((day + _WEEK * (parts.week_number - 1) for day in mondays), monday, past)
        return first, first + timedelta(days=6)
    unit, step = parts.period or ("year", parts.year - today.year if parts.year else 0)
    if unit == "weekend":
        if step == 0 and past and today.weekday() < 5:
            step = -1
        return monday + _WEEK * step + timedelta(days=5), monday + _WEEK * step + timedelta(days=6)
    if unit == "week":
        return monday + _WEEK * step, monday + _WEEK * step + timedelta(days=6)
    if unit == "month":
        first = today + relativedelta(months=step, day=1)
        return first, first + _LAST_DAY
    return (date(today.year + step, 1, 1), date(today.year + step, 12, 31)) if parts.period or parts.year else None


def _within(parts: Parts, first: date, last: date, today: date) -> Days:
    length = (last - first).days + 1
    if parts.weekday is not None and length <= 7:
        return Days(first + timedelta(days=parts.weekday - first.weekday()))
    if parts.edge == "end":
        friday = last - timedelta(days=2)
        return Days(friday if length == 7 and not friday < today <= last else last)
    if parts.edge == "middle":
        return Days(first + timedelta(days=14 if 28 <= length <= 31 else length // 2 - 1))
    return Days(first) if parts.edge else Days(first, last, "day")


def _weekday(parts: Parts, number: int, today: date, past: bool, german: bool) -> Days:
    coming = today + timedelta(days=(number - today.weekday()) % 7 or 7)
    gone = today - timedelta(days=(today.weekday() - number) % 7 or 7)
    if parts.which == "last":
        if number >= today.weekday():
            return Days(gone)
        # Nobody calls yesterday "last Tuesday".
        near, far = (gone - _WEEK, gone) if (today - gone).days == 1 else (gone, gone - _WEEK)
        return Days(near, None, "week", far)
    if parts.which == "next" and number > today.weekday():
        this_week = german and (coming - today).days > 1
        return Days(coming, None, "week", coming + _WEEK) if this_week else Days(coming + _WEEK, None, "week", coming)
    if parts.which in ("next", "coming"):
        return Days(coming)
    if number == today.weekday():
        return Days(today) if parts.which or parts.shift else Days(gone if past else coming, None, "week", today)
    return Days(gone if past else coming)
