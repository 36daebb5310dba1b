"""The text of a memory: true to what was said, with its dates resolved."""

import re
from datetime import datetime

from novaberg_app import packs
from novaberg_app.language.times import TimePhrase, find_times
from novaberg_app.memory.statements import NEGATION
from novaberg_app.recall.terms import content_words, fold, is_filler, stems, stems_of, word_list, words_of

# A gist may name the speaker, though they did not.
_REPORTING = frozenset({"user", "speaker", "person", "nutzer", "nutzerin"})
_ABSOLUTE = re.compile(r"\d{4}|\d[./]\d|\b(?:jan|feb|mar|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])")
# A holiday such as "Weihnachten" has none of these, and stands on its own.
_FROM_NOW = re.compile(packs.words("gists.from_now"))
_DAYS_BESIDE = re.compile(r" \((\d{4}-\d\d-\d\d)[-\d, –]*\)$")
_LEADING_PREPOSITION = re.compile(rf"(?:{packs.words('gists.leading_preposition')}) ", re.I)
_PREPOSITION_BEFORE = re.compile(rf"\b{_LEADING_PREPOSITION.pattern}$", re.I)
_NUMBER_WORDS = frozenset(word_list("numbers").split())
_INTERCHANGEABLE = frozenset(stem for word in word_list("interchangeable").split() for stem in stems(word))
_NAME = re.compile(r"(?<=[\w,] )[A-ZÄÖÜ]\w+")


def is_faithful(gist: str, said: str, speaker_name: str = "") -> bool:
    """Whether a model's gist keeps to the words that were said, and so to their language, and keeps their point."""
    allowed = _REPORTING | set(words_of(speaker_name))
    words = [word for word in content_words(gist) if word not in allowed]
    source = {stem for word in words_of(said) for stem in stems(word)}
    invented = [word for word in words if source.isdisjoint(stems(word))]
    kept = {stem for word in words for stem in stems(word)}
    lost = [word for word in content_words(said) if kept.isdisjoint(stems(word)) and not is_filler(word)]
    drawn_on = [clause for clause in re.split(r"[.,;!]", said) if not kept.isdisjoint(stems_of(clause))]
    return (
        bool(words)
        and not invented
        and len(lost) <= 2 * len(words)
        and _numbers(said) <= _numbers(gist)
        and bool(NEGATION.search(gist)) == any(NEGATION.search(clause) for clause in drawn_on)
        and not gist.rstrip().endswith("?")
    )


def say_the_same(one: str, other: str) -> bool:
    """For two texts whose vectors are close: false if a name, number, value or negation sets them apart."""
    if bool(NEGATION.search(one)) != bool(NEGATION.search(other)) or _numbers(one) != _numbers(other):
        return False
    only_ours, only_theirs = _beyond(one, other), _beyond(other, one)
    names = {fold(name) for name in _NAME.findall(f"{one}\n{other}")}
    return not (only_ours and only_theirs) and names.isdisjoint(only_ours | only_theirs)


def _beyond(text: str, other: str) -> set[str]:
    shared = stems_of(other) | _INTERCHANGEABLE
    return {word for word in content_words(text) if shared.isdisjoint(stems(word)) and not is_filler(word)}


def _numbers(text: str) -> set[str]:
    return {word for word in words_of(text) if word in _NUMBER_WORDS or any(sign.isdigit() for sign in word)}


def with_dates_resolved(text: str, at: datetime, zone: str, language: str | None = None) -> str:
    """ "Yesterday" means nothing a month later. Dates that stand on their own, and recurrences, stay as they are."""
    for phrase in reversed(find_times(text, at, zone, language)):
        if _is_relative(phrase):
            text = text[: phrase.start] + _resolved(phrase, text[: phrase.start], language) + text[phrase.end :]
    return text


def with_dates_beside(text: str, at: datetime, zone: str, language: str | None = None) -> str:
    """Keep the words as they are, and add the days that "yesterday" and its like meant."""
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
    words = fold(phrase.text)
    counts_from_now = _FROM_NOW.search(words) and not _ABSOLUTE.search(words)
    return bool(phrase.day and counts_from_now) and not (phrase.rrule or only_an_hour)


def _resolved(phrase: TimePhrase, before: str, language: str | None) -> str:
    if phrase.last_day != phrase.day:
        return f"{phrase.text} ({phrase.day} – {phrase.last_day})"
    if phrase.open or isinstance(phrase.value, datetime):
        return f"{phrase.text} ({phrase.day})"
    if own := _LEADING_PREPOSITION.match(phrase.text):
        return f"{own[0]}{phrase.day}"
    preposition = "" if _PREPOSITION_BEFORE.search(before) else "am " if language == "de" else "on "
    return f"{preposition.capitalize() if phrase.text[0].isupper() else preposition}{phrase.day}"
