"""Rules for times of day."""

import re
from dataclasses import replace
from datetime import timedelta

from novaberg_app import packs
from novaberg_app.times.context import Context
from novaberg_app.times.day_rules import ANY_WEEKDAY, MONTH_NUMBERS
from novaberg_app.times.lengths import LENGTH, as_timedelta, read_length
from novaberg_app.times.parts import Clock, DayPart, Match, Parts, Rules, after, before, fits, meaning
from novaberg_app.times.zones import ABBREVIATIONS, zone_at_offset, zone_of

_WORDS = packs.Words("times_hour_rules")
rule = Rules()

_AT = f"(?:(?:{_WORDS.at_an_hour}|@) ?(?:{_WORDS.at} )?)"
_HOUR = r"(?P<hour>[01]?\d|2[0-4])"
_PLACE = ("[a-z]+", "[a-z]+ [a-z]+")
_MERIDIEM = r"(?: ?(?P<meridiem>[ap]m))"
_NOT_AN_HOUR = "|".join(
    (_WORDS.counted, *(name for name in MONTH_NUMBERS if not fits(_WORDS.month_that_may_follow, name)))
)
_GERMAN_AFTER_AM = rf"{ANY_WEEKDAY}|\d+\.|{_WORDS.after_another_am}"
_MINUTES = {_WORDS.minutes_15: 15, _WORDS.minutes_30: 30, _WORDS.minutes_5: 5}
_MINUTES_SHORT = {_WORDS.half_to: 30, _WORDS.three_quarters_to: 15, _WORDS.one_quarter_to: 45}
_NAMED_HOURS = {_WORDS.noon: 12, _WORDS.midnight: 24}
_DAY_PARTS: dict[str, DayPart] = {
    _WORDS.day_parts_morning: "morning",
    _WORDS.day_parts_forenoon: "forenoon",
    _WORDS.day_parts_noon: "noon",
    _WORDS.day_parts_afternoon: "afternoon",
    _WORDS.day_parts_evening: "evening",
    _WORDS.day_parts_night: "night",
}


def _clock(hour: str, minute: str | None = None, meridiem: str | None = None, formal: bool = False) -> Clock:
    number, minutes = int(hour), int(minute or 0)
    if meridiem and number <= 12:
        return Clock(number % 12 + (12 if meridiem[0] == "p" else 0), minutes, fixed=True)
    return Clock(number, minutes, fixed=number > 12 or hour.startswith("0"), formal=formal)


def _is_german_am(match: Match, context: Context) -> bool:
    is_introduced = re.search(f"{_WORDS.german_at} ", match[0]) is not None
    return match[0].endswith(" am") and (context.german or (after(match, _GERMAN_AFTER_AM) and is_introduced))


@rule(
    rf"{_AT}?{_HOUR}(?:(?:[:. ]|-(?!0|1[0-2]))?(?:{_WORDS.zero} (?=\d))?(?P<minute>[0-5]\d|(?<=[oh] )\d)"
    rf"(?::(?P<second>[0-5]\d))?)?(?: {_WORDS.oclock_before_am_pm})?{_MERIDIEM}",
    rf"{_AT}?{_HOUR}(?:[:.](?P<minute>[0-5]\d))? ?(?P<uhr>{_WORDS.oclock})",
    *packs.alternatives("times_hour_rules.minutes_after_oclock", at=_AT, hour=_HOUR, not_an_hour=_NOT_AN_HOUR),
    rf"{_AT}?{_HOUR}:(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d))?(?: ?h)?",
    rf"{_AT}{_HOUR}(?:[.h](?P<minute>[0-5]\d)| ?h)",
    *packs.alternatives("times_hour_rules.four_digits", at=_AT, hour=_HOUR),
    rf"{_AT}{_HOUR}(?::(?P<minute>[0-5]\d))?(?P<meridiem>[ap])",
)
def _written_time(match: Match, context: Context) -> Parts | None:
    found = match.groupdict()
    if _is_german_am(match, context) or before(match, _WORDS.before_a_score):
        return None
    if not (found.get("uhr") or found.get("meridiem")) and after(match, f"{_WORDS.after_a_score}|{_NOT_AN_HOUR}"):
        return None
    clock = _clock(found["hour"], found.get("minute"), found.get("meridiem"), formal=context.german)
    return Parts(clock=replace(clock, second=int(found.get("second") or 0)))


