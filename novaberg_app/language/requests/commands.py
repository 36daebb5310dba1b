"""Decides what one clause asks for, from its verb and the nouns that it names."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime

from novaberg_app.language.requests import events, notes, orders
from novaberg_app.language.requests.request import Request, Setting, StoreName
from novaberg_app.language.requests.titles import IN_CALENDAR, target_name
from novaberg_app.language.requests.verbs import Action, Command, read_command, without_courtesy
from novaberg_app.language.requests.words import (
    CALENDAR,
    DIRECTIVE_NOUN,
    EVENT_NOUN,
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

_EVENT_WORDS = rf"{CALENDAR}|{EVENT_NOUN}|{REMINDER_NOUN}|meetings?|\w+termine?"
_A_VERB = r"is|was|are|were|went|at|for|ist|war|sind|waren|hat|lief|geht|fällt|wurde|an|i|ich"
_NOT_NEEDED = (
    r"(?:i|we) (?:don't|no longer) need (.+?)(?: any ?more)?|ich brauche? (.+) nicht mehr|(.+) brauche? ich nicht mehr"
)
_FROM_MEMORY = (
    r"(?:from|out of|aus) (?:your|deinem) (?:memory|gedächtnis)|"
    r"(?:what|everything|all) (?:you know|i (?:said|told you))|was du .*weißt"
)


def requests_in(clause: str, setting: Setting, context: str = "") -> list[Request]:
    """`context` is the talk that led up to the clause."""
    command = read_command(clause)
    if command is None or command.action not in ("remind", "wake", "remember", "forget", "note"):
        order = orders.directive(clause)
        if order and not (command and (notes.place_in(command.body) or has(_EVENT_WORDS, command.body))):
            return [order]
    found = (
        _READERS[command.action](_Clause(command, setting, context, clause.rstrip().endswith("?"))) if command else []
    )
    return [replace(each, context=context) for each in found or _without_verb(clause, setting) if each]


class _Clause:
    def __init__(self, command: Command, setting: Setting, context: str, asks: bool) -> None:
        self.command, self.body, self.setting, self.context, self.asks = command, command.body, setting, context, asks


Found = list[Request] | list[Request | None]


def _remind(clause: _Clause) -> Found:
    if starts("remember|don't forget", clause.command.verb) and not clause.setting.times(clause.body):
        return [orders.directive(drop_leading("to", clause.body))] if has("always|never", clause.body) else []
    if starts(r"of (?:this|that|an?|when|someone)", clause.body) and not clause.setting.times(clause.body):
        return []
    return events.reminder(clause.body, clause.setting)


def _wake(clause: _Clause) -> Found:
    if not clause.setting.times(clause.body) and not is_only(f"{SOFTENER}|auf", clause.body):
        return []
    return events.reminder(clause.body, clause.setting, "Alarm" if "wake" in clause.command.verb else "Wecker")


def _add(clause: _Clause) -> Found:
    command, body = clause.command, clause.body
    if ruled := rx(rf"(?:an? |eine |new |neue )*(?:{DIRECTIVE_NOUN})(?: that| to|:|,) *(.+)").fullmatch(body):
        return [Request("create", "directives", text=as_title(ruled[1]))]
    if not has(IN_CALENDAR, body) and (note := notes.addition(command)):
        wanted = note.items or not note.is_list or note.makes_list
        return [note if wanted else replace(note, items=notes.needed_in(clause.context))]
    if starts(r"make|mache?n?", command.verb) and (corrected := events.correction(f"make {body}", clause.setting)):
        return [corrected]
    if found := events.creation(command, clause.setting):
        return found
    if starts(r"save|speicher\w*", command.verb) and starts("that (?:i|my)|dass", tidy(body)):
        return _remember(clause)
    adds = command.action == "add" and (
        starts(r"add\w*|füge?|ergänze?n?|hinzufügen|include", command.verb) or command.verb != "put"
    )
    return (
        [notes.more_items(body)]
        if adds and not starts(r"book\w*|buche?n?|set|mark|enter|reserv\w+", command.verb)
        else []
    )


def _dated(body: str, setting: Setting) -> bool:
    phrases = setting.times(body)
    return (
        len(phrases) == 1
        and isinstance(phrases[0].value, datetime)
        and "day" not in phrases[0].open
        and not phrases[0].rrule
    )


def _note(clause: _Clause) -> Found:
    command, body = clause.command, clause.body
    if has(IN_CALENDAR, body) or events.names_an_event(without_times(body, clause.setting.times(body))):
        return events.events(body, clause.setting)
    if command.verb == "note" and not (command.polite or starts(r": *\w+", body)):
        return []
    if notes.place_in(body) and not starts(r"[:,]? *(?:that|dass)", body):
        return [notes.addition(command)]
    if not has("a note|note to self", command.verb) and not body.startswith(":") and _dated(body, clause.setting):
        return events.events(body, clause.setting)
    note = notes.plain_note(body)
    return [note if note.text or note.items or not clause.context else notes.plain_note(clause.context)]


def _remember(clause: _Clause) -> Found:
    request = orders.remembering(clause.command, clause.asks, clause.context)
    if request is None:
        return []
    if listed := notes.header(request.text):
        return [listed]
    if _dated(request.text, clause.setting) and len(request.text) < 120:
        return events.events(request.text, clause.setting)
    return [orders.directive(request.text) or request]


def _forget(clause: _Clause) -> Found:
    if has(rf"{DIRECTIVE_NOUN}|{REMINDER_NOUN}|{EVENT_NOUN}", clause.body) and not has(
        "that|dass|what|was", clause.body
    ):
        return [replace(request, confirm=request.store != "directives") for request in _remove(clause) if request]
    return [orders.forgetting(clause.body)]


def _store_named(body: str) -> StoreName | None:
    if has(DIRECTIVE_NOUN, body):
        return "directives"
    return "notes" if notes.names_a_note(body) else "timeline" if has(_EVENT_WORDS, body) else None


def _remove(clause: _Clause) -> Found:
    command, body = clause.command, clause.body
    if has(_FROM_MEMORY, body):
        return [orders.forgetting(drop(r"(?:from|out of|aus) (?:your|deinem) (?:memory|gedächtnis)", body))]
    if notes.place_in(body) and not has(IN_CALENDAR, body):
        return [notes.on_items("delete", body)]
    store, phrases = _store_named(body), clause.setting.times(body)
    everything = has(r"all|everything|alle|alles|sämtliche", body)
    if store in ("notes", "directives"):
        verb = "clear" if command.action == "clear" and store == "notes" and not everything else "delete"
        return [Request("clear" if verb == "clear" else "delete", store, target_name(body), everything=everything)]
    rest = drop(r"just|only|nur|once|this time|diesmal|for good|for|für", without_times(body, phrases))
    if command.action == "clear" or (is_only(rf"{CALENDAR}|my|meinen|the|den", rest) and has(CALENDAR, rest)):
        return (
            [Request("delete", "timeline", old_when=phrases[0] if phrases else None, everything=True)]
            if store or phrases
            else []
        )
    calendar = store == "timeline" or command.action == "cancel" or bool(phrases)
    name = target_name(rest)
    return [
        Request(
            "delete",
            "timeline" if calendar else None,
            name,
            items=split_items(name),
            kind="reminder" if has(REMINDER_NOUN, body) else None,
            old_when=phrases[0] if phrases else None,
            everything=everything,
            scope=events.scope_of(f"{command.verb} {without_times(body, phrases)}"),
            sure=store is not None,
        )
    ]


def _move(clause: _Clause) -> Found:
    request = events.move(clause.body, clause.setting, clause.command.verb, clause.context)
    timed = request.when is not None or request.shift_seconds is not None
    plain = starts(r"reschedul\w+|postpone|verschieb\w*|verleg\w*", clause.command.verb)
    if not timed and not plain and (has("to|nach|auf|in|on", clause.body) or not request.title):
        return []
    return [replace(request, sure=has(_EVENT_WORDS, clause.body) or (timed and (plain or not request.title)))]


def _change(clause: _Clause) -> Found:
    body, store = clause.body, _store_named(clause.body)
    place = notes.place_in(rx(r"(?: (?:to|with|for|zu|in|durch|gegen) (?:(?!list|liste).)+)$").sub("", body))
    if place is None and store not in ("notes", "directives"):
        moved = events.move(
            drop(r"the (?:time|date|day) of|die (?:uhr)?zeit (?:von|vom|für)", body),
            clause.setting,
            context=clause.context,
        )
        if moved.when or moved.shift_seconds or (store and not has("to|zu|in", body)):
            return [replace(moved, sure=store is not None)]
    swap = rx(r"(.+?)(?: (?:to say|to|with|for|zu|in|auf|durch|gegen):? |: )(.+)").fullmatch(
        rx(r" (?:on|in|auf) (?:my|the|der|meiner) [\w -]*?liste?\b").sub("", body)
    )
    if swap is None:
        return []
    old, new = target_name(swap[1]), drop_trailing(f"{SOFTENER}|um|aus", swap[2])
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
    old, *new = rx(r"(?:^| )(?:to|as|into|in|zu|auf) (?!do\b)").split(clause.body, maxsplit=1)
    store = _store_named(old)
    return [Request("rename", store, target_name(old), text=as_title(new[0]) if new else "", sure=store is not None)]


def _show(clause: _Clause) -> Found:
    body = drop_trailing(rf"{SOFTENER}|out|vor|an|auf|nach", drop_leading(rf"me|out|{SOFTENER}", tidy(clause.body)))
    if asked := _question(
        rx(r"^(was|welche\w*) (.+) (steht|habe|ist)$").sub(
            r"\1 \3 \2", rx(r"^(what) i have").sub("what do i have", body)
        ),
        clause.setting,
    ):
        return [asked]
    phrases = clause.setting.times(body)
    rest = without_times(body, phrases)
    mine = has(r"my|our|all|mein\w*|unser\w*|alle", rest)
    name = target_name(rest)
    if is_only(rf"{DIRECTIVE_NOUN}|your|deine|current|active|aktuellen", name) and has(DIRECTIVE_NOUN, name):
        return [Request("read", "directives")]
    if notes.names_a_note(rest) and not starts(r"an?|eine?", rest):
        return [Request("read", "notes", name, sure=mine)]
    if name and is_only(rf"{_EVENT_WORDS}|plans|upcoming|anstehenden|in|im|my|meinen", name):
        return [
            Request(
                "read",
                "timeline",
                when=phrases[0] if phrases else None,
                kind="reminder" if has(REMINDER_NOUN, name) else None,
            )
        ]
    return []


def _question(text: str, setting: Setting) -> Request | None:
    return orders.directives_question(text) or notes.question(text) or events.agenda_question(text, setting)


def _without_verb(clause: str, setting: Setting) -> Found:
    text, polite = without_courtesy(clause)
    asks = clause.rstrip().endswith("?")
    if found := _question(text, setting) or notes.header(text):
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
            or ((polite or not has(_A_VERB, text)) and setting.times(text))
        )
    ):
        body = label["rest"] if has("calendar|kalender", label["noun"]) else text
        return events.creation(Command("schedule", "", body, polite), setting)
    if asks and not polite:
        return [events.correction(clause, setting)]
    going = drop(r"(?:needs? to|has to|should|can) go|goes|muss|soll|kommt|ab", text)
    if (
        has(r"(?:in|into) (?:the|my) calendar|in (?:den|meinen) kalender", going)
        and (polite or going != text)
        and not has("is|ist|steht|not|nicht|i|ich", going)
    ):
        return events.events(going, setting)
    if more := rx(
        r"(?:und|and|oh and|ach ja,? und|plus) (?:(?:noch|auch|also) (.+)|(.+) (?:too|as well|auch))"
    ).fullmatch(tidy(clause)):
        return (
            []
            if has(r"i|you|is|ich|du|ist|was|etwas|was", more[0]) or setting.times(more[0])
            else [notes.more_items(more[1] or more[2])]
        )
    return [
        notes.without_verb(text) or notes.finished(text) or events.correction(clause, setting) or _news(text, setting)
    ]


def _news(text: str, setting: Setting) -> Request | None:
    """ "The dentist was moved to Friday" is no command, but worth a question if that event is in the calendar."""
    if spare := rx(_NOT_NEEDED).fullmatch(text):
        name = spare[1] or spare[2] or spare[3]
        store = _store_named(name)
        return Request("delete", store, target_name(name), sure=False, confirm=True) if store else None
    if now := rx(r"(.+) (?:is now|ist (?:jetzt|nun|doch)(?: erst| schon)?) (.+)").fullmatch(text):
        text = f"{now[1]} moved to {drop_leading('on|am', now[2])}"
    been = r"(?:is|was|has been|got|has|ist|wurde)"
    if off := rx(rf"(.+?) (?:{been} (?:cancell?ed|called off|off|abgesagt)|fällt(?: \w+){{0,3}} aus)").fullmatch(text):
        phrases = setting.times(text)
        name = target_name(without_times(off[1], setting.times(off[1])))
        return (
            Request("delete", "timeline", name, old_when=phrases[0] if phrases else None, sure=False, confirm=True)
            if name
            else None
        )
    moved = rx(
        rf"(.+?) (?:{been} )?(?:(?:moved|postponed|rescheduled|pushed)( to .+)|(auf .+) (?:verschoben|verlegt))"
    ).fullmatch(text)
    request = events.move(f"{moved[1]} {moved[2] or moved[3]}", setting) if moved else None
    return replace(request, sure=False, confirm=True) if request and request.when and request.title else None


_READERS: dict[Action, Callable[[_Clause], Found]] = {
    "remind": _remind,
    "wake": _wake,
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
    "snooze": lambda clause: [events.snooze(clause.body, clause.setting)],
    "undo": lambda _: [Request("undo", sure=False)],
}
