"""Recognises two kinds of message that set the shape of a reply: a task that needs room, and a goodbye."""

import re

from novaberg_app import packs

_WORDS = packs.Words("message_kinds")
_CHARACTERS_AT_EACH_END = 400
_START = rf"(?:^|[.!?,:;\n]\s*)(?:{_WORDS.start}\W+){{0,3}}"

_LONG_FORM = re.compile(rf"\b{_WORDS.long_form}\b", re.IGNORECASE)
_ASKS_FOR = re.compile(rf"{_START}{_WORDS.asking_verb}\b|\b{_WORDS.asking_phrase}\b", re.IGNORECASE)
_TASK_BY_ITSELF = re.compile(
    rf"{_START}{_WORDS.task_verb}\b|{_WORDS.asks_for_a_task}|\b{_WORDS.step_by_step}\b(?=.*\?)",
    re.IGNORECASE,
)
_KEEP_IT_SHORT = re.compile(rf"\b{_WORDS.keep_it_short}\b", re.IGNORECASE)
# The user is about to do the telling.
_THEIR_OWN = re.compile(rf"\b{_WORDS.their_own}\b", re.IGNORECASE)

_GOODBYE = re.compile(
    rf"\b(?:{_WORDS.goodbye}|{_WORDS.casual_goodbye})\b|{_START}(?:{_WORDS.before_a_goodbye}\W+"
    rf"(?:{_WORDS.and_then} )?)?{_WORDS.until_later}(?: {_WORDS.after_a_goodbye})?\s*(?:[^\w\s]|$)",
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
