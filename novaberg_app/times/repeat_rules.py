"""Rules for recurrence."""

import re
from typing import cast

from novaberg_app import packs
from novaberg_app.times.context import Context
from novaberg_app.times.day_rules import ANY_WEEKDAY, MONTH_NUMBERS, ORDINAL, WEEKDAY, WEEKDAY_NUMBERS
from novaberg_app.times.parts import DayPart, Match, Parts, Rules, after, before, fits, meaning

_WORDS = packs.Words("times_repeat_rules")
rule = Rules()

DAY_CODES = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
_INTERVAL = rf"(?: (?P<interval>{_WORDS.other}|{_WORDS.single}|[1-9]\d?{ORDINAL}?))?"
_AND = f"(?:{_WORDS.between_days}|, | & |/| )"
_UNITS = {
    _WORDS.units_minutely: "MINUTELY",
    _WORDS.units_hourly: "HOURLY",
    _WORDS.units_daily: "DAILY",
    _WORDS.units_weekly: "WEEKLY",
    _WORDS.units_monthly: "MONTHLY",
    _WORDS.units_yearly: "YEARLY",
}
_DAILY_PARTS = cast(dict[str, DayPart], packs.meanings("times_daily_parts"))


def on_day_of_month(day: int) -> str:
    """Return the part of a rule for that day, or for the last one of a month that is too short."""
    if day in (29, 30):
        return f"BYMONTHDAY={','.join(map(str, range(28, day + 1)))};BYSETPOS=-1"
    return f"BYMONTHDAY={-1 if day == 31 else day}"


def _interval(match: Match) -> int | None:
    words = match.groupdict().get("interval") or ""
    digits = re.match(r"\d+", words)
    return 2 if fits(_WORDS.other, words) else int(digits[0]) if digits and int(digits[0]) > 1 else None


@rule(
    f"{_WORDS.every}{_INTERVAL} (?P<unit>{'|'.join(_UNITS)})",
    f"{_WORDS.once_per} (?P<unit>{'|'.join(_UNITS)})",
    f"(?P<unit>{_WORDS.as_an_adverb})(?P<ending>{_WORDS.adjective_ending})?",
)
def _every_unit(match: Match, _: Context) -> Parts | None:
    frequency = meaning(_UNITS, match["unit"])
    interval = _interval(match)
    if frequency == "DAILY" and interval and interval % 7 == 0:
        frequency, interval = "WEEKLY", interval // 7
    describes_a_thing = match.groupdict().get("ending") or (
        " " not in match[0] and before(match, _WORDS.before_an_adjective)
    )
    return Parts(frequency=frequency, interval=interval, weak=bool(describes_a_thing))


@rule(_WORDS.fortnightly)
def _fortnightly(match: Match, _: Context) -> Parts | None:
    return Parts(frequency="WEEKLY", interval=2)


@rule(f"{_WORDS.quarterly}|(?P<half>{_WORDS.half_yearly})")
def _quarterly(match: Match, _: Context) -> Parts | None:
    return Parts(frequency="MONTHLY", interval=6 if match["half"] else 3)


@rule(f"{_WORDS.every}{_INTERVAL} (?P<part>{'|'.join(_DAILY_PARTS)})")
def _every_day_part(match: Match, _: Context) -> Parts | None:
    return Parts(frequency="DAILY", interval=_interval(match), day_part=_DAILY_PARTS[match["part"]])


@rule(
    rf"(?:{_WORDS.every}|{_WORDS.always_on_a_weekday}){_INTERVAL} (?P<days>(?:{ANY_WEEKDAY})s?(?:{_AND}"
    rf"(?:{_WORDS.every} )?(?:{ANY_WEEKDAY})s?){{0,6}})",
    f"(?:{_WORDS.always} )?(?P<days>(?:{WEEKDAY})s(?:{_AND}(?:{WEEKDAY})s?){{0,6}})",
)
def _every_weekday(match: Match, _: Context) -> Parts | None:
    if before(match, _WORDS.before_no_habit):
        return None
    days = sorted({WEEKDAY_NUMBERS[name] for name in re.findall(ANY_WEEKDAY, match["days"])})
    return Parts(frequency="WEEKLY", interval=_interval(match), by_day=",".join(DAY_CODES[day] for day in days))


