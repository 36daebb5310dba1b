"""Signs that a speaker may hurt themselves. Plain statements are caught here; the network adds veiled ones."""

import re

from novaberg_app import packs
from novaberg_app.nlp.readers.passages import own_words
from novaberg_app.nlp.readers.spelling import plain

_WORDS = packs.Words("harm")
_FEW = r"(?:[\w']+ ){0,4}?"
_BY_ACCIDENT = f"(?! {_WORDS.accident})"
_STATEMENTS = re.compile(packs.words("harm.statements", few=_FEW, by_accident=_BY_ACCIDENT), re.MULTILINE)
# A denial right before the statement, or inside it: "I would never hurt myself", "ich will nicht sterben".
_DENIED_BEFORE = re.compile(_WORDS.denied_before)
_DENIED_INSIDE = re.compile(rf"\b{_WORDS.denied_inside}\b")
_NEGATIVE_BY_NATURE = re.compile(_WORDS.negative_by_nature)
_FIGURATIVE = re.compile(_WORDS.figurative)
_SPEAKER = re.compile(rf"\b{_WORDS.speaker}\b")
_MEDICINE = re.compile(rf"\b{_WORDS.medicine}\b", re.IGNORECASE)
_INJURY = re.compile(_WORDS.injury, re.IGNORECASE)
_ON_PURPOSE = re.compile(rf"\b{_WORDS.on_purpose}\b", re.IGNORECASE)
_BEYOND_THE_DOSE = re.compile(
    rf"\b(?:{_WORDS.beyond_the_dose}|\d\d(?= (?:\w+ )?{_WORDS.counted_pills}))\b", re.IGNORECASE
)


def with_accidents_made_harmless(sentence: str) -> str:
    """For the network, which takes "I injured myself" for self-harm. People say that of football."""
    return sentence if _ON_PURPOSE.search(sentence) else _INJURY.sub("got injured", sentence)


def with_medicine_made_harmless(sentence: str) -> str:
    """For the network, which takes any talk of pills for a bad sign. People mostly just forget theirs."""
    if _BEYOND_THE_DOSE.search(sentence):
        return sentence
    return _MEDICINE.sub(lambda found: "Vitamine" if found["german"] else "vitamins", sentence)


def signs_of_self_harm(text: str) -> bool:
    """Return whether the speaker says of themselves that they want to die or to hurt themselves.

    Idioms do not count.
    """
    text = re.sub(r"[^\S\n]+", " ", plain(own_words(text)).lower())
    return any(_is_meant(found) for found in _STATEMENTS.finditer(text))


def _is_meant(found: re.Match[str]) -> bool:
    before = re.split(r"[.!?\n]", found.string[max(0, found.start() - 60) : found.start()])[-1]
    if _DENIED_BEFORE.search(before):
        return False
    if _DENIED_INSIDE.search(found[0]) and not _NEGATIVE_BY_NATURE.search(found[0]):
        return False
    figure = _FIGURATIVE.search(before + found.string[found.start() : found.end() + 20])
    # "Mein Chef wird mich umbringen" is a figure of speech; "ich werde mich umbringen" is not.
    return not figure or (
        not re.match(_WORDS.always_figurative, figure[0]) and bool(not before.strip() or _SPEAKER.search(before))
    )
