"""Rules for days and longer periods."""

import re
from typing import Literal, cast

from dateutil.relativedelta import relativedelta

from novaberg_app import packs
from novaberg_app.times.context import Context
from novaberg_app.times.holidays import HOLIDAYS
from novaberg_app.times.lengths import LENGTH, as_timedelta, is_exact, read_length
from novaberg_app.times.parts import Clock, Match, Parts, Period, Rules, after, before, fits, meaning

_WORDS = packs.Words("times_day_rules")
rule = Rules()

WEEKDAY_NUMBERS = {
    name: number % 7
    for form in ("names", "short")
    for number, name in enumerate(packs.words(f"times_weekdays.{form}").split("|"))
}
WEEKDAY = packs.words("times_weekdays.names")
# Only the English short forms are safe by themselves: "so" and "do" are words.
ANY_WEEKDAY = f"{WEEKDAY}|{packs.words('times_weekdays.short', 'en')}"
MONTH_NUMBERS = {name: int(number) for name, number in packs.meanings("times_months").items()}
_MONTH = rf"(?P<month>{'|'.join(MONTH_NUMBERS)})"
ORDINAL = rf"(?:{_WORDS.ordinal_ending}|\.|{_WORDS.ordinal_ending_for_a_dot})"
_DAY = r"(?P<day>[0-3]?\d)"
_YEAR = (
    rf"(?:(?:\.?,? ?(?:{_WORDS.before_a_year} )?| ?[-/] ?)(?P<year>(?:19|20)\d\d|'\d\d|(?:20|"
    rf"{_WORDS.two_thousand}) \d\d)(?! {_WORDS.oclock_after_digits}))?"
)
_TO = f" ?(?:-|{packs.words('times_weekdays.to')}) ?(?:{_WORDS.the} )?"
_STEPS = {
    _WORDS.steps_2: 2,
    _WORDS.steps_minus_2: -2,
    _WORDS.steps_1: 1,
    _WORDS.steps_minus_1: -1,
    _WORDS.steps_0: 0,
}
_STEP = rf"(?P<step>{'|'.join(_STEPS)})"
_PERIODS = cast(dict[str, Period], packs.meanings("times_periods"))
_PERIOD = rf"(?P<period>{'|'.join(_PERIODS)})"
_ABOUT = rf"(?:(?:{packs.words('times_weekdays.about')}) )?"
_NEAR_DAYS = {
    _WORDS.near_days_2: 2,
    _WORDS.near_days_3: 3,
    _WORDS.near_days_minus_2: -2,
    _WORDS.near_days_minus_3: -3,
    _WORDS.near_days_1: 1,
    _WORDS.near_days_minus_1: -1,
    _WORDS.near_days_0: 0,
}


_SEASONS = {name: int(month) for name, month in packs.meanings("times_seasons").items()}


def _step(match: Match) -> int | None:
    words = match.groupdict().get("step")
    return meaning(_STEPS, words) if words else None


def _direction(match: Match) -> bool | None:
    return None if not (step := _step(match)) else step < 0


def _year(match: Match) -> int | None:
    if not (digits := match.groupdict().get("year")):
        return None
    number = int(re.split("[' ]", digits)[-1])
    return number if number > 99 else number + (2000 if number < 60 else 1900)


@rule("|".join(_NEAR_DAYS))
def _near_day(match: Match, _: Context) -> Parts | None:
    days = meaning(_NEAR_DAYS, match[0])
    return Parts(days_from_today=days, past=days < 0 if days else None)


@rule(_WORDS.tomorrow_or_morning)
def _tomorrow_or_morning(match: Match, _: Context) -> Parts | None:
    if before(match, _WORDS.before_the_morning):
        return Parts(day_part="morning", weak=True)
    if before(match, _WORDS.before_no_day):
        return None
    if match.start() < 2 and re.match(f"{_WORDS.after_a_greeting}|!", match.string[match.end() :]):
        return None
    return Parts(days_from_today=1, past=False)