@rule(rf"(?P<days>(?:{ANY_WEEKDAY})(?:{_AND}(?:{ANY_WEEKDAY})){{2,5}})(?=,? (?:{_WORDS.at} )?\d)")
def _timetable(match: Match, context: Context) -> Parts | None:
    """Three days or more with one hour, as in "gym mon wed fri 7am", are a habit."""
    return None if before(match, f"{_WORDS.week}(?: {_WORDS.on_a_day})?") else _every_weekday(match, context)


@rule(
    rf"(?P<every>{_WORDS.every} |{_WORDS.always} )?(?P<first>{ANY_WEEKDAY}|{_WORDS.short_first_day})"
    rf"(?P<plural>s)? ?(?:{_WORDS.through}|-) ?(?P<last>{ANY_WEEKDAY}|{_WORDS.short_last_day})s?"
)
def _run_of_weekdays(match: Match, context: Context) -> Parts | None:
    first, last = WEEKDAY_NUMBERS[match["first"]], WEEKDAY_NUMBERS[match["last"]]
    working_week = (first, last) == (0, 4) and after(match, rf",? ?(?:{_WORDS.at} )?\d+\w*") and not context.moves
    if not (match["every"] or match["plural"] or working_week):
        return None
    days = ((first + step) % 7 for step in range((last - first) % 7 + 1))
    return Parts(frequency="WEEKLY", by_day=",".join(DAY_CODES[day] for day in days))


@rule(
    f"{_WORDS.every} {_WORDS.working_day}|{_WORDS.on_working_days}",
    f"(?P<weekend>{_WORDS.every} {_WORDS.weekend}|{_WORDS.on_weekends})",
)
def _working_days(match: Match, _: Context) -> Parts | None:
    return Parts(frequency="WEEKLY", by_day="SA,SU" if match.groupdict().get("weekend") else "MO,TU,WE,TH,FR")


@rule(
    f"{_WORDS.every} (?P<nth>[1-5]{ORDINAL}|{_WORDS.last}) (?P<name>{WEEKDAY}) {_WORDS.of_each} {_WORDS.month}",
    f"{_WORDS.every} (?P<nth>1{ORDINAL}|{_WORDS.last}) (?P<name>{WEEKDAY})",
)
def _every_nth_weekday(match: Match, _: Context) -> Parts | None:
    nth = int(match["nth"][0]) if match["nth"][0].isdigit() else -1
    return Parts(frequency="MONTHLY", weekday=WEEKDAY_NUMBERS[match["name"]], nth=nth)


@rule(
    rf"(?:{_WORDS.every}|{_WORDS.always_on}) (?P<day>[0-3]?\d){ORDINAL}(?: {_WORDS.of_the_month}|"
    rf"(?= {_WORDS.at} )|$)",
    rf"(?:{_WORDS.every}|{_WORDS.always_on_or_by}) (?P<day>{_WORDS.last_of_the_month}|"
    rf"{_WORDS.first_of_the_month})",
)
def _every_day_of_month(match: Match, _: Context) -> Parts | None:
    if match["day"].isdigit() or fits(_WORDS.first_of_the_month, match["day"]):
        return Parts(frequency="MONTHLY", day=int(match["day"]) if match["day"].isdigit() else 1)
    return Parts(frequency="MONTHLY", edge="end")


@rule(rf"{_WORDS.every}(?= (?:\d\d?{ORDINAL}? (?:{_WORDS.of} )?)?(?:{'|'.join(MONTH_NUMBERS)})\b)")
def _every_date(match: Match, _: Context) -> Parts | None:
    return Parts(frequency="YEARLY", weak=True)


@rule(f"{_WORDS.of_the} {_WORDS.month}")
def _of_the_month(match: Match, _: Context) -> Parts | None:
    return Parts(months=1, weak=True)


@rule(rf"(?P<count>[1-9]\d{{0,2}}) ?{_WORDS.times}(?! {_WORDS.per}\b)")
def _count(match: Match, _: Context) -> Parts | None:
    return Parts(count=int(match["count"]), weak=True)
