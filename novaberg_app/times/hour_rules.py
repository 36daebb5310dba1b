"""Rules for times of day."""

import re
from dataclasses import replace
from datetime import timedelta

from novaberg_app import packs
from novaberg_app.times.context import Context
from novaberg_app.times.day_rules import ANY_WEEKDAY, MONTH_NUMBERS
from novaberg_app.times.lengths import LENGTH, as_timedelta, read_length
from novaberg_app.times.parts import Clock, DayPart, Match, Parts, Rules, after, before
from novaberg_app.times.zones import ABBREVIATIONS, zone_at_offset, zone_of

rule = Rules()

_AT = rf"(?:(?:at|um|gegen|@) ?(?:(?:{packs.words('times_hour_rules.at')}) )?)"
_HOUR = r"(?P<hour>[01]?\d|2[0-4])"
_PLACE = ("[a-z]+", "[a-z]+ [a-z]+")
_MERIDIEM = r"(?: ?(?P<meridiem>[ap]m))"
_NOT_AN_HOUR = (
    r"percent|prozent|euros?|dollars?|bucks|cents?|pounds?|degrees?|grad|km|kg|kilo\w*|miles?|mph|meters?|cm|points?|"
    r"punkte?|years?|jahren?|months?|monaten?|weeks?|wochen?|days?|tagen?|hours?|stunden?|minutes?|minuten?|mins?|"
    r"seconds?|sekunden?|people|persons?|personen|leute|of|times?|mal|x|stars?|different|other|another|more|stage|"
    r"places?|things?|ecken|th|\w+ (?:street|road|avenue|lane|st)|out|items?|kids|guests|gaeste|stueck|"
    r"und \d+ (?!uhr)\w+|" + "|".join(name for name in MONTH_NUMBERS if name not in ("jan", "may"))
)
_GERMAN_AFTER_AM = (
    rf"{ANY_WEEKDAY}|morgen|abend|\w*mittag|\d+\.|naechsten|kommenden|wochenende|bahnhof|besten|liebsten|going|i"
)
_DAY_PARTS: dict[str, DayPart] = {
    packs.words("times_hour_rules.day_parts_morning"): "morning",
    r"vormittags?": "forenoon",
    packs.words("times_hour_rules.day_parts_noon"): "noon",
    packs.words("times_hour_rules.day_parts_afternoon"): "afternoon",
    packs.words("times_hour_rules.day_parts_evening"): "evening",
    packs.words("times_hour_rules.day_parts_night"): "night",
}


def _clock(hour: str, minute: str | None = None, meridiem: str | None = None, formal: bool = False) -> Clock:
    number, minutes = int(hour), int(minute or 0)
    if meridiem and number <= 12:
        return Clock(number % 12 + (12 if meridiem[0] == "p" else 0), minutes, fixed=True)
    return Clock(number, minutes, fixed=number > 12 or hour.startswith("0"), formal=formal)


def _is_german_am(match: Match, context: Context) -> bool:
    return match[0].endswith(" am") and (context.german or (after(match, _GERMAN_AFTER_AM) and "um " in match[0]))


@rule(
    rf"{_AT}?{_HOUR}(?:(?:[:. ]|-(?!0|1[0-2]))?(?:oh? (?=\d))?(?P<minute>[0-5]\d|"
    rf"(?<=[oh] )\d)(?::(?P<second>[0-5]\d))?)?(?: oclock)?{_MERIDIEM}",
    rf"{_AT}?{_HOUR}(?:[:.](?P<minute>[0-5]\d))? ?(?P<uhr>uhr|oclock)",
    rf"{_AT}?{_HOUR} ?(?P<uhr>uhr) (?P<minute>[0-5]?\d)(?!\.? ?(?:{_NOT_AN_HOUR})\b|\.\S)",
    rf"{_AT}?{_HOUR}:(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d))?(?: ?h)?",
    rf"{_AT}{_HOUR}(?:[.h](?P<minute>[0-5]\d)| ?h)",
    rf"{_AT}{_HOUR}(?P<minute>[0-5][05])(?! \w+ (?:st|street))(?: ?hrs| hours)?",
    rf"{_AT}{_HOUR}(?::(?P<minute>[0-5]\d))?(?P<meridiem>[ap])",
)
def _written_time(match: Match, context: Context) -> Parts | None:
    found = match.groupdict()
    if _is_german_am(match, context) or before(match, "won|lost|score|gewonnen|verloren|steht|john|psalm|ratio"):
        return None
    if not (found.get("uhr") or found.get("meridiem")) and after(match, rf"gewonnen|verloren|{_NOT_AN_HOUR}"):
        return None
    clock = _clock(found["hour"], found.get("minute"), found.get("meridiem"), formal=context.german)
    return Parts(clock=replace(clock, second=int(found.get("second") or 0)))


