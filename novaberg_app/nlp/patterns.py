"""The patterns and small text tools that all readers of requests share."""

import re
from collections.abc import Iterable
from functools import cache

from novaberg_app import packs
from novaberg_app.times import TimePhrase

_WORDS = packs.Words("requests_words")
_SPELLINGS = {"ä": "(?:ä|ae)", "ö": "(?:ö|oe)", "ü": "(?:ü|ue)", "ß": "(?:ß|ss)", "'": "['’]?"}
_POSSESSIVE = re.compile(r"^['’]s\b")


@cache
def rx(pattern: str) -> re.Pattern[str]:
    """Ignores case, and also takes "ae" for "ä" and "dont" for "don't". So keep these out of character classes."""
    return re.compile(re.sub("[äöüß']", lambda letter: _SPELLINGS[letter[0]], pattern), re.IGNORECASE | re.DOTALL)


def has(pattern: str, text: str) -> bool:
    return rx(rf"(?<!\w)(?:{pattern})(?!\w)").search(text) is not None


def starts(pattern: str, text: str) -> bool:
    return rx(rf"(?:{pattern})(?!\w)").match(text) is not None


def is_only(pattern: str, text: str) -> bool:
    """Return whether the text holds no words but these."""
    return not re.search(r"\w", rx(rf"(?<!\w)(?:{pattern})(?!\w)").sub("", text))


def drop(pattern: str, text: str) -> str:
    return tidy(rx(rf"(?<![\w-])(?:{pattern})(?![\w-])").sub(" ", text))


def drop_leading(pattern: str, text: str) -> str:
    while found := rx(rf"(?:{pattern})(?![\w-]|\x27\w)[\s,:!.]*").match(text):
        if not found[0]:
            break
        text = tidy(text[found.end() :])
    return text


def drop_trailing(pattern: str, text: str) -> str:
    while found := rx(rf"(?:^|[\s,]+)(?:{pattern})$").search(text, max(0, len(text) - 60)):
        text = tidy(text[: found.start()])
    return text


def captured(found: re.Match[str]) -> str:
    """Return the first group that holds anything, of a pattern whose alternatives each have their own."""
    return next(filter(None, found.groups()), "")


def tidy(text: str) -> str:
    text = re.sub(r" ?,(?: ?,)+", ",", re.sub(r"[^\S\n]+", " ", text)).replace(" ,", ",").replace("()", "")
    return text.lstrip(" \n,;:.–—-").rstrip(" \n,;:!?–—-…").removesuffix(".").rstrip(" ,")


def unquoted(text: str) -> str:
    return text[1:-1].strip() if re.fullmatch(r"""["„“”'‘‚»«][^"„“”»«]*["“”'‘’»«]""", text) else text


def as_title(text: str) -> str:
    """With a capital, unless it is a word such as "iPhone"."""
    text = " ".join(unquoted(tidy(text)).split())
    return text if text[1:2].isupper() else text[:1].upper() + text[1:]


ARTICLE = packs.words("requests_words.article")
PRONOUN = packs.words("requests_words.pronoun")
SOFTENER = packs.words("requests_words.softener")
GERMAN_SOFTENER = packs.words("requests_words.german_softener", "de")
CALENDAR = packs.words("requests_words.calendar")
EVENT_NOUN = packs.words("requests_words.event_noun")
REMINDER_NOUN = packs.words("requests_words.reminder_noun")
NOTE_NOUN = packs.words("requests_words.note_noun")
LIST_NOUN = packs.words("requests_words.list_noun")
DIRECTIVE_NOUN = packs.words("requests_words.directive_noun")
_PART_OF_A_TIME = rf"(?:(?<![\w-]){_WORDS.preposition_of_a_time} +)?(?:\b{_WORDS.article_of_a_time} )?"


def without_times(text: str, phrases: Iterable[TimePhrase]) -> str:
    """Return the text without these phrases and the prepositions before them."""
    for start, end in sorted((span for phrase in phrases for span in phrase.spans), reverse=True):
        own = "" if starts(_WORDS.needs_no_preposition, text[start:end]) else _PART_OF_A_TIME
        head = rx(rf"(?:(?<![\w-]){_WORDS.before_a_time},? +)*{own}$").sub("", text[:start], count=1)
        text = f"{head} {_POSSESSIVE.sub('', text[end:])}"
    return tidy(text)


def split_items(text: str) -> tuple[str, ...]:
    """ "Milk, eggs and bread" are three. In a list with line breaks or commas, only the last "and" parts two."""
    pieces = re.split(r"\n" if "\n" in text.strip() else r"[,;](?!\d)", text)
    if "\n" not in text.strip():
        joint = f"(?:^| )(?:{_WORDS.between_items}|&) "
        pieces[-1:] = [pieces[-1]] if unquoted(pieces[-1]) != pieces[-1] else rx(joint).split(pieces[-1])
    return tuple(dict.fromkeys(filter(None, map(as_item, pieces))))


def as_item(text: str) -> str:
    return unquoted(drop_leading(_WORDS.before_an_item, tidy(text.lstrip("*• "))))


def main_clause(text: str) -> str:
    """Out of its "dass" clause, a German verb comes second again: "ich Tee mag" becomes "ich mag Tee"."""
    return rx(rf"^((?:(?:{ARTICLE}) )?\w+) ([^,.]+) (\w+)$").sub(r"\1 \3 \2", text.rstrip(".!"))
