"""Which dates of a series a request means: one, all, or one and all later ones."""

from novaberg_app import packs
from novaberg_app.language.requests.request import Scope
from novaberg_app.nlp.patterns import drop, has, rx

_WORDS = packs.Words("moves")
# "The class starting at six" names one date.
_AN_HOUR = rf" \d\d?(?::\d\d| ?(?:[ap]m|{_WORDS.oclock}|h)\b)"
_AND_LATER = (
    rf"(?:{_WORDS.before_later_ones} )?(?:{_WORDS.all} )?(?:{_WORDS.the} )?{_WORDS.later_ones}|"
    rf"{packs.words('moves.from_then_on', an_hour=_AN_HOUR)}"
)


def scope_of(text: str) -> Scope | None:
    if has(_AND_LATER, text):
        return "later"
    return "series" if has(_WORDS.whole_series, text) else "one" if has(_WORDS.just_one, text) else None


def without_later_ones(text: str) -> str:
    """Turn "from March 12 on" and "on March 12 and all later ones" into the one date."""
    if not has(_AND_LATER, text):
        return text
    return drop(_AND_LATER, rx(_WORDS.from_a_day_on).sub(r"\1", text))
