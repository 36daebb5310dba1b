"""The standing orders that code can check by itself."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from novaberg_app import packs
from novaberg_app.domain.sentences import sentences
from novaberg_app.nlp.length_limits import limit_in
from novaberg_app.nlp.readers import detect_language

_WORDS = packs.Words("directives")
_NEGATED = re.compile(rf"\b{_WORDS.negated}\b")
_EMOJI = re.compile("[ \t]?[\U0001f000-\U0001faff\u2600-\u27bf\u2b50\u2b55\u231a-\u23ff][\ufe0f\u200d\u20e3]*")
_SMILEY = re.compile(r"[ \t]?(?<!\S)[:;]-?[)(DP](?!\w)")
_MARKUP = re.compile(r"^[ \t]*(?:[-*•]|\d+[.)]|#+)[ \t]+|\*\*", re.MULTILINE)
_QUOTED = re.compile(r"""["“„»«]([^"“”„»«]{1,40})["”“«»]|(?<!\w)['‘‚]([^'‘’]{1,40})['’‘](?!\w)""")
_NAMED_WORD = re.compile(rf"\b{_WORDS.naming_a_word}\s+(\w+)(?:\s+{_WORDS.after_the_word})*\W*$")
_LANGUAGES = {"de": rf"\b{_WORDS.german}\b", "en": rf"\b{_WORDS.english}\b"}


@dataclass(frozen=True)
class Rule:
    """`mend` keeps the rule without a model. A rule on the `whole` reply cannot be judged sentence by sentence."""

    directive: str
    is_broken: Callable[[str], object] = lambda text: False
    mend: Callable[[str], str] = lambda text: text
    whole: bool = False


def rules_of(directives: Sequence[str]) -> list[Rule]:
    return [rule for directive in directives for rule in _rules(directive)]


def unenforceable(directives: Sequence[str]) -> list[str]:
    return [directive for directive in directives if not _rules(directive)]


def _rules(directive: str) -> list[Rule]:
    order = directive.casefold().replace("’", "'")
    bans = _bans(directive, order) if _NEGATED.search(order) else []
    return [*bans, *_limits(directive), *_language(directive, order)]


def _bans(directive: str, order: str) -> list[Rule]:
    rules = []
    if re.search(_WORDS.emoji, order):
        rules.append(Rule(directive, mend=lambda text: _SMILEY.sub("", _EMOJI.sub("", text))))
    if re.search(_WORDS.exclamation_mark, order):
        rules.append(Rule(directive, mend=lambda text: re.sub(r"(\?)!+|!+", lambda mark: mark[1] or ".", text)))
    if re.search(_WORDS.markup, order):
        rules.append(Rule(directive, mend=lambda text: _MARKUP.sub("", text)))
    if re.search(rf"\b{_WORDS.questions}\b", order) and not re.search(rf"\b{_WORDS.about}\b", order):
        rules.append(Rule(directive, is_broken=lambda text: "?" in text))
    named = _NAMED_WORD.search(order)
    banned = [double or single for double, single in _QUOTED.findall(order)] or ([named[1]] if named else [])
    # "Say 'hi', never 'hello'" bans only one of its two words, and code cannot tell which.
    if len(banned) == 1 or (banned and not re.search(rf"\b{_WORDS.instead}\b|[,;] {_WORDS.second_order}", order)):
        pattern = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, banned))})(?!\w)", re.IGNORECASE)
        rules.append(Rule(directive, is_broken=pattern.search))
    return rules


def _limits(directive: str) -> list[Rule]:
    limit = limit_in(directive)
    if limit is None:
        return []
    most = limit.most
    if limit.unit == "words":
        return [Rule(directive, is_broken=lambda text: len(text.split()) > most, whole=True)]

    def shortened(text: str) -> str:
        parts = sentences(text)
        return " ".join(parts[: max(most, 1)]) if len(parts) > most else text

    return [Rule(directive, mend=shortened, whole=True)]


def _language(directive: str, order: str) -> list[Rule]:
    named = [code for code, pattern in _LANGUAGES.items() if re.search(pattern, order)]
    about_answers = re.search(_WORDS.answering, order)
    if len(named) != 1 or not about_answers or _NEGATED.search(order):
        return []
    return [Rule(directive, is_broken=lambda text: detect_language(text) not in (None, named[0]), whole=True)]
