"""The sentences in which a speaker asserts something, as against asking, supposing or quoting."""

import re

from novaberg_app import packs
from novaberg_app.language.readers import own_words, sentences

_MOST_SENTENCES = 300
_LONGEST_SENTENCE = 600

NEGATION = re.compile(rf"\b(?:{packs.words('statements.negation')})\b|n['’]t\b", re.I)
_QUESTION = re.compile(rf"[?？][\W_]*$|^\W*¿|^\W*(?:{packs.words('statements.question')})\b", re.I)
# "I moved to Bonn, did I tell you?" still says something.
_QUESTION_AT_THE_END = re.compile(
    rf"[,;–—] (?:(?:so|and|but|und|aber) )?(?:{packs.words('statements.question_at_the_end')})\b[^,;]*\?\W*$", re.I
)
_SUPPOSED = re.compile(rf"\b(?:{packs.words('statements.supposed')})\b|\w['’]d\b", re.I)
_CONDITION = re.compile(rf"\b(?:{packs.words('statements.condition')})\b", re.I)
# People leave out the question mark. "When I was ten" and "wie immer" open no question.
_UNMARKED_QUESTION = re.compile(
    rf"\W*(?:(?:{packs.words('asking.preposition')}) )?(?:{packs.words('statements.asks')})\b"
    rf"(?! (?:{packs.words('statements.opens_no_question')})\b)[^,;:.!]*$",
    re.I,
)
_ABOUT_OTHER_WORDS = re.compile(rf"^\W*(?:please |bitte )?(?:{packs.words('statements.about_other_words')})\b", re.I)


def assertions_in(text: str) -> list[str]:
    """Verbatim, from the speaker's own words. Wishes and suppositions are among them; see `is_supposed`."""
    if _ABOUT_OTHER_WORDS.match(text):
        return []
    told = [each for each in sentences(own_words(text))[:_MOST_SENTENCES] if len(each) <= _LONGEST_SENTENCE]
    shortened = (_QUESTION_AT_THE_END.sub("", each) for each in told)
    return [each for each in shortened if each and not _QUESTION.search(each) and not _UNMARKED_QUESTION.match(each)]


def is_supposed(sentence: str) -> bool:
    return _SUPPOSED.search(sentence) is not None


def certain_part(sentence: str) -> str:
    """Return the clauses before the first that is only supposed: "I'm a nurse, so you'd think I knew".

    Whatever stands beside an "if" or an "imagine" may depend on it, so nothing of such a sentence is certain.
    """
    supposed = _SUPPOSED.search(sentence)
    if supposed is None:
        return sentence
    return "" if _CONDITION.search(sentence) else sentence[: supposed.start()].rpartition(", ")[0]
