"""Reads commands that give an event another time."""

from dataclasses import replace
from datetime import datetime, timedelta

from novaberg_app import packs
from novaberg_app.language.requests.events import combined
from novaberg_app.language.requests.request import MessageContext, Request, Scope
from novaberg_app.language.requests.titles import target_name
from novaberg_app.language.requests.verbs import OPENER
from novaberg_app.nlp.patterns import (
    PRONOUN,
    SOFTENER,
    drop,
    has,
    is_only,
    rx,
    starts,
    without_times,
)
from novaberg_app.times import find_lengths

_WORDS = packs.Words("moves")
EARLIER = packs.words("moves.earlier")
# "The class starting at six" names one date.
_AN_HOUR = rf" \d\d?(?::\d\d| ?(?:[ap]m|{_WORDS.oclock}|h)\b)"
_AND_LATER = (
    rf"(?:{_WORDS.before_later_ones} )?(?:{_WORDS.all} )?(?:{_WORDS.the} )?{_WORDS.later_ones}|"
    rf"{packs.words('moves.from_then_on', an_hour=_AN_HOUR)}"
)


def move(body: str, context: MessageContext, verb: str = "", talk_before: str = "") -> Request:
    scope, body = scope_of(body), without_later_ones(body)
    for joint in reversed(list(rx(f"(?:^| ){_WORDS.before_the_new_time} ").finditer(body))):
        right = body[joint.end() :]
        new = context.times(f"move it to {right}") or context.times(f"at {right}")
        if new and not rx(rf"\b{_WORDS.minutes_to_the_hour}$").search(body[: joint.start()]):
            left = rx(rf"\b({_WORDS.before_the_old_time}) (?=\d\d?$)").sub("at ", body[: joint.start()])
            old = context.times(left)
            name = target_name(without_times(left, old))
            when = combined(new[0], new[1]) if len(new) > 1 else new[0]
            return Request(
                "move", "timeline", name, when=when, old_when=old[0] if old else None, scope=scope, context=talk_before
            )
    source = body if find_lengths(body) or context.times(body) or not talk_before else talk_before
    shift = next(
        (
            each
            for each in find_lengths(source)
            if not has(_WORDS.from_now, source[max(0, each.start - 3) : each.start])
        ),
        None,
    )
    rest = f"{source[: shift.start]} {source[shift.end :]}" if shift else source
    phrases = context.times(rest)
    directions = f"{EARLIER}|{_WORDS.shifting}"
    name = target_name(drop(directions, without_times(rest, phrases))) if source is body else target_name(body)
    request = Request("move", "timeline", name, scope=scope, context=talk_before)
    if shift:
        sign = -1 if has(EARLIER, f"{verb} {rest}") else 1
        return replace(
            request, shift_seconds=sign * shift.value.total_seconds(), old_when=phrases[0] if phrases else None
        )
    if len(phrases) == 1 and source is body and rx(r"^\W*s\b").match(body[phrases[0].end :]):
        return replace(request, old_when=phrases[0])
    return replace(request, when=phrases[-1] if phrases else None, old_when=phrases[0] if len(phrases) > 1 else None)


def scope_of(text: str) -> Scope | None:
    if has(_AND_LATER, text):
        return "later"
    return "series" if has(_WORDS.whole_series, text) else "one" if has(_WORDS.just_one, text) else None


def without_later_ones(text: str) -> str:
    """Turn "from March 12 on" and "on March 12 and all later ones" into the one date."""
    if not has(_AND_LATER, text):
        return text
    return drop(_AND_LATER, rx(_WORDS.from_a_day_on).sub(r"\1", text))


def correction(clause: str, context: MessageContext) -> Request | None:
    """ "Make that 1pm" or "doch lieber Freitag", which mean something only right after an event was spoken of."""
    clause = rx(f",? {_WORDS.rather_than} .*(?!{_WORDS.after_but_rather})$").sub(
        "", rx(_WORDS.up_to_but_rather).sub("sondern", clause)
    )
    hinted = rx(rf"\b({_WORDS.before_a_bare_hour}) (?=\w+(?:[:.]\d\d)?\W*$)").sub(r"\1 at ", clause)
    phrases = context.times(hinted)
    lengths = [] if phrases else find_lengths(clause)
    rest = f"{clause[: lengths[0].start]} {clause[lengths[0].end :]}" if lengths else without_times(hinted, phrases)
    filler = f"{_WORDS.correcting}|{SOFTENER}|{OPENER}|{PRONOUN}|{_WORDS.beside_a_correction}"
    if lengths and has(_WORDS.direction, rest) and is_only(f"{filler}|{_WORDS.later_or_earlier}", rest):
        return replace(move(clause, context), title="", sure=False)
    name = drop(filler, rest)
    if len(phrases) == 1 and 0 < len(name.split()) <= 2 and has(_WORDS.instead, rest):
        return Request("move", "timeline", name, when=phrases[0], sure=False, confirm=True)
    if len(phrases or lengths) != 1 or not is_only(filler, rest):
        return None
    if lengths:
        return (
            Request("move", "timeline", length_seconds=lengths[0].value.total_seconds(), sure=False)
            if has(_WORDS.correcting, rest)
            else None
        )
    if has(_WORDS.correcting, rest) or (isinstance(phrases[0].value, datetime) and not clause.endswith("?")):
        return Request("move", "timeline", when=phrases[0], sure=False)
    return Request("read", "timeline", when=phrases[0], sure=False) if starts(_WORDS.conjunction, clause) else None


def snooze(body: str, context: MessageContext) -> Request:
    phrases, lengths = context.times(body), find_lengths(body)
    length = lengths[0].value if lengths else timedelta(minutes=10)
    when = phrases[0] if phrases else context.times(f"in {min(round(length.total_seconds() / 60), 9999)} minutes")[0]
    return Request("snooze", "timeline", when=when, sure=False)
