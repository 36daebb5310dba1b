"""Turns the joined parts of a phrase into dates and times on the user's clock."""

from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from zoneinfo import ZoneInfo

from dateutil.rrule import rrulestr

from novaberg_app.times.context import Context
from novaberg_app.times.days import Days, find_days
from novaberg_app.times.lengths import as_timedelta
from novaberg_app.times.parts import USUAL_TIMES, Clock, Parts
from novaberg_app.times.phrase import Open, TimePhrase
from novaberg_app.times.repeat_rules import DAY_CODES, on_day_of_month

_DAY = timedelta(days=1)
_BLANK = TimePhrase("", 0, 0, None)


def resolve(parts: Parts, end: Parts | None, now: datetime, past: bool, context: Context) -> TimePhrase:
    """Return the phrase without its place in the text. `end` is what stood after "until"."""
    # "3pm London time" is the next 3pm there, and "every Monday" is a Monday there.
    there = now
    if parts.zone and parts.clock and (parts.frequency or not parts.names_a_day):
        there = now.astimezone(ZoneInfo(parts.zone))
    try:
        if parts.frequency:
            phrase = replace(_recurring(parts, end, there, context), zone=parts.zone if parts.clock else None)
        else:
            phrase = _single(parts, there, past, context)
            phrase = _ranged(phrase, end, there, context) if end else phrase
        return _seen_from(phrase, now.tzinfo) if parts.zone else phrase
    except (ValueError, OverflowError):
        return replace(_BLANK, open=frozenset({"invalid"}))


def _seen_from(phrase: TimePhrase, zone: tzinfo | None) -> TimePhrase:
    def here(moment: date) -> date:
        return moment.astimezone(zone) if isinstance(moment, datetime) else moment

    value, until = (moment and here(moment) for moment in (phrase.value, phrase.until))
    return replace(phrase, value=value, until=until, alternatives=tuple(map(here, phrase.alternatives)))


def _single(parts: Parts, now: datetime, past: bool, context: Context) -> TimePhrase:
    if parts.exact is not None:
        moment = (now.astimezone(UTC) + parts.exact).astimezone(now.tzinfo)
        return replace(_BLANK, value=moment, until=moment + parts.length if parts.length else None)
    days = find_days(parts, now.date(), past, context.german)
    unsure: set[Open] = {days.open} if days.open else set()
    clock = parts.clock or (Clock(12, fixed=True) if parts.day_part == "noon" else None)
    if clock is None:
        lasts = days.first + parts.length - _DAY if parts.length and parts.length > _DAY else None
        return replace(
            _BLANK,
            value=days.first,
            until=days.last or lasts,
            open=frozenset(unsure | ({"hour"} if parts.day_part else set())),
            alternatives=(days.other,) if days.other else (),
            usual_time=USUAL_TIMES[parts.day_part] if parts.day_part else None,
        )
    offsets = _offsets(clock, parts, now, past, context)
    if len(offsets) > 1:
        unsure.add("am_pm")
    if not parts.names_a_day:
        unsure.add("day")
    zone = ZoneInfo(parts.zone) if parts.zone else now.tzinfo
    moments = [moment.astimezone(now.tzinfo) for moment in _moments(parts, days, offsets, zone, now, past, context)]
    if days.other:
        moments.append(_at(days.other, offsets[0], zone))
    until = _end(moments[0], parts, days, zone)
    return replace(_BLANK, value=moments[0], until=until, open=frozenset(unsure), alternatives=tuple(moments[1:]))


def _at(day: date, offset: timedelta, zone: tzinfo | None) -> datetime:
    """By way of UTC, so that a time which the clocks skip becomes the one they show instead."""
    return (datetime.combine(day, time.min, zone) + offset).astimezone(UTC).astimezone(zone)


def _offsets(clock: Clock, parts: Parts, now: datetime, past: bool, context: Context) -> list[timedelta]:
    """Return the time since midnight for each reading of the hour, the likeliest first."""
    small = clock.hour % 12
    # "Tonight at 2" lies on the next date, unless the night is being told of, or has already passed midnight.
    same_date = parts.days_from_today == 0 and (past or now.hour < 4)
    night_goes_on = parts.day_part in ("night", "evening") and parts.names_a_day and not parts.day and not same_date
    after_noon = parts.day_part in ("afternoon", "evening") and clock.hour < 12
    if parts.day_part in ("night", "evening") and small < (6 if parts.day_part == "night" else 4) and clock.hour <= 12:
        hours = [small + (24 if night_goes_on or clock.hour == 12 else 0)]
    elif (clock.fixed and not after_noon) or parts.day_part in ("morning", "forenoon"):
        hours = [clock.hour]
    elif parts.day_part:
        hours = [clock.hour if parts.day_part == "noon" and clock.hour > 9 else small + 12]
    elif clock.hour == 12:
        hours = [12]
    elif context.morning or (clock.hour > (5 if clock.formal else 6) and not (context.evening and clock.hour < 11)):
        hours = [small] if clock.formal and clock.hour > 6 else [small, small + 12]
    else:
        hours = [small + 12, small]
    return [timedelta(hours=hour, minutes=clock.minute + clock.minutes_off, seconds=clock.second) for hour in hours]


def _moments(
    parts: Parts, days: Days, offsets: list[timedelta], zone: tzinfo | None, now: datetime, past: bool, context: Context
) -> list[datetime]:
    moments = [_at(days.first, offset, zone) for offset in offsets]
    if parts.names_a_day and parts.days_from_today != 0:
        return moments
    on_the_right_side = [moment for moment in moments if (moment <= now if past else moment >= now)]
    waking = [
        moment for moment in on_the_right_side if moment is moments[0] or (moment.hour >= 7 and not parts.end_clock)
    ]
    if waking and not (context.morning and waking[0] is not moments[0]):
        return [waking[0], *(moment for moment in moments if moment is not waking[0])]
    if parts.names_a_day:
        return moments
    return [_at(days.first + (-_DAY if past else _DAY), offset, zone) for offset in offsets]


