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

EARLIER = packs.words("moves.earlier")
_WHOLE_SERIES = packs.words("moves.whole_series")
# "The class starting at six" names one date.
_AN_HOUR = r" \d\d?(?::\d\d| ?(?:[ap]m|uhr|h)\b)"
_AND_LATER = (
    rf"(?:and |und )?(?:all |every |alle )?(?:the |die )?(?:{packs.words('moves.later_ones')})|"
    rf"{packs.words('moves.from_then_on', an_hour=_AN_HOUR)}"
)
_JUST_ONE = packs.words("moves.just_one")
_CORRECTING = packs.words("moves.correcting")


def move(body: str, context: MessageContext, verb: str = "", talk_before: str = "") -> Request:
    scope, body = scope_of(body), without_later_ones(body)
    for joint in reversed(list(rx(r"(?:^| )(?:to|until|till|for|auf|nach|in die) ").finditer(body))):
        right = body[joint.end() :]
        new = context.times(f"move it to {right}") or context.times(f"at {right}")
        if new and not rx(r"\b(?:quarter|ten|five|twenty|viertel|zehn|fünf|zwanzig)$").search(body[: joint.start()]):
            left = rx(r"\b(from|von) (?=\d\d?$)").sub("at ", body[: joint.start()])
            old = context.times(left)
            name = target_name(without_times(left, old))
            when = combined(new[0], new[1]) if len(new) > 1 else new[0]
            return Request(
                "move", "timeline", name, when=when, old_when=old[0] if old else None, scope=scope, context=talk_before
            )
    source = body if find_lengths(body) or context.times(body) or not talk_before else talk_before
    shift = next(
        (each for each in find_lengths(source) if not has("in", source[max(0, each.start - 3) : each.start])), None
    )
    rest = f"{source[: shift.start]} {source[shift.end :]}" if shift else source
    phrases = context.times(rest)
    directions = rf"{EARLIER}|by|um|back|later|out|später|nach hinten|weiter"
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
    return "series" if has(_WHOLE_SERIES, text) else "one" if has(_JUST_ONE, text) else None


def without_later_ones(text: str) -> str:
    """Turn "from March 12 on" and "on March 12 and all later ones" into the one date."""
    if not has(_AND_LATER, text):
        return text
    return drop(_AND_LATER, rx(r"\bfrom (.*) on\b(?=\W*(?:$|to ))").sub(r"\1", text))


def correction(clause: str, context: MessageContext) -> Request | None:
    """ "Make that 1pm" or "doch lieber Freitag", which mean something only right after an event was spoken of."""
    clause = rx(r",? (?:not|nicht|instead of|statt) .*(?<!sondern)$").sub(
        "", rx(r".*\bsondern\b").sub("sondern", clause)
    )
    hinted = rx(r"\b(make (?:it|that)|meant|say) (?=\w+(?:[:.]\d\d)?\W*$)").sub(r"\1 at ", clause)
    phrases = context.times(hinted)
    lengths = [] if phrases else find_lengths(clause)
    rest = f"{clause[: lengths[0].start]} {clause[lengths[0].end :]}" if lengths else without_times(hinted, phrases)
    filler = (
        rf"{_CORRECTING}|{SOFTENER}|{OPENER}|{PRONOUN}|can we|could we|"
        rf"can you|let's|i|ich|wir|at|on|um|am|auf|to|for|erst|is|that's|say"
    )
    if (
        lengths
        and has(packs.words("moves.direction"), rest)
        and is_only(rf"{filler}|later|earlier|später|früher", rest)
    ):
        return replace(move(clause, context), title="", sure=False)
    name = drop(filler, rest)
    if len(phrases) == 1 and 0 < len(name.split()) <= 2 and has(packs.words("moves.instead"), rest):
        return Request("move", "timeline", name, when=phrases[0], sure=False, confirm=True)
    if len(phrases or lengths) != 1 or not is_only(filler, rest):
        return None
    if lengths:
        return (
            Request("move", "timeline", length_seconds=lengths[0].value.total_seconds(), sure=False)
            if has(_CORRECTING, rest)
            else None
        )
    if has(_CORRECTING, rest) or (isinstance(phrases[0].value, datetime) and not clause.endswith("?")):
        return Request("move", "timeline", when=phrases[0], sure=False)
    return (
        Request("read", "timeline", when=phrases[0], sure=False) if starts(packs.words("moves.and"), clause) else None
    )


def snooze(body: str, context: MessageContext) -> Request:
    phrases, lengths = context.times(body), find_lengths(body)
    length = lengths[0].value if lengths else timedelta(minutes=10)
    when = phrases[0] if phrases else context.times(f"in {min(round(length.total_seconds() / 60), 9999)} minutes")[0]
    return Request("snooze", "timeline", when=when, sure=False)
