"""Rules for recurrence."""

import re
from typing import cast

from novaberg_app import packs
from novaberg_app.times.context import Context
from novaberg_app.times.day_rules import ANY_WEEKDAY, MONTH_NUMBERS, ORDINAL, WEEKDAY, WEEKDAY_NUMBERS
from novaberg_app.times.parts import DayPart, Match, Parts, Rules, after, before

rule = Rules()

DAY_CODES = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
_EVERY = rf"(?:{packs.words('times_repeat_rules.every')})"
_INTERVAL = rf"(?: (?P<interval>other|single|[1-9]\d?{ORDINAL}?))?"
_AND = r"(?:, and |, | and | und | & |/| )"
_UNITS = {
    packs.words("times_repeat_rules.units_minutely"): "MINUTELY",
    packs.words("times_repeat_rules.units_hourly"): "HOURLY",
    packs.words("times_repeat_rules.units_daily"): "DAILY",
    packs.words("times_repeat_rules.units_weekly"): "WEEKLY",
    packs.words("times_repeat_rules.units_monthly"): "MONTHLY",
    packs.words("times_repeat_rules.units_yearly"): "YEARLY",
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
    return 2 if words == "other" else int(digits[0]) if digits and int(digits[0]) > 1 else None


@rule(
    rf"{_EVERY}{_INTERVAL} (?P<unit>{'|'.join(_UNITS)})",
    r"(?:once (?:a|per|every)|einmal (?:pro|im|die|am|in der)|1 ?(?:x|mal) (?:pro|im|die|am)) "
    rf"(?P<unit>{'|'.join(_UNITS)})",
    r"(?P<unit>hourly|daily|everyday|weekly|monthly|yearly|annually|(?:stuend|taeg|woechent|monat|jaehr)lich)"
    r"(?P<ending>e[nrms]?)?",
)
def _every_unit(match: Match, _: Context) -> Parts | None:
    frequency = next(name for pattern, name in _UNITS.items() if re.fullmatch(pattern, match["unit"]))
    interval = _interval(match)
    if frequency == "DAILY" and interval and interval % 7 == 0:
        frequency, interval = "WEEKLY", interval // 7
    describes_a_thing = match.groupdict().get("ending") or (" " not in match[0] and before(match, "my|the|an?|our"))
    return Parts(frequency=frequency, interval=interval, weak=bool(describes_a_thing))


@rule(
    r"bi-?weekly|fortnightly|(?:every|once a|once every) fortnight|"
    r"zweiwoechentlich|vierzehntaeg(?:ig|lich)|14-?taeg(?:ig|lich)"
)
def _fortnightly(match: Match, _: Context) -> Parts | None:
    return Parts(frequency="WEEKLY", interval=2)


@rule(r"quarterly|every quarter|vierteljaehrlich|jedes quartal|(?P<half>halbjaehrlich)")
def _quarterly(match: Match, _: Context) -> Parts | None:
    return Parts(frequency="MONTHLY", interval=6 if match["half"] else 3)


@rule(rf"{_EVERY}{_INTERVAL} (?P<part>{'|'.join(_DAILY_PARTS)})")
def _every_day_part(match: Match, _: Context) -> Parts | None:
    return Parts(frequency="DAILY", interval=_interval(match), day_part=_DAILY_PARTS[match["part"]])


@rule(
    rf"(?:{_EVERY}|immer(?: am)?){_INTERVAL} "
    rf"(?P<days>(?:{ANY_WEEKDAY})s?(?:{_AND}(?:{_EVERY} )?(?:{ANY_WEEKDAY})s?){{0,6}})",
    rf"(?:immer )?(?P<days>(?:{WEEKDAY})s(?:{_AND}(?:{WEEKDAY})s?){{0,6}})",
)
def _every_weekday(match: Match, _: Context) -> Parts | None:
    if before(match, "next|this|last|hate|love|like"):
        return None
    days = sorted({WEEKDAY_NUMBERS[name] for name in re.findall(ANY_WEEKDAY, match["days"])})
    return Parts(frequency="WEEKLY", interval=_interval(match), by_day=",".join(DAY_CODES[day] for day in days))


@rule(rf"(?P<days>(?:{ANY_WEEKDAY})(?:{_AND}(?:{ANY_WEEKDAY})){{2,5}})(?=,? (?:at |um )?\d)")
def _timetable(match: Match, context: Context) -> Parts | None:
    """Three days or more with one hour, as in "gym mon wed fri 7am", are a habit."""
    return None if before(match, "(?:week|woche)(?: on| am)?") else _every_weekday(match, context)


@rule(
    rf"(?P<every>{_EVERY} |immer )?(?P<first>{ANY_WEEKDAY}|mo)(?P<plural>s)? ?(?:to|through|bis|-) ?"
    rf"(?P<last>{ANY_WEEKDAY}|fr)s?"
)
def _run_of_weekdays(match: Match, context: Context) -> Parts | None:
    first, last = WEEKDAY_NUMBERS[match["first"]], WEEKDAY_NUMBERS[match["last"]]
    working_week = (first, last) == (0, 4) and after(match, r",? ?(?:at |um )?\d+\w*") and not context.moves
    if not (match["every"] or match["plural"] or working_week):
        return None
    days = ((first + step) % 7 for step in range((last - first) % 7 + 1))
    return Parts(frequency="WEEKLY", by_day=",".join(DAY_CODES[day] for day in days))


@rule(
    rf"{_EVERY} (?:week ?day|work(?:ing)? ?day|werktag|wochentag|arbeitstag)|weekdays|workdays|werktags|wochentags|"
    r"(?:an )?(?:werk|wochen|arbeits)tagen|unter der woche",
    rf"(?P<weekend>{_EVERY} (?:weekend|wochenende)|weekends|(?:an |an den )?wochenenden|wochenends)",
)
def _working_days(match: Match, _: Context) -> Parts | None:
    return Parts(frequency="WEEKLY", by_day="SA,SU" if match.groupdict().get("weekend") else "MO,TU,WE,TH,FR")


@rule(
    rf"{_EVERY} (?P<nth>[1-5]{ORDINAL}|last|letzten) (?P<name>{WEEKDAY}) "
    r"(?:of the|of each|of every|in the|of a|im|des|eines) (?:month|monats?)",
    rf"{_EVERY} (?P<nth>1{ORDINAL}|last|letzten) (?P<name>{WEEKDAY})",
)
def _every_nth_weekday(match: Match, _: Context) -> Parts | None:
    nth = int(match["nth"][0]) if match["nth"][0].isdigit() else -1
    return Parts(frequency="MONTHLY", weekday=WEEKDAY_NUMBERS[match["name"]], nth=nth)


@rule(
    rf"(?:{_EVERY}|immer am) (?P<day>[0-3]?\d){ORDINAL}(?: of the month| (?:des|im|eines) monats?|(?= (?:um|at) )|$)",
    rf"(?:{_EVERY}|immer (?:am|zum)) (?P<day>last day of the month|letzten (?:tag )?(?:des|im) monats?|monatsende|"
    rf"monatsletzten|monatsersten)",
)
def _every_day_of_month(match: Match, _: Context) -> Parts | None:
    if match["day"].isdigit() or match["day"] == "monatsersten":
        return Parts(frequency="MONTHLY", day=int(match["day"]) if match["day"].isdigit() else 1)
    return Parts(frequency="MONTHLY", edge="end")


@rule(rf"{_EVERY}(?= (?:\d\d?{ORDINAL}? (?:of )?)?(?:{'|'.join(MONTH_NUMBERS)})\b)")
def _every_date(match: Match, _: Context) -> Parts | None:
    return Parts(frequency="YEARLY", weak=True)


@rule(r"(?:of the|des|im) (?:month|monats?)")
def _of_the_month(match: Match, _: Context) -> Parts | None:
    return Parts(months=1, weak=True)


@rule(r"(?P<count>[1-9]\d{0,2}) ?(?:times|mal)(?! (?:a|per|pro|am|die|im)\b)")
def _count(match: Match, _: Context) -> Parts | None:
    return Parts(count=int(match["count"]), weak=True)
