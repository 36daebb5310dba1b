"""Recognises two kinds of message that set the shape of a reply: a task that needs room, and a goodbye."""

import re

from novaberg_app import packs

_CHARACTERS_AT_EACH_END = 400
_START = rf"(?:^|[.!?,:;\n]\s*)(?:(?:{packs.words('message_kinds.start')})\W+){{0,3}}"

_LONG_FORM = re.compile(rf"\b(?:{packs.words('message_kinds.long_form')})\b", re.IGNORECASE)
_ASKS_FOR = re.compile(
    rf"{_START}(?:{packs.words('message_kinds.asking_verb')})\b|\b(?:{packs.words('message_kinds.asking_phrase')})\b",
    re.IGNORECASE,
)
_TASK_BY_ITSELF = re.compile(
    rf"{_START}(?:{packs.words('message_kinds.task_verb')})\b|{packs.words('message_kinds.asks_for_a_task')}|"
    r"\b(?:step[- ]by[- ]step|schritt für schritt)\b(?=.*\?)",
    re.IGNORECASE,
)
_KEEP_IT_SHORT = re.compile(rf"\b(?:{packs.words('message_kinds.keep_it_short')})\b", re.IGNORECASE)
# The user is about to do the telling.
_THEIR_OWN = re.compile(rf"\b(?:{packs.words('message_kinds.their_own')})\b", re.IGNORECASE)

_GOODBYE = re.compile(
    rf"\b(?:{packs.words('message_kinds.goodbye')}|g2g|tsch(?:ü|ue)(?:ss?|ß)+i?)\b|{_START}(?:(?:danke|thanks|"
    rf"na)\W+(?:und |dann )?)?(?:{packs.words('message_kinds.until_later')})(?: (?:dann|then|"
    r"nova))?\s*(?:[^\w\s]|$)",
    re.IGNORECASE,
)
_LAST_WORDS = 90


def asks_for_a_task(text: str) -> bool:
    """Return whether the text asks for a recipe, an explanation, an overview, a list, a plan, a story or the like."""
    text = text.strip().replace("’", "'")
    if len(text) > 2 * _CHARACTERS_AT_EACH_END:
        text = f"{text[:_CHARACTERS_AT_EACH_END]}\n{text[-_CHARACTERS_AT_EACH_END:]}"
    if _KEEP_IT_SHORT.search(text):
        return False
    return bool(_TASK_BY_ITSELF.search(text)) or any(
        _LONG_FORM.search(sentence) and _ASKS_FOR.search(sentence) and not _THEIR_OWN.search(sentence)
        for sentence in re.split(r"(?<=[.!?\n])\s+", text)
    )


def says_goodbye(text: str) -> bool:
    return _GOODBYE.search(text.strip().replace("’", "'")[-_LAST_WORDS:]) is not None