@rule(rf"{_HOUR} ?h")
def _hour_after_a_day(match: Match, _: Context) -> Parts | None:
    """Elsewhere "9h" is a length, and so is "tomorrow 2h"."""
    is_an_hour = int(match["hour"]) >= 7 and before(match, f"(?:{ANY_WEEKDAY}|{_WORDS.day_before_a_short_hour})[.,]?")
    return Parts(clock=_clock(match["hour"], None, formal=True)) if is_an_hour else None


@rule(
    rf"(?P<at>{_AT})?{_HOUR}(?:[ -](?P<minute>[1-5]\d|0\d)|\.(?P<dotted>[0-5]\d))?(?: ?{_WORDS.roughly}|"
    rf" {_WORDS.sharp})?"
)
def _bare_hour(match: Match, context: Context) -> Parts | None:
    if after(match, _NOT_AN_HOUR) or before(match, _WORDS.before_no_hour):
        return None
    clock = _clock(match["hour"], match["minute"] or match["dotted"])
    if match["at"] or re.search(f"{_WORDS.roughly}$", match[0]):
        return Parts(clock=clock)
    ends = after(match, f"$|[.,!?]|{_WORDS.after_a_bare_hour}")
    if ends and (
        before(match, _WORDS.by_an_hour)
        or (match["minute"] and before(match, _WORDS.for_hour_and_minute))
        or (context.moves and before(match, _WORDS.moved_to))
        or (context.morning and before(match, _WORDS.set_for))
    ):
        return Parts(clock=clock)
    announced = before(match, _WORDS.announces_an_hour)
    day = f"(?:{ANY_WEEKDAY}|{_WORDS.day_beside_an_hour}),?"
    if (
        after(match, _WORDS.part_after_an_hour)
        or announced
        or (match["minute"] and after(match, f"(?:{_WORDS.on_a_day} )?{day}"))
        or ((ends or match["minute"]) and before(match, day))
        or (before(match, _WORDS.for_or_to) and after(match, f"(?:{_WORDS.on_a_day} )?{day}"))
    ):
        return Parts(clock=clock, weak=True)
    return None


@rule(
    *packs.alternatives("times_hour_rules.part_of_the_next_hour", at=_AT, hour=_HOUR),
    rf"{_AT}?(?:{_WORDS.article} )?(?P<minutes>\d\d?|{'|'.join(_MINUTES)}) (?P<unit>{_WORDS.minutes} )?"
    rf"(?P<way>{_WORDS.past_or_to}) (?:{_HOUR}|(?P<named>{_WORDS.named_hour}))(?: {_WORDS.oclock})?{_MERIDIEM}?",
    *packs.alternatives("times_hour_rules.half_past", at=_AT, hour=_HOUR, meridiem=_MERIDIEM),
)
def _spoken_time(match: Match, context: Context) -> Parts | None:
    found = match.groupdict()
    words, way = found.get("minutes") or "0", found.get("way")
    minutes = int(words) if words.isdigit() else meaning(_MINUTES, words)
    if after(match, _NOT_AN_HOUR) or minutes > 30 or _is_german_am(match, context):
        return None
    a_range = minutes not in (5, 10, 20, 25) or before(match, _WORDS.before_hour_to_hour) or fits(_WORDS.until, way)
    if words.isdigit() and fits(_WORDS.to_or_until, way) and not found.get("unit") and a_range:
        return None
    off = -minutes if fits(_WORDS.short_of, way) else minutes
    off -= meaning(_MINUTES_SHORT, found["part"]) if found.get("part") else 0
    if named := found.get("named"):
        return Parts(clock=Clock(meaning(_NAMED_HOURS, named), fixed=True, minutes_off=off))
    clock = _clock(found["hour"], meridiem=found.get("meridiem"))
    if found.get("meridiem") and clock.hour % 12 == 0 and off < 0:
        clock = replace(clock, hour=12 if clock.hour else 24)
    return Parts(clock=replace(clock, minutes_off=off))


@rule(f"{_AT}?(?:12 (?:{_WORDS.twelve_oclock} )?)?(?P<name>{'|'.join(_NAMED_HOURS)})")
def _named_time(match: Match, _: Context) -> Parts | None:
    return Parts(clock=Clock(meaning(_NAMED_HOURS, match["name"]), fixed=True))


