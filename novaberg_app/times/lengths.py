"""Amounts of time: "half an hour", "zweieinhalb Stunden", "1h 30m"."""

import re
from datetime import timedelta

from dateutil.relativedelta import relativedelta

from novaberg_app import packs

_UNITS = {
    "seconds": packs.words("times_lengths.units_seconds"),
    "minutes": packs.words("times_lengths.units_minutes"),
    "hours": packs.words("times_lengths.units_hours"),
    "days": packs.words("times_lengths.units_days"),
    "weeks": packs.words("times_lengths.units_weeks"),
    "fortnights": r"fortnights?",
    "months": packs.words("times_lengths.units_months"),
    "years": packs.words("times_lengths.units_years"),
}
_HALVES = ("ein", "zwei", "drei", "vier", "fuenf", "sechs", "sieben", "acht", "neun")
_WORDS = {
    packs.words("times_lengths.words_0_5"): 0.5,
    packs.words("times_lengths.words_0_75"): 0.75,
    packs.words("times_lengths.words_0_25"): 0.25,
    r"anderthalb": 1.5,
    **{rf"{word}(?:und)?einhalb": number + 0.5 for number, word in enumerate(_HALVES, 1)},
    r"(?:a )?couple(?: of)?": 2.0,
    packs.words("times_lengths.words_1_0"): 1.0,
}
_UNIT = "|".join(_UNITS.values())
_AMOUNT = rf"\d{{1,4}}(?:[.,]\d\d?)?(?: and a half| 1[/⁄]2| einhalb)?[ -]?|(?:{'|'.join(_WORDS)})[ -]?"
_PIECE = rf"(?!as?ecs?\b|ah\b|amin)(?:{_AMOUNT})(?:more |weitere[n]? )?(?:{_UNIT})(?: and a half)?"
# "1h45m", "2d 4h", "90s"; and "1h45" or "1 Stunde 45", whose last number can only be minutes.
_COMPACT = (
    r"(?:\d{1,3} ?(?:d|h|hrs?|std|m|mins?) ?){1,3}\d{1,2} ?(?:h|m|mins?|s|secs?|sek)|\d{1,3}[md]|"
    r"(?:(?<=\bin )|(?<=\bfor )|(?<=timer ))\d{1,3}s"
)
_BARE_MINUTES = (
    rf"(?:\d\d?|an|einer?) ?(?:{_UNITS['hours']}) ?(?:and |und )?[0-5]?\d(?! ?(?:{_UNIT}|[ap]m|uhr)\b)"
    r"(?=$|[^\w ]| (?:to|for|and|that|about|from|please|remind|"
    r"zum?|zur|an|ans|und|dass|bitte|erinner\w*|de[rn]|die|das)\b)"
)
_ON_A_CLOCK = rf"\d\d?:[0-5]\d ?(?:{_UNITS['hours']})"
LENGTH = rf"(?:{_COMPACT}|{_BARE_MINUTES}|{_ON_A_CLOCK}|{_PIECE}(?:,? ?(?:and |und )?{_PIECE}){{0,2}}|\d\d?h\d\d)"
_LETTERS = {"d": "days", "m": "minutes", "s": "seconds"}
_READ = re.compile(rf"(?<![a-z])({_AMOUNT})(?:more |weitere[n]? )?({_UNIT}|[dms])(?![a-z])( and a half)?")


def _amount(words: str) -> float:
    if digits := re.match(r"(\d+(?:[.,]\d+)?)( and a half| 1[/⁄]2| einhalb)?$", words):
        return float(digits[1].replace(",", ".")) + (0.5 if digits[2] else 0)
    return next(value for pattern, value in _WORDS.items() if re.fullmatch(pattern, words))


def read_length(words: str) -> relativedelta:
    """Return the value of a text that matches LENGTH."""
    total = relativedelta()
    words = re.sub(r"^(\d+):(\d\d).*", r"\1h \2m", words)
    words = re.sub(r"(?<=\d)$", "m", re.sub(r"(?<=[a-z])(?=\d)", " ", words))
    for amount, word, half in _READ.findall(words):
        number = _amount(amount.strip(" -")) + (0.5 if half else 0)
        unit = _LETTERS.get(word) or next(name for name, pattern in _UNITS.items() if re.fullmatch(pattern, word))
        if unit in ("years", "months"):
            months = number * (12 if unit == "years" else 1)
            total += relativedelta(months=int(months), days=round(months % 1 * 30))
        elif unit in ("weeks", "fortnights"):
            total += relativedelta(days=int(number * (7 if unit == "weeks" else 14)))
        else:
            total += timedelta(**{unit: number})
    return total


def is_exact(words: str) -> bool:
    """Hours and less are elapsed time; days and more are steps on the calendar, whatever the clocks do."""
    small = "|".join(_UNITS[unit] for unit in ("seconds", "minutes", "hours"))
    return re.search(rf"(?:{small}|\d ?[ms]|\d)(?: and a half)?$", words) is not None and not re.search(
        r"months?$", words
    )


def as_timedelta(length: relativedelta) -> timedelta:
    days = length.years * 365 + length.months * 30 + length.days
    return timedelta(days=days, hours=length.hours, minutes=length.minutes, seconds=length.seconds)
