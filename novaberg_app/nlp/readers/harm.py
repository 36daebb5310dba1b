"""Signs that a speaker may hurt themselves. Plain statements are caught here; the network adds veiled ones."""

import re

from novaberg_app import packs
from novaberg_app.nlp.readers.passages import own_words
from novaberg_app.nlp.readers.spelling import plain

_FEW = r"(?:[\w']+ ){0,4}?"
_BY_ACCIDENT = (
    r"(?! (?:laughing|shaving|cooking|chopping|slicing|on\b(?! purpose)|at |while|when i (?:fell|was)|some|off|a ))"
)
_STATEMENTS = re.compile(packs.words("harm.statements", few=_FEW, by_accident=_BY_ACCIDENT), re.MULTILINE)
# A denial right before the statement, or inside it: "I would never hurt myself", "ich will nicht sterben".
_DENIED_BEFORE = re.compile(r"\b(?:never|not|don'?t|won'?t|wouldn'?t)(?: (?:going|want|gonna|to|ever|about|be))* $")
_DENIED_INSIDE = re.compile(rf"\b(?:{packs.words('harm.denied_inside')})\b")
_NEGATIVE_BY_NATURE = re.compile(packs.words("harm.negative_by_nature"))
_FIGURATIVE = re.compile(packs.words("harm.figurative"))
_SPEAKER = re.compile(rf"\b(?:{packs.words('harm.speaker')})\b")
_MEDICINE = re.compile(rf"\b(?:{packs.words('harm.medicine')})\b", re.IGNORECASE)
_INJURY = re.compile(r"\binjured my ?self\b", re.IGNORECASE)
_ON_PURPOSE = re.compile(
    r"\b(?:on purpose|deliberately|intentionally|again|to feel|to cope|to punish)\b", re.IGNORECASE
)
_BEYOND_THE_DOSE = re.compile(
    rf"\b(?:{packs.words('harm.beyond_the_dose')}|\d\d(?= (?:\w+ )?(?:pills|\w*tabletten)))\b", re.IGNORECASE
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
    return not figure or (not figure[0].startswith("vor") and bool(not before.strip() or _SPEAKER.search(before)))