@rule(
    rf"(?:{_STEP} )?(?P<name>{ANY_WEEKDAY})(?: (?P<far>{_WORDS.after_next}|{_WORDS.before_last}|"
    rf"{_WORDS.a_week_later}))?"
)
def _weekday(match: Match, _: Context) -> Parts | None:
    if match["step"] and re.search(_WORDS.last_stem, match["step"]) and _names_a_month_next(match):
        return None
    name, step = match["name"], _step(match)
    if fits(_WORDS.weekday_or_verb_or_noun, name) and before(match, _WORDS.before_a_verb_or_noun):
        return None
    if match["far"]:
        step = -2 if fits(_WORDS.before_last, match["far"]) else 2
    if step == 2 or step == -2:
        far = relativedelta(weeks=step // 2)
        return Parts(weekday=WEEKDAY_NUMBERS[name], which="coming" if step > 0 else "last", shift=far)
    which: Literal["this", "coming", "next", "last"] | None = None
    if step is not None:
        is_coming = re.search(_WORDS.coming_letters, match["step"])
        which = "this" if step == 0 else "last" if step < 0 else "coming" if is_coming else "next"
    weak = fits(_WORDS.weekday_or_word, name) and step is None and not before(match, _WORDS.before_a_short_weekday)
    return Parts(weekday=WEEKDAY_NUMBERS[name], which=which, weak=weak)


@rule(
    *packs.alternatives("times_day_rules.weekday_and_late_number"),
    *packs.alternatives("times_day_rules.weekday_and_number", day=_DAY),
)
def _weekday_and_number(match: Match, _: Context) -> Parts | None:
    if not after(match, f"$|[.,!?]|{_WORDS.after_a_day_number}"):
        return None
    return Parts(weekday=WEEKDAY_NUMBERS[match["name"]], day=int(match["day"]))


@rule(*packs.alternatives("times_day_rules.counted_weekdays"))
def _counted_weekdays(match: Match, _: Context) -> Parts | None:
    back = fits(_WORDS.ago, match["way"])
    further = relativedelta(weeks=(int(match["count"]) - 1) * (-1 if back else 1))
    return Parts(weekday=WEEKDAY_NUMBERS[match["name"]], which="last" if back else "coming", shift=further)


@rule(*packs.alternatives("times_day_rules.short_weekday", short=packs.words("times_weekdays.short", "de")))
def _short_german_weekday(match: Match, context: Context) -> Parts | None:
    if not context.german or (fits(_WORDS.short_weekday_or_word, match[0]) and not before(match, _WORDS.on_a_day)):
        return None
    return Parts(weekday=WEEKDAY_NUMBERS[match["name"]], weak=not before(match, _WORDS.on_a_day))


def _names_a_month_next(match: Match) -> bool:
    return bool(after(match, rf"{_WORDS.of_a_month} (?:\w+ )?(?:{_WORDS.month}|{'|'.join(MONTH_NUMBERS)})"))


@rule(f"(?:{_WORDS.the} )?(?P<nth>[1-5]{ORDINAL}|{_WORDS.last}) (?P<name>{WEEKDAY})(?= {_WORDS.of_a_month} )")
def _nth_weekday(match: Match, _: Context) -> Parts | None:
    if not _names_a_month_next(match):
        return None
    return Parts(weekday=WEEKDAY_NUMBERS[match["name"]], nth=int(match["nth"][0]) if match["nth"][0].isdigit() else -1)


@rule(
    rf"(?:{_WORDS.the} )?{_DAY}{ORDINAL}?(?:{_TO}(?P<last>[0-3]?\d){ORDINAL}?)?(?: {_WORDS.day})?"
    rf"(?: {_WORDS.of} | ?[/-] ?| ?){_MONTH}{_YEAR}",
    rf"{_MONTH}\.?[ /-]?(?:{_WORDS.the} )?{_DAY}{_WORDS.ordinal_ending}?(?:{_TO}"
    rf"(?P<last>[0-3]?\d){_WORDS.ordinal_ending}?)?(?! ?(?:[ap]m|{_WORDS.oclock})\b){_YEAR}",
)
@rule(
    rf"(?P<year>(?:19|20)\d\d)[ ./-]{_MONTH}[ ./-]{_DAY}{_WORDS.ordinal_ending}?(?P<last>)",
    rf"{_DAY}[/-]{_MONTH}[/-](?P<year>\d\d)(?P<last>)",
)
def _day_and_month(match: Match, context: Context) -> Parts | None:
    if fits(_WORDS.month_or_modal, match["month"]) and after(match, _WORDS.after_a_modal):
        return None
    if match[0][0].isdigit() and before(match, _WORDS.at) and not re.match(rf"\d+{ORDINAL}", match[0]):
        return None
    last = int(match["last"]) if match["last"] else None
    if last and context.moves:
        return None
    return Parts(year=_year(match), month=MONTH_NUMBERS[match["month"]], day=int(match["day"]), last_day=last)


@rule(
    rf"(?P<year>(?:19|20)\d\d)[-/.](?P<month>[01]?\d)[-/.]{_DAY}",
    rf"(?:(?P<first>[0-3]?\d)\.{_TO})?{_DAY}\. ?(?P<month>[01]?\d)\.(?:(?P<year>\d\d)| ?(?P<full>(?:19|"
    rf"20)\d\d))?(?! ?{_WORDS.oclock_after_digits})",
)
def _numeric_date(match: Match, _: Context) -> Parts | None:
    found = match.groupdict()
    if int(found["month"]) > 12 or not int(found["month"]) or before(match, _WORDS.before_no_date):
        return None
    year = int(found["full"]) if found.get("full") else _year(match)
    if found.get("first"):
        return Parts(year=year, month=int(found["month"]), day=int(found["first"]), last_day=int(found["day"]))
    return Parts(year=year, month=int(found["month"]), day=int(found["day"]))


@rule(r"(\d{4})-(\d\d)-(\d\d)t([01]\d|2[0-3]):([0-5]\d)(?::\d\d)?(z)?")
def _iso_time(match: Match, _: Context) -> Parts | None:
    year, month, day, hour, minute = (int(number) for number in match.groups()[:5])
    clock = Clock(hour, minute, fixed=True)
    return Parts(year=year, month=month, day=day, clock=clock, zone="UTC" if match[6] else None)


@rule(rf"{_DAY}\.(?P<month>0?[1-9]|1[0-2])(?! ?(?:{_WORDS.oclock_after_digits}|[ap]m|h)\b)")
def _date_without_last_dot(match: Match, _: Context) -> Parts | None:
    announced = before(match, f"{_WORDS.before_a_dotted_date}|(?:{WEEKDAY}),") or after(match, _WORDS.at_an_hour)
    return Parts(month=int(match["month"]), day=int(match["day"])) if announced else None


@rule(r"(?P<a>[0-3]?\d)/(?P<b>[0-3]?\d)(?:/(?P<year>(?:19|20)?\d\d))?", r"(?P<a>\d\d?)-(?P<b>\d\d?)-(?P<year>\d{4})")
def _slashed_date(match: Match, context: Context) -> Parts | None:
    first, second = int(match["a"]), int(match["b"])
    if min(first, second) not in range(1, 13) or match[0] == "24/7" or after(match, _WORDS.after_a_fraction):
        return None
    day, month = (first, second) if first > 12 or (context.german and second <= 12) else (second, first)
    swappable = (day <= 12 and day != month and not context.german) or None
    weak = not match["year"] and not before(match, _WORDS.before_a_slashed_date)
    return Parts(year=_year(match), month=month, day=day, swappable=swappable, weak=weak)


_DOT = rf"(?:\.|{_WORDS.spelled_dot})"


@rule(f"(?P<the>{_WORDS.the} )?{_DAY}{_WORDS.ordinal_ending}", rf"{_DAY}{_DOT}(?P<the>)")
def _day_of_month(match: Match, context: Context) -> Parts | None:
    if not 1 <= int(match["day"]) <= 31 or after(match, _WORDS.counted):
        return None
    if re.search(f"{_DOT}$", match[0]):
        if not before(match, _WORDS.before_a_dotted_day) and not after(match, _WORDS.of_some_month):
            return None
        return Parts(day=int(match["day"]), weak=not before(match, _WORDS.surely_before_a_dotted_day))
    follows = f"$|[.,!?]|{_WORDS.after_an_ordinal_day}"
    clear = bool(match["the"]) and before(match, _WORDS.before_an_ordinal_day) and after(match, follows)
    return Parts(day=int(match["day"]), weak=not clear and not (match["the"] and int(match["day"]) > 12))


@rule(rf"(?:{_STEP} )?{_MONTH}{_YEAR}")
def _month(match: Match, _: Context) -> Parts | None:
    name = match["month"]
    announced = before(match, _WORDS.before_a_month)
    if fits(_WORDS.month_or_word, name) and not (
        match["year"] or match["step"] or before(match, _WORDS.before_a_doubtful_month)
    ):
        return Parts(month=MONTH_NUMBERS[name], weak=True) if not fits(_WORDS.month_or_name, name) else None
    if fits(_WORDS.month_or_modal, name) and fits(_WORDS.this, match["step"]) and not after(match, r"$|[.,!?]"):
        return None
    weak = not (announced or match["year"] or match["step"])
    return Parts(year=_year(match), month=MONTH_NUMBERS[name], past=_direction(match), weak=weak)


@rule(f"(?:{_STEP}|{_WORDS.in_a_season}) (?P<season>{'|'.join(_SEASONS)}){_YEAR}")
def _season(match: Match, _: Context) -> Parts | None:
    return Parts(year=_year(match), month=_SEASONS[match["season"]], months=3, past=_direction(match))


@rule(rf"{_WORDS.before_a_whole_year} (?P<year>19\d\d|20[0-4]\d)(?! {_WORDS.counted_in_thousands})")
def _whole_year(match: Match, _: Context) -> Parts | None:
    return Parts(year=_year(match))


@rule(rf"(?:{_STEP} )?(?P<name>{'|'.join(HOLIDAYS)}){_YEAR}")
def _holiday(match: Match, _: Context) -> Parts | None:
    if before(match, _WORDS.wishing) or after(match, rf"-\w+|{_WORDS.thing_of_a_holiday}"):
        return None
    find = meaning(HOLIDAYS, match["name"])
    return Parts(holiday=find, year=_year(match), past=_direction(match))


@rule(
    rf"{_STEP} {_PERIOD}",
    *packs.alternatives("times_day_rules.far_period", period=_PERIOD),
    f"{_WORDS.before_the_weekend} (?P<period>{_WORDS.weekend})",
)
def _period(match: Match, _: Context) -> Parts | None:
    far = match.groupdict().get("far")
    step = (2 if fits(_WORDS.after_next, far) else -2) if far else _step(match) or 0
    if _PERIODS[match["period"]] == "weekend" and re.search(_WORDS.coming_stem, match[0]):
        step = 0
    return Parts(period=(_PERIODS[match["period"]], step), past=step < 0 if step else None)


@rule(rf"{_WORDS.calendar_week} ?(?P<number>[1-9]|[1-4]\d|5[0-3])")
def _calendar_week(match: Match, _: Context) -> Parts | None:
    return Parts(week_number=int(match["number"]))


_EDGES: dict[str, Literal["start", "middle", "end"]] = {
    _WORDS.edges_start: "start",
    _WORDS.edges_middle: "middle",
    _WORDS.edges_end: "end",
}
_EDGE = rf"(?P<edge>{'|'.join(_EDGES)})"


@rule(
    f"(?:{_WORDS.the} )?{_EDGE}(?: {_WORDS.after_an_edge})? {_PERIOD}",
    *packs.alternatives("times_day_rules.edge_as_a_compound", edge=_EDGE),
    *packs.alternatives("times_day_rules.edge_after_its_period"),
    rf"(?:{_WORDS.the} )?{_EDGE}(?: {_WORDS.between_edge_and_month})?-?(?= ?(?:{_MONTH}|{_STEP} {_PERIOD}|"
    rf"{_WORDS.every} {_WORDS.month_stem})\b)",
)
def _edge(match: Match, _: Context) -> Parts | None:
    if re.match(f"{_WORDS.last_or_late} {_WORDS.after_last_or_late}", match[0]):
        return None
    edge = meaning(_EDGES, match["edge"])
    if match["period"] is None or match.start("period") >= match.end():
        return Parts(edge=edge, weak=True)
    return Parts(edge=edge, period=(_PERIODS[match["period"]], 0))


def _moved(words: str, sign: int) -> Parts:
    if is_exact(words):
        return Parts(exact=sign * as_timedelta(read_length(words)))
    return Parts(shift=read_length(words) * sign, past=sign < 0)


@rule(
    f"{_WORDS.within} {_ABOUT}(?P<length>{LENGTH}){_WORDS.after_a_length_ahead}?",
    f"(?P<length>{LENGTH}) {_WORDS.from_now}",
)
def _ahead(match: Match, context: Context) -> Parts | None:
    if re.match(_WORDS.after, match[0]) and not before(match, _WORDS.whom_to_remind):
        return None
    took_so_long = is_exact(match["length"]) and context.looks_back(match.start(), match.end()) and not context.prefer
    if took_so_long and not context.german and not re.search(packs.words("times_day_rules.from_now", "en"), match[0]):
        return None
    return _moved(match["length"], 1)


@rule(
    f"(?P<length>{LENGTH}) {_WORDS.after_a_length_back}",
    *packs.alternatives("times_day_rules.ago_in_front", about=_ABOUT, length=LENGTH),
)
def _ago(match: Match, context: Context) -> Parts | None:
    last = match[0].rpartition(" ")[2]
    is_german = fits(packs.words("times_day_rules.ago_or_word", "de"), last)
    if fits(_WORDS.ago_or_word, last) and (context.moves or context.german != is_german):
        return None
    return _moved(match["length"], -1)


@rule(
    f"(?P<length>{LENGTH}|{_WORDS.the_day}) (?P<way>{_WORDS.counted_from})(?= )",
    *packs.alternatives("times_day_rules.week_from_a_day"),
)
def _from_a_day(match: Match, _: Context) -> Parts | None:
    if (
        is_exact(match["length"])
        or (fits(_WORDS.only_after_a_week, match["way"]) and not fits(_WORDS.a_week, match["length"]))
        or before(match, _WORDS.before_a_duration)
    ):
        return None
    length = read_length(match["length"]) or relativedelta(days=1)
    return Parts(shift=-length if fits(_WORDS.before, match["way"]) else length, weak=True)


@rule(rf"{_STEP} (?P<length>\d{{1,3}} {_WORDS.long_units})")
@rule(f"{_STEP} (?:{_WORDS.a_few} )?(?P<length>{_WORDS.units_of_a_few})")
def _stretch(match: Match, _: Context) -> Parts | None:
    words = match["length"] if match["length"][0].isdigit() else f"4 {match['length']}"
    return Parts(stretch=read_length(words) * (-1 if _direction(match) else 1)) if _step(match) else None
