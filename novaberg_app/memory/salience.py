"""How much a text is worth keeping, judged without the chat model."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from novaberg_app import packs
from novaberg_app.domain.reading import Reading
from novaberg_app.memory.facts.attributes import COMPANIONS
from novaberg_app.memory.facts.rules import claims_by_rule
from novaberg_app.memory.statements import assertions_in, is_supposed
from novaberg_app.recall.terms import content_words, is_filler, names_something, stems_of
from novaberg_app.recall.traits import FIRST_PERSON

SMALL_TALK, PASSING, PERSONAL, NEWS, DISTRESS = 0.1, 0.3, 0.5, 0.7, 0.9
WORTH_A_MODEL_CALL = PERSONAL

_MOST_SENTENCES, _MOST_JUDGED = 3, 20
_NEGATIVE = ("fear", "sadness", "disappointment", "anger")
_NEWS = re.compile(
    rf"\b(?:my|our|mein\w*|unser\w*) (?:\w+ )?(?:{COMPANIONS})\b|\b(?:{packs.words('memory_salience.news')})\b", re.I
)
_REQUEST = re.compile(rf"^\W*(?:please |bitte |now |and |ok,? )?(?:{packs.words('memory_salience.request')})e?\b", re.I)
_PLEASANTRY = re.compile(
    r"\b(?:i['’]?m|i am) (?:\w+ )?(?:fine|good|ok|okay|back|here|off|sorry|glad|not sure|happy to|doing)\b|"
    rf"\bi (?:{packs.words('memory_salience.polite_verb')})\b|\b(?:{packs.words('memory_salience.pleasantry')})\b",
    re.I,
)
_I_HAVE = re.compile(r"\W*(?:i have|i own|ich habe?) (?!to\b|no\b|kein)", re.I)
_ADDRESSES_THE_USER = re.compile(rf"\b(?:{packs.words('memory_salience.addresses_the_user')})\b", re.I)
_ECHO = 0.3


@dataclass(frozen=True)
class Worth:
    score: float
    sentences: Sequence[str] = ()
    """What to keep, in the order it was said. Empty for small talk and for questions."""


def worth_of(text: str, reading: Reading | None = None, judge: Callable[[str], float] | None = None) -> Worth:
    """For the user's words. `judge` gives the least that a statement is worth by its meaning."""
    language = reading.language if reading else None
    scored = [(_score(sentence, language), sentence) for sentence in assertions_in(text)]
    if judge:
        judged = [each for _, each in scored if may_tell_a_fact(each)][:_MOST_JUDGED]
        scored = [(max(score, judge(each)) if each in judged else score, each) for score, each in scored]
    if reading and _in_distress(reading):
        scored = [(DISTRESS, sentence) for score, sentence in scored if score > SMALL_TALK or _topics(sentence)]
    return _best(scored) or Worth(PASSING if "?" in text and _topics(text) else SMALL_TALK)


def may_tell_a_fact(sentence: str) -> bool:
    is_talk = _REQUEST.match(sentence) or (_PLEASANTRY.search(sentence) and _topics(sentence) < 4)
    return _topics(sentence) >= 2 and not is_talk and not is_supposed(sentence)


def worth_of_reply(text: str, known: Sequence[str]) -> Worth:
    """For Nova's words: what she says of her own accord, not what she repeats from the `known` texts."""
    own = [
        sentence
        for sentence in assertions_in(text)
        if FIRST_PERSON.search(sentence) and not _PLEASANTRY.search(sentence) and _topics(sentence) >= 2
    ]
    repeated = [stems_of(each) for each in known] if own else []
    fresh = [sentence for sentence in own if not _echoes(sentence, repeated)]
    # What she says about the user is advice at best, and must never grow into a lasting memory of them.
    scored = [(PASSING if _ADDRESSES_THE_USER.search(sentence) else PERSONAL, sentence) for sentence in fresh]
    return _best(scored) or Worth(SMALL_TALK)


def _best(scored: Sequence[tuple[float, str]]) -> Worth | None:
    top = max((score for score, _ in scored), default=0.0)
    if top < PASSING:
        return None
    places = sorted(range(len(scored)), key=lambda place: -scored[place][0])[:_MOST_SENTENCES]
    return Worth(top, [scored[place][1] for place in sorted(places) if scored[place][0] >= min(top, PERSONAL)])


def _score(sentence: str, language: str | None) -> float:
    topics = _topics(sentence)
    supposed = is_supposed(sentence)
    if not supposed and claims_by_rule(sentence):
        return NEWS
    if not topics or _REQUEST.match(sentence) or (_PLEASANTRY.search(sentence) and topics < 4):
        return SMALL_TALK
    # The word lists know German and English, so in another language any full sentence counts as personal.
    personal = FIRST_PERSON.search(sentence) is not None or language not in ("en", "de", None)
    if supposed:
        return PASSING if personal and topics >= 2 else SMALL_TALK
    named = names_something(sentence)
    if topics >= 2 and (_NEWS.search(sentence) or (personal and named)):
        return NEWS
    if (topics >= 2 and (personal or named)) or _I_HAVE.match(sentence):
        return PERSONAL
    return PASSING if topics >= 4 else SMALL_TALK


def _topics(text: str) -> int:
    return sum(not is_filler(word) for word in content_words(text))


def _in_distress(reading: Reading) -> bool:
    return reading.self_harm or (reading.sector in _NEGATIVE and reading.arousal >= 0.75)


def _echoes(sentence: str, known: Sequence[set[str]]) -> bool:
    ours = {stem for stem in stems_of(sentence) if not is_filler(stem)}
    # One long word in common is enough: "I could talk about lighthouses all day."
    return any(len(ours & each) >= _ECHO * len(ours) or any(len(stem) >= 7 for stem in ours & each) for each in known)
