"""Reads requests that have no commanding verb: questions, labels such as "Termin: ...", and corrections."""

from dataclasses import replace

from novaberg_app import packs
from novaberg_app.language.requests import events, moves, notes, orders
from novaberg_app.language.requests.request import MessageContext, Request, StoreName
from novaberg_app.language.requests.titles import target_name
from novaberg_app.language.requests.verbs import Command, without_courtesy
from novaberg_app.nlp.patterns import (
    CALENDAR,
    DIRECTIVE_NOUN,
    EVENT_NOUN,
    REMINDER_NOUN,
    captured,
    drop,
    drop_leading,
    has,
    rx,
    split_items,
    starts,
    tidy,
    without_times,
)

_WORDS = packs.Words("implied")
EVENT_WORDS = f"{CALENDAR}|{EVENT_NOUN}|{REMINDER_NOUN}|{_WORDS.meeting}"


def store_named(body: str) -> StoreName | None:
    if has(DIRECTIVE_NOUN, body):
        return "directives"
    return "notes" if notes.names_a_note(body) else "timeline" if has(EVENT_WORDS, body) else None


def read_question(text: str) -> Request | None:
    return orders.directives_question(text) or notes.question(text)


def without_verb(clause: str, context: MessageContext) -> list[Request] | list[Request | None]:
    text, polite = without_courtesy(clause)
    asks = clause.rstrip().endswith("?")
    if found := read_question(text) or notes.header(text):
        return [found]
    label = rx(
        rf"(?P<new>{_WORDS.new} )?(?P<noun>{EVENT_NOUN}|{REMINDER_NOUN}|{_WORDS.calendar_label})(?P<rest>\b.+)"
    ).fullmatch(text)
    if (
        label
        and not asks
        and (
            label["new"]
            or starts(r"[^:]*:(?!\d) *\w+", label["rest"])
            or ((polite or not has(_WORDS.a_verb, text)) and context.times(text))
        )
    ):
        body = label["rest"] if has(_WORDS.calendar, label["noun"]) else text
        return events.creation(Command("schedule", "", body, polite), context)
    if asks and not polite:
        return [moves.correction(clause, context)]
    going = drop(_WORDS.needs_to, text)
    if has(_WORDS.in_into, going) and (polite or going != text) and not has(_WORDS.makes_a_statement, going):
        return events.events(going, context)
    if more := rx(
        rf"(?:{_WORDS.conjunction} {_WORDS.also}|{_WORDS.also_needed}) (.+)|(?:{_WORDS.conjunction}|"
        rf"{_WORDS.we_need}) (.+) {_WORDS.as_well}"
    ).fullmatch(tidy(clause)):
        return (
            [] if has(_WORDS.no_thing, captured(more)) or context.times(more[0]) else [notes.more_items(captured(more))]
        )
    return [
        notes.without_verb(text) or notes.finished(text) or moves.correction(clause, context) or _news(text, context)
    ]


def _news(text: str, context: MessageContext) -> Request | None:
    """ "The dentist was moved to Friday" is no command, but worth a question if that event is in the calendar."""
    if spare := rx(_WORDS.not_needed).fullmatch(text):
        name = captured(spare)
        store = store_named(name)
        if store:
            return Request("delete", store, target_name(name), sure=False, confirm=True)
        return Request("delete", "notes", items=split_items(name), sure=False)
    if now := rx(f"(.+) {_WORDS.is_now} (.+)").fullmatch(text):
        text = f"{now[1]} moved to {drop_leading(_WORDS.on_a_day, now[2])}"
    if cancelled := rx(_WORDS.cancelled_apart).fullmatch(text):
        text = f"{cancelled[1]} {cancelled[2]} fällt aus".strip()
    if off := rx(f"(.+?) (?:{_WORDS.has_been} {_WORDS.cancelled}|{_WORDS.falls_through})").fullmatch(text):
        phrases = context.times(text)
        name = target_name(without_times(off[1], context.times(off[1])))
        return (
            Request("delete", "timeline", name, old_when=phrases[0] if phrases else None, sure=False, confirm=True)
            if name
            else None
        )
    moved = rx(f"(.+?) (?:{_WORDS.has_been} )?{_WORDS.moved}").fullmatch(text)
    request = moves.move(f"{moved[1]} {moved[2] or moved[3]}", context) if moved else None
    return replace(request, sure=False, confirm=True) if request and request.when and request.title else None
