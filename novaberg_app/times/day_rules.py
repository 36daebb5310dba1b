"""Rules for days and longer periods."""

import re
from typing import Literal, cast

from dateutil.relativedelta import relativedelta

from novaberg_app import packs
from novaberg_app.times.context import Context
from novaberg_app.times.holidays import HOLIDAYS
from novaberg_app.times.lengths import LENGTH, as_timedelta, is_exact, read_length
from novaberg_app.times.parts import Clock, Match, Parts, Period, Rules, after, before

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
ORDINAL = r"(?:st|nd|rd|th|\.|ten?)"
_DAY = r"(?P<day>[0-3]?\d)"
_YEAR = r"(?:(?:\.?,? ?(?:of |in )?| ?[-/] ?)(?P<year>(?:19|20)\d\d|'\d\d|(?:20|2 thousand(?: and)?) \d\d)(?! uhr))?"
_TO = rf" ?(?:-|{packs.words('times_weekdays.to')}) ?(?:the )?"
_STEPS = {
    r"uebernaechste[nrms]?": 2,
    r"vorletzte[nrms]?": -2,
    packs.words("times_day_rules.steps_1"): 1,
    packs.words("times_day_rules.steps_minus_1"): -1,
    packs.words("times_day_rules.steps_0"): 0,
}
_STEP = rf"(?P<step>{'|'.join(_STEPS)})"
_PERIODS = cast(dict[str, Period], packs.meanings("times_periods"))
_PERIOD = rf"(?P<period>{'|'.join(_PERIODS)})"
_ABOUT = rf"(?:(?:{packs.words('times_weekdays.about')}) )?"
_NEAR_DAYS = {
    packs.words("times_day_rules.near_days_2"): 2,
    r"ueberuebermorgen": 3,
    packs.words("times_day_rules.near_days_minus_2"): -2,
    r"vorvorgestern": -3,
    packs.words("times_day_rules.near_days_1"): 1,
    packs.words("times_day_rules.near_days_minus_1"): -1,
    packs.words("times_day_rules.near_days_0"): 0,
}


_SEASONS = {name: int(month) for name, month in packs.meanings("times_seasons").items()}


def _step(match: Match) -> int | None:
    words = match.groupdict().get("step")
    return next((step for pattern, step in _STEPS.items() if re.fullmatch(pattern, words)), None) if words else None


def _direction(match: Match) -> bool | None:
    return None if not (step := _step(match)) else step < 0


def _year(match: Match) -> int | None:
    if not (digits := match.groupdict().get("year")):
        return None
    number = int(re.split("[' ]", digits)[-1])
    return number if number > 99 else number + (2000 if number < 60 else 1900)


@rule("|".join(_NEAR_DAYS))
def _near_day(match: Match, _: Context) -> Parts | None:
    days = next(days for pattern, days in _NEAR_DAYS.items() if re.fullmatch(pattern, match[0]))
    return Parts(days_from_today=days, past=days < 0 if days else None)


@rule("morgen")
def _morgen(match: Match, _: Context) -> Parts | None:
    morning = rf"am|jeden|heute|gestern|vorgestern|uebermorgen|(?:{WEEKDAY})s?|fruehen|naechsten|diesen|zum"
    if before(match, morning):
        return Parts(day_part="morning", weak=True)
    if before(match, r"gute[nr]?|schoene[nr]?|wunderschoenen|ganzen|ein|einen|der|den|dem|mein|dein|moin|\w+iger"):
        return None
    if match.start() < 2 and re.match(
        r",? nova\b|!| zusammen| allerseits|, (?:wie|na|gut)\b", match.string[match.end() :]
    ):
        return None
    return Parts(days_from_today=1, past=False)


