"""Matches the names of notes, items and events loosely, as people refer to them."""

import re
from collections.abc import Callable, Iterable
from difflib import SequenceMatcher
from functools import lru_cache
from typing import TypeVar

from novaberg_app import packs
from novaberg_app.times.spelling import fold

_WORDS = packs.Words("names")
T = TypeVar("T")

_SMALL_WORDS = re.compile(_WORDS.small_words)
_ENDING = re.compile(rf"(?<=\w{{3}}){_WORDS.ending}$")
_SAME = packs.meanings("names_alike")


@lru_cache(maxsize=4096)
def key_words(name: str) -> frozenset[str]:
    """Return the stems that tell a name from others: "Zahnarzttermin" and "der Termin beim Zahnarzt" have the same."""
    words = [
        word
        for word in re.findall(r"\w+", re.sub(_WORDS.todo_apart, "todo", fold(name)))
        if not _SMALL_WORDS.fullmatch(word)
    ]
    telling = [bare for word in words if (bare := re.sub(rf"(?:^|(?<=\w{{4}})){_WORDS.generic}$", "", word))]
    stems = (_ENDING.sub("", word) for word in telling or words)
    return frozenset(_SAME.get(stem, stem) for stem in stems)


def is_generic(name: str) -> bool:
    """Return whether it only says "the appointment" or "my list"."""
    return all(
        re.fullmatch(_WORDS.generic, word) or _SMALL_WORDS.fullmatch(word) for word in re.findall(r"\w+", fold(name))
    )


def same_name(one: str, other: str) -> bool:
    return key_words(one) == key_words(other) if key_words(one) else fold(one) == fold(other)


def _word_likeness(asked: str, stored: str) -> float:
    if asked == stored:
        return 1.0
    shorter, longer = sorted((asked, stored), key=len)
    if len(shorter) < 4 or not shorter.isalpha():
        return 0.0
    if longer.startswith(shorter) and (len(shorter) > 4 or len(longer) - len(shorter) < 3):
        return 0.8
    if asked == shorter and longer.endswith(shorter):
        return 0.7
    mistyped = len(shorter) > 4 and asked[0] == stored[0] and SequenceMatcher(None, asked, stored).ratio() >= 0.84
    return 0.7 if mistyped else 0.0


def likeness(asked: str, stored: str) -> float:
    """0 unless every telling word that was asked for is in the stored name, or the reverse. 1 for the same name."""
    if same_name(asked, stored):
        return 1.0
    wanted, there = key_words(asked), key_words(stored)
    if not wanted or not there:
        return 0.0
    found = [max(_word_likeness(word, other) for other in there) for word in wanted]
    if all(found):
        return 0.9 * min(found)
    return 0.4 if there <= wanted and not is_generic(stored) else 0.0


def best_matches(asked: str, candidates: Iterable[T], name_of: Callable[[T], str], least: float = 0.4) -> list[T]:
    """Return all that share the best likeness."""
    scored = [(likeness(asked, name_of(candidate)), candidate) for candidate in candidates]
    best = max((score for score, _ in scored), default=0.0)
    return [candidate for score, candidate in scored if score == best >= least]


def is_named_in(name: str, text: str) -> bool:
    return bool(key_words(name)) and not is_generic(name) and key_words(name) <= key_words(text[:2000])


def opens_with(text: str, name: str) -> bool:
    """Return whether the text starts by repeating a name of several words, so that its verb may be no command.

    "Cancel the gym" is what a reminder of that name asks of the user.
    """
    first, words = (re.findall(r"\w+", fold(each[:200])) for each in (text, name))
    return len(words) > 1 and first[:1] == words[:1] and is_named_in(name, text)
