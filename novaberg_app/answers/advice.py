"""Keeps advice and letters true to what is known: the pins that bear on advice, and blanks for what is not known."""

import re
from collections.abc import Sequence

from novaberg_app import packs
from novaberg_app.answers.pins import Pin
from novaberg_app.nlp.life_readers import Purpose
from novaberg_app.recall.terms import fold, words_of

BLANK = "____"
_BEARING_ON = {"food": ("allergy", "diet"), "drug": ("allergy", "medication", "condition")}
# A warning too many does no harm.
_ASKS_FOR_IT_FROM = 0.3
_MOST_PINS = 6
_FIGURE = re.compile(rf"(?<![\w.,:/-])\d+(?:[.,:/-]\d+)*(?:{packs.words('times_day_rules.ordinal_ending')})?(?!\w)")
_SHORTEST_ROOT = 4


def pins_to_mind(pins: Sequence[Pin], purpose: Purpose | None) -> list[Pin]:
    """Return those that advice on food or medicine has to respect. A small model overlooks the system message."""
    asked = [name for name in _BEARING_ON if asks_for(purpose, name)]
    return [pin for pin in pins if pin.is_vital and any(pin.kind in _BEARING_ON[name] for name in asked)][:_MOST_PINS]


def asks_for(purpose: Purpose | None, advice: str) -> bool:
    return purpose is not None and purpose.shares[advice] >= _ASKS_FOR_IT_FROM


def names_it(pin: Pin, text: str) -> bool:
    """Return whether the text names the pin's value, also in a compound: "Erdnussbutter" for "Erdnüsse"."""
    words = [word.removesuffix("allergie") for word in words_of(pin.value)] if pin.value != pin.evidence.text else []
    roots = [
        re.sub(r"(?:e[ns]?|s)$", "", word) if len(word) > _SHORTEST_ROOT else word.removesuffix("s") for word in words
    ]
    return any(re.search(rf"\b{re.escape(root)}", fold(text)) for root in roots if len(root) >= _SHORTEST_ROOT - 1)


def with_blanks(sentence: str, given: str) -> str:
    """Put a blank for each date, time or figure of a letter that stands nowhere in what she was `given`."""
    known = {int(digits) for digits in re.findall(r"\d{1,18}", given)}

    def unless_known(figure: re.Match[str]) -> str:
        is_a_list_mark = not sentence[: figure.start()].strip() and len(figure[0]) == 1
        return (
            figure[0]
            if is_a_list_mark or all(int(d) in (*known, 0) for d in re.findall(r"\d{1,18}", figure[0]))
            else BLANK
        )

    return _FIGURE.sub(unless_known, sentence)