def _end(start: datetime, parts: Parts, days: Days, zone: tzinfo | None) -> date | None:
    if not (clock := parts.end_clock):
        if parts.length and not days.last:
            return (start.astimezone(UTC) + parts.length).astimezone(start.tzinfo)
        return days.last
    day = days.last if days.last and days.open != "day" else start.astimezone(zone).date()
    hours = (clock.hour, clock.hour + 24) if clock.fixed else (clock.hour % 12 + half for half in (0, 12, 24))
    ends = (_at(day, timedelta(hours=hour, minutes=clock.minute + clock.minutes_off), zone) for hour in hours)
    return next(
        (end.astimezone(start.tzinfo) for end in ends if end.time() != start.astimezone(zone).time() and end > start),
        None,
    )


def _ranged(phrase: TimePhrase, end: Parts, now: datetime, context: Context) -> TimePhrase:
    if phrase.day is None:
        return phrase
    if isinstance(phrase.value, datetime) and end.clock and not end.names_a_day:
        return replace(phrase, until=_end(phrase.value, Parts(end_clock=end.clock), Days(phrase.day), now.tzinfo))
    # "Tomorrow" counts from today, "Friday" and "the 5th" from the start of the range.
    from_today = end.days_from_today is not None or end.period or end.shift or end.which
    last = _single(end, now if from_today else _at(phrase.day, timedelta(0), now.tzinfo), False, context)
    if last.last_day is None or last.last_day < phrase.day:
        return phrase
    return replace(phrase, until=last.until or last.value)


def _rule(parts: Parts) -> str:
    frequency, by = parts.frequency, []
    if parts.by_day:
        by.append(f"BYDAY={parts.by_day}")
    elif parts.weekday is not None and parts.nth:
        by.append(f"BYDAY={parts.nth}{DAY_CODES[parts.weekday]}")
    elif parts.weekday is not None and frequency == "WEEKLY":
        by.append(f"BYDAY={DAY_CODES[parts.weekday]}")
    elif frequency == "MONTHLY" and not parts.month and (parts.day or parts.edge):
        if parts.day is not None and not 1 <= parts.day <= 31:
            raise ValueError("no such day")
        day = parts.day or {"start": 1, "middle": 15, "end": -1}[parts.edge or "end"]
        by.append(on_day_of_month(day))
    interval = [f"INTERVAL={parts.interval}"] if parts.interval and parts.interval > 1 else []
    return ";".join([f"FREQ={frequency}", *interval, *by])


def _recurring(parts: Parts, end: Parts | None, now: datetime, context: Context) -> TimePhrase:
    rule = _rule(parts)
    if parts.stretch:
        parts = replace(parts, stretch=None, length=as_timedelta(parts.stretch))
    start = replace(parts, frequency=None, length=parts.length if parts.length and parts.length < _DAY else None)
    if "BY" in rule and not parts.by_day:
        start = replace(start, weekday=None, nth=None, day=None, edge=None)
    if parts.frequency in ("MINUTELY", "HOURLY") and not parts.clock:
        step = timedelta(minutes=(parts.interval or 1) * (60 if parts.frequency == "HOURLY" else 1))
        return replace(_single(Parts(exact=step), now, False, context), rrule=rule)
    # The hour must be read as on any other day, not as the next one to come today.
    tomorrow = _single(start if start.names_a_day else replace(start, days_from_today=1), now, False, context)
    assert tomorrow.day is not None
    hour = tomorrow.value.time() if isinstance(tomorrow.value, datetime) else tomorrow.usual_time or time.max
    earliest = max(tomorrow.day, now.date()) if start.names_a_day else now.date()
    if earliest == now.date() and hour <= now.time():
        earliest += _DAY
    unspaced = ";".join(part for part in rule.split(";") if not part.startswith("INTERVAL"))
    first = rrulestr(unspaced, dtstart=datetime.combine(earliest, time.min))[0].date()
    moved = first - tomorrow.day
    if end and (last := _single(end, now, False, context).last_day):
        rule += f";UNTIL={_at(last, _DAY - timedelta(seconds=1), now.tzinfo).astimezone(UTC):%Y%m%dT%H%M%SZ}"
    elif parts.length and parts.length > _DAY:
        rule += f";UNTIL={_at(first, parts.length - timedelta(seconds=1), now.tzinfo).astimezone(UTC):%Y%m%dT%H%M%SZ}"
    elif parts.count:
        rule += f";COUNT={parts.count}"
    names_no_day = "BY" not in rule and not start.names_a_day and parts.frequency in ("WEEKLY", "MONTHLY", "YEARLY")
    value = tomorrow.value + moved if tomorrow.value else None
    # "Tomorrow" may be the night on which the clocks go forward, and then shows an hour that was never said.
    usual = _single(
        Parts(
            days_from_today=(tomorrow.day - now.date()).days + 7,
            clock=start.clock,
            day_part=start.day_part,
            zone=start.zone,
        ),
        now,
        False,
        context,
    ).value
    if isinstance(value, datetime) and isinstance(usual, datetime) and not start.zone and usual.hour == value.hour - 1:
        value = value.replace(hour=usual.hour)
    return replace(
        tomorrow,
        value=value,
        until=tomorrow.until + moved if isinstance(tomorrow.until, datetime) else None,
        rrule=rule,
        open=(tomorrow.open - {"day", "week"}) | ({"day"} if names_no_day else set()),
        alternatives=tuple(other + moved for other in tomorrow.alternatives if "week" not in tomorrow.open),
    )
