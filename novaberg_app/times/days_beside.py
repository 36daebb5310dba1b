"""Keeps words such as "yesterday" true in a stored text, by giving the days that they meant."""

import re
from datetime import datetime, timedelta

from novaberg_app import packs
from novaberg_app.times import TimePhrase, find_times

_WORDS = packs.Words("days_beside")
_ABSOLUTE = re.compile(rf"\d{{4}}|\d[./]\d|\b(?:{packs.words('times_day_rules.month_start')})")
# A holiday such as "Weihnachten" has none of these, and stands on its own.
_FROM_NOW = re.compile(_WORDS.from_now)
_MEANT_TO_THE_DAY = timedelta(weeks=8)
_DAYS_BESIDE = re.compile(r" \((\d{4}-\d\d-\d\d)[-\d, –]*\)$", re.M)


def with_dates_beside(text: str, at: datetime, zone: str, language: str | None = None) -> str:
    """Keep the words as they are, and add the days that "yesterday" and its like meant. A recurrence has none."""
    phrases = [each for each in find_times(text, at, zone, language) if _is_relative(each) and not _is_rough(each, at)]
    days = [f"{each.day}" if each.last_day == each.day else f"{each.day} – {each.last_day}" for each in phrases]
    return f"{text} ({', '.join(dict.fromkeys(days))})" if days else text


def day_in(gist: str) -> str | None:
    """Return the first day that `with_dates_beside` added."""
    return found[1] if (found := _DAYS_BESIDE.search(gist)) else None


def without_days(gist: str) -> str:
    return _DAYS_BESIDE.sub("", gist)


def _is_relative(phrase: TimePhrase) -> bool:
    only_an_hour = "day" in phrase.open and phrase.until is None
    words = phrase.text.lower().translate(str.maketrans("äöü", "aou"))
    counts_from_now = _FROM_NOW.search(words) and not _ABSOLUTE.search(words)
    return bool(phrase.day and counts_from_now) and not (phrase.rrule or only_an_hour)


def _is_rough(phrase: TimePhrase, at: datetime) -> bool:
    """Somebody who says "six years ago" does not mean today's date in that year."""
    return phrase.day is not None and phrase.day == phrase.last_day and abs(phrase.day - at.date()) > _MEANT_TO_THE_DAY