@rule(
    rf"(?P<lead>{_WORDS.before_a_range} )?(?P<half>{_WORDS.half_to} )?{_HOUR}(?:[:.](?P<minute>[0-5]\d))?(?: ?"
    rf"(?P<meridiem>[ap]m|{_WORDS.oclock}))? ?(?P<link>-|{_WORDS.range_link}) ?(?P<half2>{_WORDS.half_to} )?"
    rf"(?P<hour2>[01]?\d|2[0-4]|{_WORDS.named_end})(?:[:.](?P<minute2>[0-5]\d))?(?: ?(?P<meridiem2>[ap]m|"
    rf"{_WORDS.oclock}|h))?"
)
def _time_range(match: Match, context: Context) -> Parts | None:
    lead = (match["lead"] or "").strip()
    marked = match["meridiem"] or match["meridiem2"] or match["minute"] or match["minute2"]
    if fits(_WORDS.conjunction, match["link"]) != fits(_WORDS.between, lead) or after(match, _NOT_AN_HOUR):
        return None
    if fits(_WORDS.range_or_move, match["link"]) and (
        context.moves or (fits(_WORDS.before_minutes_to, lead) and not match["meridiem"])
    ):
        return None
    if _is_german_am(match, context) or before(match, _WORDS.before_no_range):
        return None
    first_mark, last_mark = (mark if mark in ("am", "pm") else None for mark in match.group("meridiem", "meridiem2"))
    first = _clock(match["hour"], match["minute"], first_mark, formal=context.german)
    if match["hour2"].isdigit():
        last = _clock(match["hour2"], match["minute2"], last_mark)
    else:
        last = Clock(meaning(_NAMED_HOURS, match["hour2"]), fixed=True)
    if last.fixed and not first.fixed:
        later = first.hour % 12 + 12
        in_afternoon = later <= last.hour and (last_mark or first.hour < 7)
        first = replace(first, hour=later if in_afternoon or later - 12 > last.hour else first.hour, fixed=True)
    first, last = (
        replace(c, minutes_off=-30) if half else c for c, half in ((first, match["half"]), (last, match["half2"]))
    )
    return Parts(clock=first, end_clock=last, weak=not (marked or fits(_WORDS.surely_a_range, lead)))


@rule("|".join(_DAY_PARTS))
def _day_part(match: Match, _: Context) -> Parts | None:
    if before(match, _WORDS.before_no_day_part):
        return None
    return Parts(day_part=meaning(_DAY_PARTS, match[0]), weak=True)


@rule(f"{_WORDS.tonight}|{_WORDS.this} (?P<part>{_WORDS.part_of_today})")
def _part_of_today(match: Match, _: Context) -> Parts | None:
    return Parts(days_from_today=0, day_part=meaning(_DAY_PARTS, match["part"]) if match["part"] else "night")


@rule(_WORDS.rest_of_today)
def _rest_of_today(match: Match, _: Context) -> Parts | None:
    return None if before(match, _WORDS.before_the_idiom) else Parts(days_from_today=0, day_part="evening")


@rule(_WORDS.this_time_tomorrow)
def _this_time_tomorrow(match: Match, context: Context) -> Parts | None:
    return Parts(days_from_today=1) if context.moves else Parts(exact=timedelta(days=1))


@rule(_WORDS.last_night)
def _last_night(match: Match, _: Context) -> Parts | None:
    return Parts(days_from_today=-1, day_part="night", past=True)


@rule(f"(?P<name>{'|'.join(ABBREVIATIONS)})(?: {_WORDS.after_a_zone})?")
def _zone(match: Match, _: Context) -> Parts | None:
    return Parts(zone=ABBREVIATIONS[match["name"]], weak=True)


@rule(r"(?:utc|gmt) ?(?P<hours>\+(?:0?\d|1[0-4])|-(?:0?\d|1[0-2]))(?::00)?")
def _zone_by_offset(match: Match, _: Context) -> Parts | None:
    return Parts(zone=zone_at_offset(int(match["hours"])), weak=True)


@rule(
    *(f"(?:{_WORDS.by_the_time_of} )?(?P<place>{words}){_WORDS.after_a_place}" for words in _PLACE),
    *(f"{_WORDS.local_time_in} (?P<place>{words})" for words in _PLACE),
)
def _zone_by_place(match: Match, _: Context) -> Parts | None:
    zone = zone_of(match["place"])
    return Parts(zone=zone, weak=True) if zone else None


@rule(
    f"{_WORDS.lasting_for} (?P<length>{LENGTH})(?! {_WORDS.after_no_duration})", f"(?P<length>{LENGTH}) {_WORDS.long}"
)
def _lasting(match: Match, _: Context) -> Parts | None:
    return Parts(length=as_timedelta(read_length(match["length"])), weak=True)
