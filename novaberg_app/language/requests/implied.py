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
    drop,
    drop_leading,
    has,
    rx,
    split_items,
    starts,
    tidy,
    without_times,
)

EVENT_WORDS = rf"{CALENDAR}|{EVENT_NOUN}|{REMINDER_NOUN}|meetings?|\w+termine?"
_A_VERB = packs.words("implied.a_verb")
_AND = packs.words("implied.and")
_NO_THING = packs.words("implied.no_thing")
_ALSO_NEEDED = packs.words("implied.also_needed")
_NOT_NEEDED = packs.words("implied.not_needed")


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
        rf"(?P<new>(?:new|neuer?) )?(?P<noun>{EVENT_NOUN}|{REMINDER_NOUN}|calendar|kalender)(?P<rest>\b.+)"
    ).fullmatch(text)
    if (
        label
        and not asks
        and (
            label["new"]
            or starts(r"[^:]*:(?!\d) *\w+", label["rest"])
            or ((polite or not has(_A_VERB, text)) and context.times(text))
        )
    ):
        body = label["rest"] if has(packs.words("implied.calendar"), label["noun"]) else text
        return events.creation(Command("schedule", "", body, polite), context)
    if asks and not polite:
        return [moves.correction(clause, context)]
    going = drop(packs.words("implied.needs_to"), text)
    if (
        has(packs.words("implied.in_into"), going)
        and (polite or going != text)
        and not has(packs.words("implied.makes_a_statement"), going)
    ):
        return events.events(going, context)
    if more := rx(
        rf"(?:(?:{_AND}) (?:noch|auch|also)|{_ALSO_NEEDED}) (.+)|(?:{_AND}|we need|i need) (.+) (?:too|as well|auch)"
    ).fullmatch(tidy(clause)):
        return (
            []
            if has(_NO_THING, more[1] or more[2]) or context.times(more[0])
            else [notes.more_items(more[1] or more[2])]
        )
    return [
        notes.without_verb(text) or notes.finished(text) or moves.correction(clause, context) or _news(text, context)
    ]


def _news(text: str, context: MessageContext) -> Request | None:
    """ "The dentist was moved to Friday" is no command, but worth a question if that event is in the calendar."""
    if spare := rx(_NOT_NEEDED).fullmatch(text):
        name = spare[1] or spare[2] or spare[3] or spare[4]
        store = store_named(name)
        if store:
            return Request("delete", store, target_name(name), sure=False, confirm=True)
        return Request("delete", "notes", items=split_items(name), sure=False)
    if now := rx(r"(.+) (?:is now|ist (?:jetzt|nun|doch)(?: erst| schon)?) (.+)").fullmatch(text):
        text = f"{now[1]} moved to {drop_leading('on|am', now[2])}"
    if cancelled := rx(r"(.*)\bfällt (.+) aus").fullmatch(text):
        text = f"{cancelled[1]} {cancelled[2]} fällt aus".strip()
    been = r"(?:is|was|has been|got|has|ist|wurde)"
    if off := rx(rf"(.+?) (?:{been} (?:cancell?ed|called off|off|abgesagt)|fällt(?: \w+){{0,3}} aus)").fullmatch(text):
        phrases = context.times(text)
        name = target_name(without_times(off[1], context.times(off[1])))
        return (
            Request("delete", "timeline", name, old_when=phrases[0] if phrases else None, sure=False, confirm=True)
            if name
            else None
        )
    moved = rx(
        rf"(.+?) (?:{been} )?(?:(?:moved|postponed|rescheduled|pushed)( to .+)|(auf .+) (?:verschoben|verlegt))"
    ).fullmatch(text)
    request = moves.move(f"{moved[1]} {moved[2] or moved[3]}", context) if moved else None
    return replace(request, sure=False, confirm=True) if request and request.when and request.title else None
