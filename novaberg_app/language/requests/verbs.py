"""Finds the clauses that are worded as a command. Such a clause seconds the tagger, and is never a request alone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from novaberg_app import packs
from novaberg_app.domain.sentences import sentence_spans
from novaberg_app.language.requests.own_words import REPORTING, without_quotations
from novaberg_app.nlp.patterns import drop, drop_leading, drop_trailing, has, is_only, rx, starts, tidy

_WORDS = packs.Words("verbs")
OPENER = packs.words("verbs.opener")
_MOST_CLAUSES = 10
_CLAUSE_START = rf"[,;:]\s+|\s[–—-]\s|\s(?={_WORDS.between_clauses}\s)|\s(?={_WORDS.clause_start}\b)"
_BLANKS = {
    "tag": f"(?: {_WORDS.small_word})*",
    # For a verb whose particle comes later, as in "trag ... ein" or "take ... off".
    "body": r"\b(.*?)(?<![\w-])",
    "tail": rf"(?: {_WORDS.please})?\s*(?:[,:;–—]|- |$)",
}
_NEW_EVENT = ("remind", "timer", "alarm", "event", "mention", "pre_alarm")
_NEW_ITEMS = ("list_add", "list_hint", "todo", "note")
# For each entry of the packs' [commands], the tagger's labels that it can stand for. None is for reading:
# talk is full of "show", "check" and "tell me".
_LABELS = {
    "undo": ("undo", "cancel", "list_remove"),
    "snooze": ("snooze",),
    "remind": (*_NEW_EVENT, "snooze"),
    "remember": ("remember", "note", "directive", *_NEW_EVENT),
    "forget": ("forget", "withdraw"),
    "rename": ("rename",),
    "untick": ("list_untick",),
    "tick": ("list_tick",),
    "note": (*_NEW_ITEMS, *_NEW_EVENT),
    "move": ("move", "detail"),
    "change": ("move", "detail", "rename", "rewrite"),
    "remove": ("cancel", "list_remove", "list_clear", "withdraw", "forget"),
    "add": (*_NEW_ITEMS, *_NEW_EVENT, "remember"),
    "direct": ("directive",),
    "withdraw": ("withdraw",),
}
# What follows these may say "not" and still be meant.
_MAY_DENY = ("remember", "forget", "note", "direct", "withdraw")


@dataclass(frozen=True)
class Command:
    """`start` and `end` count characters, from the clause's start to its sentence's end."""

    labels: tuple[str, ...]
    rest: str
    """The clause without its verb and its courtesies."""
    start: int
    end: int


def commands_in(text: str) -> Iterator[Command]:
    masked = without_quotations(text)
    for first, end in sentence_spans(masked):
        sentence = masked[first:end]
        for start in [0, *(found.end() for found in rx(_CLAUSE_START).finditer(sentence))][:_MOST_CLAUSES]:
            clause = sentence[start:]
            if not start or _may_follow(sentence[:start], clause):
                yield from (Command(*found, first + start, end) for found in _verbs_of(clause))


def _verbs_of(clause: str) -> Iterator[tuple[tuple[str, ...], str]]:
    """Yield the labels of each verb that fits, and the words beside it."""
    text, polite = _without_courtesy(re.sub(r"(?<=\w)\W+$", "", clause))
    for action, labels in _LABELS.items():
        rest = _after_an_opening_verb(action, text)
        rest = _before_a_closing_verb(action, text, polite) if rest is None else rest
        if rest is None:
            continue
        main_clause = rx(rf"[,:]|\b{_WORDS.ends_the_main_clause}\b").split(rest)[0]
        if action in _MAY_DENY or not has(_WORDS.negation, main_clause):
            yield labels, drop(_WORDS.small_word, rest)


def _after_an_opening_verb(action: str, text: str) -> str | None:
    # Those with a particle say more than their verb alone.
    entries = sorted(packs.alternatives(f"commands.{action}", **_BLANKS), key=lambda each: _BLANKS["body"] not in each)
    found = rx(rf"(?:{'|'.join(entries)})(?:(?<!\w)|(?![\w-]))").match(text)
    return None if found is None else found[found.lastindex] if found.lastindex else text[found.end() :]


def _without_courtesy(clause: str) -> tuple[str, bool]:
    """Return the clause without "hey, could you please", and whether it was put as a request."""
    opened = drop_leading(OPENER, tidy(clause))
    bare = drop_leading(f"{_WORDS.polite}|{OPENER}", opened)
    return drop_trailing(_WORDS.closing_courtesy, bare), bare != opened or has(_WORDS.please, opened)


def _before_a_closing_verb(action: str, text: str, polite: bool) -> str | None:
    """German puts the verb last in "kannst du den Zahnarzt eintragen" and "Zahnarzt bitte eintragen"."""
    verbs = "|".join(packs.alternatives(f"closing_verbs.{action}"))
    polite, text = polite or has(_WORDS.can_you, text), drop(_WORDS.can_you, text)
    ending = rf"(?<![\w-])(?:{verbs})(?: {_WORDS.after_a_last_verb})?(?:$|[,:]| {_WORDS.that} )"
    found = rx(rf"((?:[^:]|:(?=\d))*?){ending}").match(text) if verbs else None
    if found is None or has(_WORDS.a_statement, found[1]):
        return None
    is_for_oneself = action in ("remind", "remember") and has(_WORDS.for_oneself, found[1])
    is_asked = polite or is_for_oneself or action not in ("remind", "remember", "forget")
    return drop(_WORDS.for_oneself, found[1]) if is_asked else None


def _may_follow(before: str, clause: str) -> bool:
    """In "I'll call them and cancel the meeting", the second half is no command."""
    text, polite = _without_courtesy(clause)
    if rx(rf"(?<!\w){REPORTING}\s*$").search(before) and not (
        polite and before.rstrip().endswith(",") and not has(_WORDS.quoting, before[-12:])
    ):
        return False
    if is_only(OPENER, before):
        return True
    if rx(rf"\b{_WORDS.subject} $").search(before):
        return False
    if not re.search(r"[,;:–—-]\s*$", before) and not starts(_WORDS.conjunction, clause):
        return (polite or starts(_WORDS.unasked_remind_me, text)) and not has(
            _WORDS.before_a_verb, " ".join(before.split()[-1:])
        )
    if polite or starts(_WORDS.remind_me, text):
        return not (has(_WORDS.speaker, before) and starts(_WORDS.and_i_remember, clause) and not polite)
    return not starts(_WORDS.continuing, clause) and (
        not has(_WORDS.own_plans, before) or has(_WORDS.points_back, text)
    )
