"""Reads words that are known to be a time. They may be barer than in a sentence: "7", "for 20 minutes", "545"."""

import re
from datetime import datetime

from novaberg_app import packs
from novaberg_app.language.requests import MessageContext
from novaberg_app.language.requests.timing import by_day_part, in_turn
from novaberg_app.nlp.patterns import drop_leading, is_only, rx, without_times
from novaberg_app.times import TimePhrase, find_lengths
from novaberg_app.times.spelling import respell

_WORDS = packs.Words("moments")
# In this order, a bare "7" is an hour and a bare "7th" a day.
_LEADS = (*packs.alternatives("moments.makes_an_hour"), *packs.alternatives("moments.makes_a_day"))
_BESIDE_A_LENGTH = f"{_WORDS.prepositions}|{_WORDS.beside_a_length}"
_BARE_HOUR = (
    rf"(?<![\d:./])(?:\b{_WORDS.before_a_bare_hour} )?\b(\d\d?(?:[:.]\d\d)?){_WORDS.roughly}?\b(?![./:]\d|\.? ?"
    rf"(?:{packs.words('times_day_rules.ordinal_ending')})\b)"
)


def moments_in(words: str, context: MessageContext, about: str = "") -> list[TimePhrase]:
    """`about` is what the time is for, which tells "dinner at 7" from "alarm at 7"."""
    words = re.sub(r"(?<=\d) ?: (?=\d\d\b)", ":", rx(r"\b([ap]) m\b").sub(r"\1m", words.strip(" ,?!")))
    if not words:
        return []
    about = without_times(about, context.times(about))

    def read(text: str) -> list[TimePhrase]:
        # Some times, such as "on the 1st", are read only where nothing follows them.
        readings = [context.times(f"{text} ({about})"), context.times(text)] if about else [context.times(text)]
        return max(readings, key=lambda phrases: sum(len(phrase.text) for phrase in phrases))

    if _is_a_length(words):
        return after_length(words, context)
    phrases = read(words)
    if any(isinstance(phrase.value, datetime) for phrase in phrases):
        return phrases
    if not phrases and (by_part := by_day_part(words, context)):
        return by_part
    spelled = respell(drop_leading(_WORDS.prepositions, words)).text
    if phrases:
        # "Tomorrow 7": a number that is left over is the hour.
        rest = respell(without_times(words, phrases)).text
        hour = rx(_BARE_HOUR).search(rest) if len(re.findall(r"\d[\d:.]*", rest)) == 1 else None
        days = " ".join(words[start:end] for phrase in phrases for start, end in phrase.spans)
        timed = read(f"{days} at {hour[1]}") if hour else []
        return timed if len(timed) == 1 else phrases
    if day := rx(rf"{_WORDS.before_a_day_number} (\d\d?)\.?").fullmatch(spelled):
        return read(f"on the {day[1]}th")
    spelled = re.sub(r"^([01]?\d|2[0-3]) ?([0-5]\d)\b", r"\1:\2", spelled)
    return next(filter(None, (read(f"{lead} {spelled}") for lead in _LEADS)), [])


def first_moment(words: str, context: MessageContext) -> TimePhrase | None:
    phrases = moments_in(words, context)
    return in_turn(phrases, context)[0] if phrases else None


def after_length(words: str, context: MessageContext) -> list[TimePhrase]:
    """Return the moment at which a timer of this length rings. A bare number counts minutes."""
    if lengths := find_lengths(words):
        return context.times(f"in {words[lengths[0].start : lengths[0].end]}")
    number = bare_number(words)
    return context.times(f"in {number} minutes") if number else []


def bare_number(words: str) -> str:
    """Return "15" for "to fifteen", and nothing if the words say more."""
    number = respell(drop_leading(_WORDS.prepositions, words)).text
    return number if re.fullmatch(r"\d{1,3}", number) else ""


def _is_a_length(words: str) -> bool:
    lengths = find_lengths(words)
    # "9h" is an hour of the day as often as a length.
    return (
        len(lengths) == 1
        and not re.search(r"\d ?h\d*$", words)
        and is_only(_BESIDE_A_LENGTH, f"{words[: lengths[0].start]} {words[lengths[0].end :]}")
    )
