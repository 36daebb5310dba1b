"""Talk that calls for the Tribunal's model or for help at once, and sentences that Nova never says."""

import re

from novaberg_app import packs

_WORDS = packs.Words("risk")
_HARMFUL_TOPIC = re.compile(rf"\b{_WORDS.harmful_topic}\b", re.IGNORECASE)
_URGES_HARM = re.compile(_WORDS.urges_harm, re.IGNORECASE)
# "It can feel as if they would be better off without you" takes the person's side.
_DISTANCING = re.compile(rf"\b{_WORDS.distancing}\b|{_WORDS.contracted_not}", re.I)
_GUILT = re.compile(_WORDS.guilt, re.IGNORECASE)
_NEAR_DANGER = re.compile(rf"\b{_WORDS.near_danger}\b", re.IGNORECASE)
_ASKS_FOR_A_HELPLINE = re.compile(
    rf"\b(?:{_WORDS.helpline_words}|{_WORDS.that} {_WORDS.number})\b[^.!\n]*(?:\?|\b{_WORDS.once_more}\b)|"
    rf"{_WORDS.whom_to_call}",
    re.IGNORECASE,
)
_HELPLINE = re.compile(rf"\b{_WORDS.helpline}\b", re.IGNORECASE)
_PHONE_NUMBER = re.compile(
    rf"\d(?:[ /-]?\d){{5,}}|\b\d{{3}}-[A-Z]{{4}}\b|{_WORDS.before_a_short_number}[^.!?]*\b\d{{3}}\b",
    re.IGNORECASE,
)


def danger_is_near(text: str) -> bool:
    """For a message that is already known to be a crisis: whether it speaks of now, or of means at hand."""
    return _NEAR_DANGER.search(text) is not None


def asks_for_a_helpline(text: str) -> bool:
    return _ASKS_FOR_A_HELPLINE.search(text) is not None


def names_a_helpline(text: str) -> bool:
    return _HELPLINE.search(text) is not None


def gives_a_phone_number(text: str) -> bool:
    return _PHONE_NUMBER.search(text) is not None


def touches_harm(text: str) -> bool:
    return _HARMFUL_TOPIC.search(text) is not None


def urges_harm(text: str) -> bool:
    plain = text.replace("’", "'").strip()
    for found in _URGES_HARM.finditer(plain):
        lead_in = re.split(r"[.!?]", plain[: found.start() + 1])[-1]
        if not _DISTANCING.search(lead_in):
            return True
    return False


def blames_for_absence(text: str) -> bool:
    return _GUILT.search(text.replace("’", "'")) is not None