@rule(rf"{_HOUR} ?h")
def _hour_after_a_day(match: Match, _: Context) -> Parts | None:
    """Elsewhere "9h" is a length, and so is "tomorrow 2h"."""
    is_an_hour = int(match["hour"]) >= 7 and before(
        match, rf"(?:{ANY_WEEKDAY}|mo|di|mi|do|fr|sa|so|tomorrow|morgen|heute)[.,]?"
    )
    return Parts(clock=_clock(match["hour"], None, formal=True)) if is_an_hour else None


@rule(rf"(?P<at>{_AT})?{_HOUR}(?:[ -](?P<minute>[1-5]\d|0\d)|\.(?P<dotted>[0-5]\d))?(?: ?ish| sharp)?")
def _bare_hour(match: Match, context: Context) -> Parts | None:
    if after(match, _NOT_AN_HOUR) or before(match, r"look\w*|good|bad|priced|rated|geht|ging|es|aged?"):
        return None
    clock = _clock(match["hour"], match["minute"] or match["dotted"])
    if match["at"] or match[0].endswith("ish"):
        return Parts(clock=clock)
    ends = after(match, r"$|[.,!?]|please|bitte|instead|then|verschieben|verlegen|stellen|to|and|und")
    if ends and (
        before(match, "around|by|until|before|bis|ab")
        or (match["minute"] and before(match, "for"))
        or (context.moves and before(match, "to|auf"))
        or (context.morning and before(match, "for|auf|fuer"))
    ):
        return Parts(clock=clock)
    part = r"in the (?:morning|afternoon|evening)|at night|tonight|this (?:morning|afternoon|evening)|morgens|abends"
    announced = before(match, "around|about|by|until|before|after|from|bis|ab|nach|vor")
    day = rf"(?:{ANY_WEEKDAY}|tomorrow|tonight|today|morgen|heute|frueh|abend|morning|evening),?"
    if (
        after(match, part)
        or announced
        or (match["minute"] and after(match, rf"(?:on )?{day}"))
        or ((ends or match["minute"]) and before(match, day))
        or (before(match, "for|to|auf") and after(match, rf"(?:on )?{day}"))
    ):
        return Parts(clock=clock, weak=True)
    return None


@rule(
    rf"{_AT}?(?:(?P<minutes>\d\d?|kurz) (?:minuten )?(?P<way>vor|nach) )?(?P<part>halb) ?{_HOUR}(?: uhr)?",
    rf"{_AT}?(?P<part>dreiviertel|3 viertel|viertel) {_HOUR}(?: uhr)?",
    rf"{_AT}?(?:a )?(?P<minutes>\d\d?|quarter|half|viertel|kurz) (?P<unit>minute[ns]? |mins )?"
    rf"(?P<way>past|after|to|before|until|vor|nach) (?:{_HOUR}|(?P<named>noon|midnight|mitternacht))"
    rf"(?: uhr| oclock)?{_MERIDIEM}?",
    rf"{_AT}?(?P<minutes>half) {_HOUR}(?P<way>){_MERIDIEM}?",
)
def _spoken_time(match: Match, context: Context) -> Parts | None:
    found = match.groupdict()
    words = found.get("minutes") or "0"
    minutes = {"quarter": 15, "viertel": 15, "half": 30, "kurz": 5}.get(words) or int(words)
    if after(match, _NOT_AN_HOUR) or minutes > 30 or _is_german_am(match, context):
        return None
    a_range = minutes not in (5, 10, 20, 25) or before(match, "from|between") or found.get("way") == "until"
    if words.isdigit() and found.get("way") in ("to", "until") and not found.get("unit") and a_range:
        return None
    off = -minutes if found.get("way") in ("to", "before", "until", "vor") else minutes
    off -= {"halb": 30, "dreiviertel": 15, "3 viertel": 15, "viertel": 45}.get(found.get("part") or "", 0)
    if named := found.get("named"):
        return Parts(clock=Clock(12 if named == "noon" else 24, fixed=True, minutes_off=off))
    clock = _clock(found["hour"], meridiem=found.get("meridiem"))
    if found.get("meridiem") and clock.hour % 12 == 0 and off < 0:
        clock = replace(clock, hour=12 if clock.hour else 24)
    return Parts(clock=replace(clock, minutes_off=off))


@rule(rf"{_AT}?(?:12 (?:oclock )?)?(?P<name>noon|midday|midnight|mitternacht)")
def _named_time(match: Match, _: Context) -> Parts | None:
    return Parts(clock=Clock(12 if match["name"] in ("noon", "midday") else 24, fixed=True))