@rule(rf"(?:{_STEP} )?(?P<name>{ANY_WEEKDAY})(?: (?P<far>after next|before last|week(?! \w)))?")
def _weekday(match: Match, _: Context) -> Parts | None:
    if match["step"] and re.search("last|letzt", match["step"]) and _names_a_month_next(match):
        return None
    name, step = match["name"], _step(match)
    if name in ("sun", "sat") and before(match, "the|i|we|he|she|they"):
        return None
    step = {"after next": 2, "week": 2, "before last": -2}.get(match["far"], step)
    if step == 2 or step == -2:
        far = relativedelta(weeks=step // 2)
        return Parts(weekday=WEEKDAY_NUMBERS[name], which="coming" if step > 0 else "last", shift=far)
    which: Literal["this", "coming", "next", "last"] | None = None
    if step is not None:
        which = "this" if step == 0 else "last" if step < 0 else "coming" if "om" in match["step"] else "next"
    weak = name in ("sun", "sat", "wed", "mon") and step is None and not before(match, "on|by|until|for|to")
    return Parts(weekday=WEEKDAY_NUMBERS[name], which=which, weak=weak)


@rule(rf"(?P<name>{WEEKDAY}),? (?:the )?(?P<day>2[5-9]|3[01])", rf"(?P<name>{WEEKDAY}),? the {_DAY}")
def _weekday_and_number(match: Match, _: Context) -> Parts | None:
    if not after(match, r"$|[.,!?]|at|from|um"):
        return None
    return Parts(weekday=WEEKDAY_NUMBERS[match["name"]], day=int(match["day"]))


@rule(rf"(?P<count>[1-9]) (?P<name>{WEEKDAY})s (?P<way>from now|later|ago)")
def _counted_weekdays(match: Match, _: Context) -> Parts | None:
    back = match["way"] == "ago"
    further = relativedelta(weeks=(int(match["count"]) - 1) * (-1 if back else 1))
    return Parts(weekday=WEEKDAY_NUMBERS[match["name"]], which="last" if back else "coming", shift=further)


@rule(rf"(?P<name>{packs.words('times_weekdays.short', 'de')})(?:\.|(?=,? (?:um |den )?\d))")
def _short_german_weekday(match: Match, context: Context) -> Parts | None:
    if not context.german or (match[0] == "so" and not before(match, "am")):
        return None
    return Parts(weekday=WEEKDAY_NUMBERS[match["name"]], weak=not before(match, "am"))


def _names_a_month_next(match: Match) -> bool:
    return bool(after(match, rf"(?:of|in|im|des|eines|jede[ns]) (?:\w+ )?(?:month|monats?|{'|'.join(MONTH_NUMBERS)})"))


@rule(rf"(?:the )?(?P<nth>[1-5]{ORDINAL}|last|letzte[nr]?) (?P<name>{WEEKDAY})(?= (?:of|in|im|des|eines|jede[ns]) )")
def _nth_weekday(match: Match, _: Context) -> Parts | None:
    if not _names_a_month_next(match):
        return None
    return Parts(weekday=WEEKDAY_NUMBERS[match["name"]], nth=int(match["nth"][0]) if match["nth"][0].isdigit() else -1)


@rule(
    rf"(?:the )?{_DAY}{ORDINAL}?(?:{_TO}(?P<last>[0-3]?\d){ORDINAL}?)?(?: day)?(?: of | ?[/-] ?| ?){_MONTH}{_YEAR}",
    rf"{_MONTH}\.?[ /-]?(?:the )?{_DAY}(?:st|nd|rd|th)?(?:{_TO}(?P<last>[0-3]?\d)(?:st|nd|rd|th)?)?"
    rf"(?! ?(?:[ap]m|uhr|oclock)\b){_YEAR}",
)
@rule(
    rf"(?P<year>(?:19|20)\d\d)[ ./-]{_MONTH}[ ./-]{_DAY}(?:st|nd|rd|th)?(?P<last>)",
    rf"{_DAY}[/-]{_MONTH}[/-](?P<year>\d\d)(?P<last>)",
)
def _day_and_month(match: Match, context: Context) -> Parts | None:
    if match["month"] == "may" and after(match, "be|have|not|need|want|come|people|times"):
        return None
    if match[0][0].isdigit() and before(match, "at|um") and not re.match(rf"\d+{ORDINAL}", match[0]):
        return None
    last = int(match["last"]) if match["last"] else None
    if last and context.moves:
        return None
    return Parts(year=_year(match), month=MONTH_NUMBERS[match["month"]], day=int(match["day"]), last_day=last)


@rule(
    rf"(?P<year>(?:19|20)\d\d)[-/.](?P<month>[01]?\d)[-/.]{_DAY}",
    rf"(?:(?P<first>[0-3]?\d)\.{_TO})?{_DAY}\. ?(?P<month>[01]?\d)\.(?:(?P<year>\d\d)| ?(?P<full>(?:19|"
    rf"20)\d\d))?(?! ?uhr)",
)
def _numeric_date(match: Match, _: Context) -> Parts | None:
    found = match.groupdict()
    if int(found["month"]) > 12 or not int(found["month"]) or before(match, "um|at|version|kapitel|chapter|gegen"):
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


@rule(rf"{_DAY}\.(?P<month>0?[1-9]|1[0-2])(?! ?(?:uhr|[ap]m|h)\b)")
def _date_without_last_dot(match: Match, _: Context) -> Parts | None:
    announced = before(match, rf"am|den|dem|vom|zum|on|(?:{WEEKDAY}),") or after(match, r"um \d+")
    return Parts(month=int(match["month"]), day=int(match["day"])) if announced else None


@rule(r"(?P<a>[0-3]?\d)/(?P<b>[0-3]?\d)(?:/(?P<year>(?:19|20)?\d\d))?", r"(?P<a>\d\d?)-(?P<b>\d\d?)-(?P<year>\d{4})")
def _slashed_date(match: Match, context: Context) -> Parts | None:
    first, second = int(match["a"]), int(match["b"])
    if min(first, second) not in range(1, 13) or match[0] == "24/7" or after(match, "of|cups?|stars?|tsp|tbsp|l|kg"):
        return None
    day, month = (first, second) if first > 12 or (context.german and second <= 12) else (second, first)
    swappable = (day <= 12 and day != month and not context.german) or None
    weak = not match["year"] and not before(match, "on|by|until|from|for|to|due|is|am|bis|vom|zum|den|back|before")
    return Parts(year=_year(match), month=month, day=day, swappable=swappable, weak=weak)


_COUNTED = packs.words("times_day_rules.counted")


@rule(rf"(?P<the>the )?{_DAY}(?:st|nd|rd|th)", rf"{_DAY}(?:\.|ten)(?P<the>)")
def _day_of_month(match: Match, context: Context) -> Parts | None:
    if not 1 <= int(match["day"]) <= 31 or after(match, _COUNTED):
        return None
    if match[0].endswith((".", "ten")):
        if not before(match, "am|zum|den|dem|der|vom|jeden|bis|ab") and not after(match, r"\w+ monats"):
            return None
        return Parts(day=int(match["day"]), weak=not before(match, "am|bis zum|ab dem|auf den|fuer den|vom|bis"))
    follows = r"$|[.,!?]|at|to|for|and|i|we|is|in|of|from|with|so|but|please|if|then|my|there|until|instead|as|or"
    clear = bool(match["the"]) and before(match, "on|by|until|for|from|to|before|due|since") and after(match, follows)
    return Parts(day=int(match["day"]), weak=not clear and not (match["the"] and int(match["day"]) > 12))


@rule(rf"(?:{_STEP} )?{_MONTH}{_YEAR}")
def _month(match: Match, _: Context) -> Parts | None:
    name = match["month"]
    announced = before(match, "in|im|since|seit|until|bis|ab|by|during|from|von|fuer|for")
    if name in ("may", "march", "jan", "mar") and not (match["year"] or match["step"] or before(match, "in|im|of|mid")):
        return Parts(month=MONTH_NUMBERS[name], weak=True) if name != "jan" else None
    if name == "may" and match["step"] == "this" and not after(match, r"$|[.,!?]"):
        return None
    weak = not (announced or match["year"] or match["step"])
    return Parts(year=_year(match), month=MONTH_NUMBERS[name], past=_direction(match), weak=weak)


@rule(rf"(?:{_STEP}|in(?: the)?|im) (?P<season>{'|'.join(_SEASONS)}){_YEAR}")
def _season(match: Match, _: Context) -> Parts | None:
    return Parts(year=_year(match), month=_SEASONS[match["season"]], months=3, past=_direction(match))


@rule(r"(?:in|im jahre?|since|seit|during) (?P<year>19\d\d|20[0-4]\d)(?! (?:words|steps|meter\w*|euros?))")
def _whole_year(match: Match, _: Context) -> Parts | None:
    return Parts(year=_year(match))


@rule(rf"(?:{_STEP} )?(?P<name>{'|'.join(HOLIDAYS)}){_YEAR}")
def _holiday(match: Match, _: Context) -> Parts | None:
    if before(match, "merry|happy|frohe|frohes|schoene") or after(
        match, r"-\w+|tree|presents?|gifts?|cards?|party|market|eggs?|shopping|lights|cookies|costumes?|list|songs?"
    ):
        return None
    find = next(find for pattern, find in HOLIDAYS.items() if re.fullmatch(pattern, match["name"]))
    return Parts(holiday=find, year=_year(match), past=_direction(match))


@rule(
    rf"{_STEP} {_PERIOD}",
    rf"(?:the )?{_PERIOD} (?P<far>after next|before last)",
    r"(?:(?:on|at|over|for) the|(?:fuer )?das|am|uebers|fuers|zum|ans) (?P<period>weekend|wochenende)",
)
def _period(match: Match, _: Context) -> Parts | None:
    far = match.groupdict().get("far")
    step = (2 if far == "after next" else -2) if far else _step(match) or 0
    if match["period"] in ("weekend", "wochenende") and re.search("coming|kommend", match[0]):
        step = 0
    return Parts(period=(_PERIODS[match["period"]], step), past=step < 0 if step else None)


@rule(r"(?:kw|kalenderwoche|calendar week) ?(?P<number>[1-9]|[1-4]\d|5[0-3])")
def _calendar_week(match: Match, _: Context) -> Parts | None:
    return Parts(week_number=int(match["number"]))


_EDGES: dict[str, Literal["start", "middle", "end"]] = {
    packs.words("times_day_rules.edges_start"): "start",
    packs.words("times_day_rules.edges_middle"): "middle",
    packs.words("times_day_rules.edges_end"): "end",
}
_EDGE = rf"(?P<edge>{'|'.join(_EDGES)})"


@rule(
    rf"(?:the )?{_EDGE}(?: of(?: the)?| des| der| vom| im)? {_PERIOD}",
    rf"(?P<period>monat|jahr)e?s{_EDGE}",
    r"(?P<period>month|year)[ -](?P<edge>end)",
    rf"(?:the )?{_EDGE}(?: of| des| der)?-?(?= ?(?:{_MONTH}|{_STEP} {_PERIOD}|(?:every|each|jeden|jedes) mon\w+)\b)",
)
def _edge(match: Match, _: Context) -> Parts | None:
    if re.match(r"(?:letzte[nr]?|early|late) (?:woche|monat|jahr|week)", match[0]):
        return None
    edge = next(edge for pattern, edge in _EDGES.items() if re.fullmatch(pattern, match["edge"]))
    if match["period"] is None or match.start("period") >= match.end():
        return Parts(edge=edge, weak=True)
    return Parts(edge=edge, period=(_PERIODS[match["period"]], 0))


def _moved(words: str, sign: int) -> Parts:
    if is_exact(words):
        return Parts(exact=sign * as_timedelta(read_length(words)))
    return Parts(shift=read_length(words) * sign, past=sign < 0)


@rule(
    rf"(?:in|within|after|nach|innerhalb(?: von)?|binnen) {_ABOUT}(?P<length>{LENGTH})(?:'?s?'? time| from now)?",
    rf"(?P<length>{LENGTH}) (?:from now|ab jetzt|von jetzt an)",
)
def _ahead(match: Match, context: Context) -> Parts | None:
    if match[0].startswith(("after", "nach")) and not before(match, "me|mich|up"):
        return None
    took_so_long = is_exact(match["length"]) and context.looks_back(match.start(), match.end()) and not context.prefer
    return None if took_so_long and not context.german and "from now" not in match[0] else _moved(match["length"], 1)


@rule(rf"(?P<length>{LENGTH}) (?:ago|back(?! to)|her)", rf"(?:vor|seit) {_ABOUT}(?P<length>{LENGTH})")
def _ago(match: Match, context: Context) -> Parts | None:
    if match[0].endswith((" her", " back")) and (context.moves or context.german != match[0].endswith("her")):
        return None
    return _moved(match["length"], -1)


@rule(
    rf"(?P<length>{LENGTH}|the day|(?:am|den) tag) (?P<way>from|after|before|nach|vor|on)(?= )",
    r"(?P<length>a week|a fortnight)(?P<way>)(?= (?:today|tomorrow))",
)
def _from_a_day(match: Match, _: Context) -> Parts | None:
    if (
        is_exact(match["length"])
        or (match["way"] == "on" and match["length"] != "a week")
        or before(match, "for|once|twice")
    ):
        return None
    length = read_length(match["length"]) or relativedelta(days=1)
    return Parts(shift=-length if match["way"] in ("before", "vor") else length, weak=True)


@rule(rf"{_STEP} (?P<length>\d{{1,3}} (?:days|weeks|months|years|tagen?|wochen|monaten?|jahren?))")
@rule(rf"{_STEP} (?:few |couple of |paar )?(?P<length>days|weeks|tagen?|wochen)")
def _stretch(match: Match, _: Context) -> Parts | None:
    words = match["length"] if match["length"][0].isdigit() else f"4 {match['length']}"
    return Parts(stretch=read_length(words) * (-1 if _direction(match) else 1)) if _step(match) else None
