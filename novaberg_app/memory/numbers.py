"""The numbers in a text, whether written in digits or in German or English words."""

import re
from collections.abc import Collection

# "One" and "ein" are more often no number at all.
_WORDS = (
    "two three four five six seven eight nine ten eleven twelve",
    "zwei drei vier fünf sechs sieben acht neun zehn elf zwölf",
    "second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth",
    "zweite dritte vierte fünfte sechste siebte achte neunte zehnte elfte zwölfte",
    "twice",
    "zweimal dreimal viermal fünfmal",
)
_VALUES = {word: float(value) for line in _WORDS for value, word in enumerate(line.split(), 2)}
_NUMBER = re.compile(
    rf"\d+(?:[.,]\d{{3}})+(?!\d)|\d+(?:[.,]\d\d?(?![.\d]))?|\b(?:{'|'.join(_VALUES)})(?=[mnrs]?\b)", re.I
)
_MOST_SUMMED = 12


def numbers_in(text: str) -> set[float]:
    return {_value(found.lower()) for found in _NUMBER.findall(text)} - {0.0}


def sums_of(numbers: Collection[float]) -> set[float]:
    """Return the sum of every choice among them, and the difference of any two."""
    sums = {0.0}
    for number in sorted(numbers)[-_MOST_SUMMED:]:
        sums |= {round(each + number, 2) for each in sums}
    return sums | {round(abs(one - other), 2) for one in numbers for other in numbers}


def _value(written: str) -> float:
    return _VALUES.get(written) or float(re.sub(r"[.,](?=\d{3})", "", written).replace(",", "."))