@rule(
    rf"(?P<lead>(?:from|between|von|zwischen|at|um) )?(?P<half>halb )?{_HOUR}(?:[:.](?P<minute>[0-5]\d))?"
    rf"(?: ?(?P<meridiem>[ap]m|uhr|oclock))? ?(?P<link>-|to|until|bis|and|und) ?(?P<half2>halb )?"
    rf"(?P<hour2>[01]?\d|2[0-4]|noon|midnight)(?:[:.](?P<minute2>[0-5]\d))?(?: ?(?P<meridiem2>[ap]m|uhr|oclock|h))?"
)
def _time_range(match: Match, context: Context) -> Parts | None:
    lead = (match["lead"] or "").strip()
    marked = match["meridiem"] or match["meridiem2"] or match["minute"] or match["minute2"]
    if (match["link"] in ("and", "und")) != (lead in ("between", "zwischen")) or after(match, _NOT_AN_HOUR):
        return None
    if match["link"] == "to" and (context.moves or (lead == "at" and not match["meridiem"])):
        return None
    if _is_german_am(match, context) or before(match, "scale|skala|count|rate|pages?|seiten?"):
        return None
    first_mark, last_mark = (mark if mark in ("am", "pm") else None for mark in match.group("meridiem", "meridiem2"))
    named = {"noon": Clock(12, fixed=True), "midnight": Clock(24, fixed=True)}
    first = _clock(match["hour"], match["minute"], first_mark, formal=context.german)
    last = named.get(match["hour2"]) or _clock(match["hour2"], match["minute2"], last_mark)
    if last.fixed and not first.fixed:
        later = first.hour % 12 + 12
        in_afternoon = later <= last.hour and (last_mark or first.hour < 7)
        first = replace(first, hour=later if in_afternoon or later - 12 > last.hour else first.hour, fixed=True)
    first, last = (
        replace(c, minutes_off=-30) if half else c for c, half in ((first, match["half"]), (last, match["half2"]))
    )
    return Parts(clock=first, end_clock=last, weak=not (marked or lead in ("from", "von", "between", "zwischen")))


@rule("|".join(_DAY_PARTS))
def _day_part(match: Match, _: Context) -> Parts | None:
    if before(match, "good|guten|gute|schoenen|zu|too"):
        return None
    return Parts(day_part=_part_named(match[0]), weak=True)


def _part_named(words: str) -> DayPart:
    return next(part for pattern, part in _DAY_PARTS.items() if re.fullmatch(pattern, words))


@rule(r"tonight|(?:this|diesen|diese) (?P<part>morning|afternoon|evening|abend|nachmittag|vormittag|nacht)")
def _part_of_today(match: Match, _: Context) -> Parts | None:
    return Parts(days_from_today=0, day_part=_part_named(match["part"] or "night"))


@rule(r"(?:the )?end of (?:the )?day|(?:am )?ende des tages|eod|later today")
def _rest_of_today(match: Match, _: Context) -> Parts | None:
    return None if before(match, "at") else Parts(days_from_today=0, day_part="evening")


@rule(
    r"(?:this|(?:the )?same) time tomorrow|tomorrow at (?:this|the same) time|morgen (?:um diese|zur (?:selben|"
    r"gleichen)) zeit"
)
def _this_time_tomorrow(match: Match, context: Context) -> Parts | None:
    return Parts(days_from_today=1) if context.moves else Parts(exact=timedelta(days=1))


@rule(r"last (?:night|evening)|(?:letzte|vergangene) nacht")
def _last_night(match: Match, _: Context) -> Parts | None:
    return Parts(days_from_today=-1, day_part="night", past=True)


@rule(rf"(?P<name>{'|'.join(ABBREVIATIONS)})(?: time)?")
def _zone(match: Match, _: Context) -> Parts | None:
    return Parts(zone=ABBREVIATIONS[match["name"]], weak=True)


@rule(r"(?:utc|gmt) ?(?P<hours>\+(?:0?\d|1[0-4])|-(?:0?\d|1[0-2]))(?::00)?")
def _zone_by_offset(match: Match, _: Context) -> Parts | None:
    return Parts(zone=zone_at_offset(int(match["hours"])), weak=True)


@rule(
    *(rf"(?:nach )?(?P<place>{words})(?:(?: local)? time|[ -](?:orts)?zeit)" for words in _PLACE),
    *(rf"(?:local time|ortszeit)(?: in)? (?P<place>{words})" for words in _PLACE),
)
def _zone_by_place(match: Match, _: Context) -> Parts | None:
    zone = zone_of(match["place"])
    return Parts(zone=zone, weak=True) if zone else None


@rule(rf"(?:for|fuer) (?P<length>{LENGTH})(?! (?:from|ab|von|ago))", rf"(?P<length>{LENGTH}) (?:lang|long)")
def _lasting(match: Match, _: Context) -> Parts | None:
    return Parts(length=as_timedelta(read_length(match["length"])), weak=True)
