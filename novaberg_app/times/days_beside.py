"""Keeps words such as "yesterday" true in a stored text, by giving the days that they meant."""

import re
from datetime import datetime

from novaberg_app import packs
from novaberg_app.times import TimePhrase, find_times

_WORDS = packs.Words("days_beside")
_ABSOLUTE = re.compile(rf"\d{{4}}|\d[./]\d|\b(?:{packs.words('times_day_rules.month_start')})")
# A holiday such as "Weihnachten" has none of these, and stands on its own.
_FROM_NOW = re.compile(_WORDS.from_now)
_DAYS_BESIDE = re.compile(r" \((\d{4}-\d\d-\d\d)[-\d, –]*\)$", re.M)


def with_dates_beside(text: str, at: datetime, zone: str, language: str | None = None) -> str:
    """Keep the words as they are, and add the days that "yesterday" and its like meant. A recurrence has none."""
    phrases = [phrase for phrase in find_times(text, at, zone, language) if _is_relative(phrase)]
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
