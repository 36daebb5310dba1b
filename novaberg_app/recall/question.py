"""What a question asks for: its words, its speaker, and the days that it names."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from novaberg_app import clock, packs
from novaberg_app.domain.turn import Pair, Role
from novaberg_app.recall.terms import Sought, fold, sought_in
from novaberg_app.recall.traits import FIRST_PERSON
from novaberg_app.times import TimePhrase, find_times

_WORDS = packs.Words("question")
_MOST_WORDS = 24
_NAME = re.compile(r"([^\W\d_]{2,})(['’]s\b)?")
# These are names only when written as names.
_ALSO_WORDS = frozenset(packs.alternatives("question.name_and_word"))
_ASKS_WHEN = re.compile(rf"\b{_WORDS.asks_when}\b", re.I)
_ASKS_NAME = re.compile(rf"^\W*{_WORDS.asks_for_a_name}\b|\b{_WORDS.called}\b", re.I)
_ASKS_NOVA = re.compile(_WORDS.asks_nova, re.I)
_ABOUT_TALKING = re.compile(rf"\b{_WORDS.about_talking}\b", re.I)
_MONTH = re.compile(rf"\b(?:{packs.words('times_day_rules.month_start')})|{_WORDS.season}")
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_RELATIVE = re.compile(rf"\b{_WORDS.relative}")
_YEARS_BACK = 12
_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Question:
    meaning: str
    """The text to embed. A speaker's name is "I" here, as it would be in their own words."""
    words: Sequence[Sought]
    periods: Sequence[tuple[datetime, datetime]] = ()
    speaker: int | None = None
    role: Role | None = None
    asks_when: bool = False
    asks_name: bool = False


def read_question(
    text: str, pair: Pair, at: datetime, speakers_among: Callable[[set[str]], dict[str, int]]
) -> Question:
    """`speakers_among` tells which of some folded words are the names of imported speakers, and their keys."""
    mentions = [found for found in _NAME.finditer(text) if _could_be_name(found[1])]
    known = speakers_among({name for found in mentions for name in _readings(found[1])})
    user = fold(pair.user_name).split()[:1]
    named = [(found, name) for found in mentions for name in _readings(found[1]) if name in known or name in user]
    first = named[0][1] if len({name for _, name in named}) == 1 else None

    phrases = [each for each in find_times(text, at, pair.timezone, prefer="past") if each.day and not each.rrule]
    # In a question a time says where to look. In a statement, "Friday" is a word like any other.
    dates = [(each.start, each.end, " ") for each in phrases if "?" in text or re.search(r"\d", each.text)]
    as_i = [(*found.span(), "my" if found[2] or fold(found[1]) != name else "I") for found, name in named]
    topic = _replaced(text, [*dates, *((start, end, " ") for start, end, _ in as_i)])
    words = sought_in(_ABOUT_TALKING.sub(" ", topic) if "?" in text else topic)
    return Question(
        meaning=_replaced(text, [*as_i, *dates] if "?" in text else as_i),
        words=(words or ([] if "?" in text and dates else sought_in(text)))[:_MOST_WORDS],
        periods=[period for each in phrases[:3] for period in _periods(each, pair.timezone)]
        or _years(text, pair.timezone),
        speaker=known.get(first) if first else None,
        role=_role_asked_about(text) if not named else "user" if first and first not in known else None,
        asks_when=bool(_ASKS_WHEN.search(text)),
        asks_name=bool(_ASKS_NAME.search(text)),
    )


def _could_be_name(word: str) -> bool:
    return word[0].isupper() or word not in _ALSO_WORDS


def _readings(word: str) -> list[str]:
    """German needs no apostrophe: "Annas Hund"."""
    folded = fold(word)
    return [folded, folded[:-1]] if folded.endswith("s") and word[0].isupper() else [folded]


def _role_asked_about(text: str) -> Role | None:
    if _ASKS_NOVA.search(text):
        return "assistant"
    return "user" if FIRST_PERSON.search(text) else None


def _replaced(text: str, changes: list[tuple[int, int, str]]) -> str:
    for start, end, new in sorted(changes, reverse=True):
        text = text[:start] + new + text[end:]
    return text


def _periods(phrase: TimePhrase, zone: str) -> list[tuple[datetime, datetime]]:
    """A month or day without a year may be that of any year."""
    assert phrase.day and phrase.last_day
    words = fold(phrase.text)
    any_year = _MONTH.search(words) and not _YEAR.search(words) and not _RELATIVE.search(words)
    first, length = phrase.day, phrase.last_day - phrase.day + _DAY
    if not 1900 < first.year < 2200:
        return []
    starts = [_years_before(first, years) for years in range(_YEARS_BACK if any_year else 1)]
    return [(clock.start_of_day(start, zone), clock.start_of_day(start + length, zone)) for start in starts]


def _years_before(day: date, years: int) -> date:
    return date(day.year - years, day.month, 1) + (day.day - 1) * _DAY


def _years(text: str, zone: str) -> list[tuple[datetime, datetime]]:
    years = [int(year) for year in _YEAR.findall(text)[:3]]
    return [(clock.start_of_day(date(y, 1, 1), zone), clock.start_of_day(date(y + 1, 1, 1), zone)) for y in years]
