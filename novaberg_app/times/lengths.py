"""Amounts of time: "half an hour", "zweieinhalb Stunden", "1h 30m"."""

import re
from datetime import timedelta

from dateutil.relativedelta import relativedelta

from novaberg_app import packs
from novaberg_app.times.parts import meaning

_WORDS = packs.Words("times_lengths")
_UNITS = {
    "seconds": _WORDS.units_seconds,
    "minutes": _WORDS.units_minutes,
    "hours": _WORDS.units_hours,
    "days": _WORDS.units_days,
    "weeks": _WORDS.units_weeks,
    "fortnights": _WORDS.units_fortnights,
    "months": _WORDS.units_months,
    "years": _WORDS.units_years,
}
_SPELLED_AMOUNTS = {
    _WORDS.words_0_5: 0.5,
    _WORDS.words_0_75: 0.75,
    _WORDS.words_0_25: 0.25,
    **{words: float(amount) for words, amount in packs.meanings("times_and_a_half").items()},
    _WORDS.words_2_0: 2.0,
    _WORDS.words_1_0: 1.0,
}
_UNIT = "|".join(_UNITS.values())
_PLUS_A_HALF = f" (?:{_WORDS.half_after_digits}|1[/⁄]2)"
_AMOUNT = rf"\d{{1,4}}(?:[.,]\d\d?)?(?:{_PLUS_A_HALF})?[ -]?|(?:{'|'.join(_SPELLED_AMOUNTS)})[ -]?"
_PIECE = f"(?!{_WORDS.no_length})(?:{_AMOUNT})(?:{_WORDS.more} )?(?:{_UNIT})(?: {_WORDS.and_a_half})?"
# "1h45m", "2d 4h", "90s"; and "1h45" or "1 Stunde 45", whose last number can only be minutes.
_COMPACT = (
    rf"(?:\d{{1,3}} ?(?:[dhm]|{_WORDS.short_larger_unit}) ?){{1,3}}\d{{1,2}} ?(?:[hms]|"
    rf"{_WORDS.short_smaller_unit})|\d{{1,3}}[md]|{_WORDS.before_short_seconds}\d{{1,3}}s"
)
_BARE_MINUTES = (
    rf"(?:\d\d?|{_WORDS.one}) ?(?:{_UNITS['hours']}) ?(?:{_WORDS.conjunction} )?[0-5]?\d(?! ?(?:{_UNIT}|[ap]m|"
    rf"{_WORDS.oclock})\b)(?=$|[^\w ]| {_WORDS.after_bare_minutes}\b)"
)
_ON_A_CLOCK = rf"\d\d?:[0-5]\d ?(?:{_UNITS['hours']})"
LENGTH = (
    rf"(?:{_COMPACT}|{_BARE_MINUTES}|{_ON_A_CLOCK}|{_PIECE}(?:,? ?(?:{_WORDS.conjunction} )?{_PIECE}){{0,2}}|"
    r"\d\d?h\d\d)"
)
_LETTERS = {"d": "days", "m": "minutes", "s": "seconds"}
_READ = re.compile(f"(?<![a-z])({_AMOUNT})(?:{_WORDS.more} )?({_UNIT}|[dms])(?![a-z])( {_WORDS.and_a_half})?")


def _amount(words: str) -> float:
    if digits := re.match(rf"(\d+(?:[.,]\d+)?)({_PLUS_A_HALF})?$", words):
        return float(digits[1].replace(",", ".")) + (0.5 if digits[2] else 0)
    return meaning(_SPELLED_AMOUNTS, words)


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
    return re.search(rf"(?:{small}|\d ?[ms]|\d)(?: {_WORDS.and_a_half})?$", words) is not None and not re.search(
        _WORDS.ends_in_months, words
    )


def as_timedelta(length: relativedelta) -> timedelta:
    days = length.years * 365 + length.months * 30 + length.days
    return timedelta(days=days, hours=length.hours, minutes=length.minutes, seconds=length.seconds)
