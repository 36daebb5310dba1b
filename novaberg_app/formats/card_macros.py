"""Fills in the macros of character cards and lorebooks, as version 3 of the card specification defines them."""

import random
import re
import unicodedata

from novaberg_app.store.models.base import Json

_MACRO = re.compile(r"\{\{([^{}]*)\}\}|<(char|bot|user|start)>", re.I)
_SAYING_NOTHING = ("original", "start", "comment", "hidden_key", "trim", "noop")
_DEEPEST = 3


def filled(text: str, names: dict[str, str]) -> str:
    """Return the text with its macros filled. Chance decides once, and the same way for the same text."""
    chance = random.Random(text)
    # A name is put in last, so that it stays text whatever it looks like.
    marks = {"char": "\ue000", "bot": "\ue000", "user": "\ue001"}

    def value_of(macro: re.Match[str]) -> str:
        given = (macro[1] or macro[2] or "").strip()
        name, _, argument = given.partition(":")
        name = name.strip().lower()
        if given.startswith("//") or name in _SAYING_NOTHING:
            return ""
        if name in ("random", "pick") and argument:
            options = argument[1:].split("::") if argument.startswith(":") else re.split(r"(?<!\\),", argument)
            return chance.choice(options).replace("\\,", ",").strip()
        if die := re.fullmatch(r"roll[: ]+1?d?([1-9]\d{0,5})", given, re.I):
            return str(chance.randint(1, int(die[1])))
        return argument[::-1] if name == "reverse" else (marks | {"newline": "\n"}).get(name, macro[0])

    for _ in range(_DEEPEST):
        text = _MACRO.sub(value_of, text)
    return text.translate({ord(marks[name]): names[name] for name in ("char", "user")}).strip()


def text_in(data: Json, key: str) -> str:
    value = data.get(key)
    return unicodedata.normalize("NFC", value).replace("\r\n", "\n").strip() if isinstance(value, str) else ""
