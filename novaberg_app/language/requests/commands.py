"""Decides what one clause asks for, from its verb and the nouns that it names."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime

from novaberg_app import packs
from novaberg_app.language.requests import events, moves, notes, orders
from novaberg_app.language.requests.implied import EVENT_WORDS, read_question, store_named, without_verb
from novaberg_app.language.requests.request import MessageContext, Request
from novaberg_app.language.requests.titles import IN_CALENDAR, target_name
from novaberg_app.language.requests.verbs import Action, Command, read_command
from novaberg_app.nlp.patterns import (
    CALENDAR,
    DIRECTIVE_NOUN,
    EVENT_NOUN,
    PRONOUN,
    REMINDER_NOUN,
    SOFTENER,
    as_title,
    drop,
    drop_leading,
    drop_trailing,
    has,
    is_only,
    rx,
    split_items,
    starts,
    tidy,
    without_times,
)

_WORDS = packs.Words("commands")
_FROM_YOUR_MEMORY = f"{_WORDS.out_of} {_WORDS.your} {_WORDS.memory}"
_FROM_MEMORY = f"{_FROM_YOUR_MEMORY}|{_WORDS.from_memory}"
_THE_WHOLE_DAY = f"{_WORDS.the_whole_day}|{SOFTENER}"


def requests_in(clause: str, context: MessageContext, talk_before: str = "") -> list[Request]:
    """`talk_before` is the talk that led up to the clause."""
    command = read_command(clause)
    if command is None or command.action not in ("remind", "remember", "forget", "note"):
        order = orders.directive(clause)
        if order and not (command and (notes.place_in(command.body) or has(EVENT_WORDS, command.body))):
            return [order]
    found = (
        _READERS[command.action](_Clause(command, context, talk_before, clause.rstrip().endswith("?")))
        if command
        else []
    )
    return [replace(each, context=talk_before) for each in found or without_verb(clause, context) if each]


@dataclass(frozen=True)
class _Clause:
    command: Command
    context: MessageContext
    talk_before: str
    asks: bool

    @property
    def body(self) -> str:
        return self.command.body


Found = list[Request] | list[Request | None]


def _remind(clause: _Clause) -> Found:
    if starts(_WORDS.remember, clause.command.verb) and not clause.context.times(clause.body):
        return (
            [orders.directive(drop_leading(_WORDS.before_a_verb, clause.body))]
            if has(_WORDS.always_or_never, clause.body)
            else []
        )
    if starts(_WORDS.reminiscent_of, clause.body) and not clause.context.times(clause.body):
        return []
    return events.reminder(clause.body, clause.context)


def _add(clause: _Clause) -> Found:
    command, body = clause.command, clause.body
    if ruled := rx(f"(?:{_WORDS.before_a_rule} )*(?:{DIRECTIVE_NOUN})(?: {_WORDS.after_a_rule}|:|,) *(.+)").fullmatch(
        body
    ):
        return [Request("create", "directives", text=as_title(ruled[1]))]
    points_back = is_only(f"{PRONOUN}|{SOFTENER}", drop_trailing(_WORDS.entering_particle, body))
    # "I found a recipe today, save it" names a day too, so verbs other than "add" need an hour.
    if (
        command.action == "add"
        and points_back
        and (
            clause.context.times(clause.talk_before)
            if rx(_WORDS.plain_add).fullmatch(command.verb)
            else _dated(clause.talk_before, clause.context)
        )
    ):
        return events.events("", clause.context)
    if not has(IN_CALENDAR, body) and (note := notes.addition(command)):
        wanted = note.items or not note.is_list or note.makes_list
        return [note if wanted else replace(note, items=notes.needed_in(clause.talk_before))]
    if starts(_WORDS.make, command.verb) and (corrected := moves.correction(f"make {body}", clause.context)):
        return [corrected]
    if found := events.creation(command, clause.context):
        return found
    if starts(_WORDS.save, command.verb) and starts(_WORDS.that_my, tidy(body)):
        return _remember(clause)
    adds = command.action == "add" and (
        starts(_WORDS.adding, command.verb) or not rx(_WORDS.plain_put).fullmatch(command.verb)
    )
    return [notes.more_items(body)] if adds and not starts(_WORDS.booking, command.verb) else []


def _dated(body: str, context: MessageContext) -> bool:
    phrases = context.times(body)
    return (
        len(phrases) == 1
        and isinstance(phrases[0].value, datetime)
        and "day" not in phrases[0].open
        and not phrases[0].rrule
    )


def _note(clause: _Clause) -> Found:
    command, body = clause.command, clause.body
    if has(IN_CALENDAR, body) or events.names_an_event(without_times(body, clause.context.times(body))):
        return events.events(body, clause.context)
    if rx(_WORDS.plain_note).fullmatch(command.verb) and not (command.polite or starts(r": *\w+", body)):
        return []
    if notes.place_in(body) and not starts(f"[:,]? *{_WORDS.that}", body):
        return [notes.addition(command)]
    if not has(_WORDS.a_note, command.verb) and not body.startswith(":") and _dated(body, clause.context):
        return events.events(body, clause.context)
    note = notes.plain_note(body)
    return [note if note.text or note.items or not clause.talk_before else notes.plain_note(clause.talk_before)]


def _remember(clause: _Clause) -> Found:
    request = orders.remembering(clause.command, clause.asks, clause.talk_before)
    if request is None:
        return []
    if listed := notes.header(request.text):
        return [listed]
    if _dated(request.text, clause.context) and len(request.text) < 120:
        return events.events(request.text, clause.context)
    return [orders.directive(request.text) or request]


def _forget(clause: _Clause) -> Found:
    if has(rf"{DIRECTIVE_NOUN}|{REMINDER_NOUN}|{EVENT_NOUN}", clause.body) and not has(
        _WORDS.starts_a_clause, clause.body
    ):
        return [replace(request, confirm=request.store != "directives") for request in _remove(clause) if request]
    return [orders.forgetting(clause.body)]


def _remove(clause: _Clause) -> Found:
    command, body = clause.command, moves.without_later_ones(clause.body)
    if has(_FROM_MEMORY, body):
        return [orders.forgetting(drop(_FROM_YOUR_MEMORY, body))]
    if notes.place_in(body) and not has(IN_CALENDAR, body):
        return [notes.on_items("delete", body)]
    store, phrases = store_named(body), clause.context.times(body)
    everything = has(_WORDS.everything, body)
    if store in ("notes", "directives"):
        verb = "clear" if command.action == "clear" and store == "notes" and not everything else "delete"
        return [Request("clear" if verb == "clear" else "delete", store, target_name(body), everything=everything)]
    rest = drop(_WORDS.only, without_times(body, phrases))
    if command.action == "clear" and not store and not is_only(_THE_WHOLE_DAY, rest):
        return []
    if command.action == "clear" or (is_only(f"{CALENDAR}|{_WORDS.before_the_calendar}", rest) and has(CALENDAR, rest)):
        return (
            [Request("delete", "timeline", old_when=phrases[0] if phrases else None, everything=True)]
            if store or phrases
            else []
        )
    calendar = store == "timeline" or command.action == "cancel" or bool(phrases)
    name = target_name(drop_trailing(_WORDS.off_from, rest))
    return [
        Request(
            "delete",
            "timeline" if calendar else None,
            name,
            items=split_items(name),
            kind="reminder" if has(REMINDER_NOUN, body) else None,
            old_when=phrases[0] if phrases else None,
            everything=everything,
            scope="later" if body != clause.body else moves.scope_of(f"{command.verb} {without_times(body, phrases)}"),
            sure=store is not None,
            confirm=bool(
                not store and phrases and command.action == "remove" and not has(_WORDS.deleting, command.verb)
            ),
        )
    ]


def _move(clause: _Clause) -> Found:
    request = moves.move(clause.body, clause.context, clause.command.verb, clause.talk_before)
    timed = request.when is not None or request.shift_seconds is not None
    plain = starts(_WORDS.rescheduling, clause.command.verb)
    if not timed and not plain and (has(_WORDS.destination, clause.body) or not request.title):
        return []
    return [replace(request, sure=has(EVENT_WORDS, clause.body) or (timed and (plain or not request.title)))]


def _change(clause: _Clause) -> Found:
    body, store = clause.body, store_named(clause.body)
    place = notes.place_in(rx(f"(?: {_WORDS.before_a_replacement} (?:(?!{_WORDS.list_stem}).)+)$").sub("", body))
    if place is None and store not in ("notes", "directives"):
        moved = moves.move(drop(_WORDS.the_time, body), clause.context, talk_before=clause.talk_before)
        if moved.when or moved.shift_seconds or (store and not has(_WORDS.to, body)):
            return [replace(moved, sure=store is not None)]
    swap = rx(f"(.+?)(?: {_WORDS.between_old_and_new}:? |: )(.+)").fullmatch(
        rx(rf" {_WORDS.on_a_list} {_WORDS.before_a_list} [\w -]*?{_WORDS.bare_list}\b").sub("", body)
    )
    if swap is None:
        return []
    old, new = target_name(swap[1]), drop_trailing(f"{SOFTENER}|{_WORDS.after_a_replacement}", swap[2])
    if store in ("notes", "directives") and place is None:
        return [Request("change", store, old, text=new)]
    return [
        Request(
            "change",
            "notes" if place else store,
            place.name if place else "",
            text=new,
            items=(old,),
            sure=place is not None,
        )
    ]


def _rename(clause: _Clause) -> Found:
    old, *new = rx(f"(?:^| ){_WORDS.before_a_new_name} (?!{_WORDS.rest_of_todo})").split(clause.body, maxsplit=1)
    store = store_named(old)
    return [Request("rename", store, target_name(old), text=as_title(new[0]) if new else "", sure=store is not None)]


def _show(clause: _Clause) -> Found:
    body = drop_trailing(
        f"{SOFTENER}|{_WORDS.after_what_to_show}",
        drop_leading(f"{_WORDS.before_what_to_show}|{SOFTENER}", tidy(clause.body)),
    )
    if asked := read_question(rx(_WORDS.verb_last_question).sub(r"\1 \3 \2", body)):
        return [asked]
    rest = without_times(body, clause.context.times(body))
    mine = has(_WORDS.possessive, rest)
    name = target_name(rest)
    if is_only(f"{DIRECTIVE_NOUN}|{_WORDS.beside_directives}", name) and has(DIRECTIVE_NOUN, name):
        return [Request("read", "directives")]
    if notes.names_a_note(rest) and not starts(_WORDS.indefinite, rest):
        return [Request("read", "notes", name, sure=mine)]
    return []


_READERS: dict[Action, Callable[[_Clause], Found]] = {
    "remind": _remind,
    "schedule": _add,
    "add": _add,
    "make": _add,
    "note": _note,
    "remember": _remember,
    "forget": _forget,
    "remove": _remove,
    "cancel": _remove,
    "clear": _remove,
    "move": _move,
    "change": _change,
    "rename": _rename,
    "show": _show,
    "tick": lambda clause: [notes.on_items("tick", clause.body)],
    "untick": lambda clause: [notes.on_items("untick", clause.body)],
    "snooze": lambda clause: [moves.snooze(clause.body, clause.context)],
    "undo": lambda _: [Request("undo", sure=False)],
}
