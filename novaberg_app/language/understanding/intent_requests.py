"""Turns an intent into requests: its words become clean titles, and `times` resolves its dates."""

from dataclasses import replace

from novaberg_app import packs
from novaberg_app.domain.event import EventKind
from novaberg_app.language.names import is_generic, same_name
from novaberg_app.language.requests import MessageContext, Request, events, moves
from novaberg_app.language.requests.notes import plain_note
from novaberg_app.language.requests.request import Verb
from novaberg_app.language.requests.titles import event_title, kind_of, reminder_title, target_name
from novaberg_app.language.understanding import intents as i
from novaberg_app.language.understanding.moments import after_length, bare_number, moments_in
from novaberg_app.nlp.patterns import (
    ARTICLE,
    CALENDAR,
    EVENT_NOUN,
    LIST_NOUN,
    NOTE_NOUN,
    PRONOUN,
    REMINDER_NOUN,
    as_title,
    drop_leading,
    has,
    is_only,
    rx,
    split_items,
    tidy,
    without_times,
)
from novaberg_app.times import TimePhrase, find_lengths

_WORDS = packs.Words("resolving")
NAMES = {
    "en": {"timer": "Timer", "alarm": "Alarm", "shopping": "Shopping list", "todo": "To-do list", "list": "{} list"},
    "de": {"timer": "Timer", "alarm": "Wecker", "shopping": "Einkaufsliste", "todo": "To-do-Liste", "list": "{}"},
}
ALL = packs.words("resolving.all")
TODO = packs.words("resolving.todo")
_EVENTS = rf"{CALENDAR}|{EVENT_NOUN}|{REMINDER_NOUN}"
_WORDS_OF_A_BARE_ORDER = 3
_USUAL_LEAD_SECONDS = 1800.0


def requests_of(intent: i.Intent, context: MessageContext) -> list[Request]:
    """Several for "at 8 and at 9". A change is `sure` only where its store is named: else a stored row has to fit."""
    said, names = intent.said, NAMES.get(context.language or "", NAMES["en"])
    match intent:
        case i.Remind(title=title, when=when):
            return _ringing(reminder_title(title), moments_in(when, context, title), context)
        case i.SetAlarm(title=title, when=when):
            return _ringing(
                _labelled(names["alarm"], title), moments_in(when, context, f"{title} alarm".strip()), context
            )
        # A number is a length only beside its unit or the word "timer".
        case i.SetTimer(title=title, when=when) if _device(said) or not bare_number(when):
            moments = after_length(when, context) or moments_in(when, context) or after_length(said, context)
            return _ringing(_labelled(names["timer"], title), moments, context)
        case i.AddEvent(title=title, when=when) | i.MentionEvent(title=title, when=when):
            name = event_title(title)
            kind: EventKind = "deadline" if has(_WORDS.due, said) else kind_of(name)
            return _at_each(Request("create", "timeline", name, kind=kind), moments_in(when, context, title), context)
        case i.ReadAgenda(when=when):
            return [_agenda(said, when, context)]
        case i.FindEvent(title=title):
            return [Request("read", "timeline", target_name(title) or _device(said), sure=False)]
        case i.MoveEvent():
            return [_move(intent, context)]
        case i.CancelEvent(title=title, old=old) if title or old or _points_at_something(said):
            request = _about_events("delete", said, title, old, context)
            return [replace(request, everything=has(ALL, said) or bool(old and _is_a_whole_day(request, said)))]
        case i.RemindAhead(title=title, lead=lead):
            request = Request("alarm", "timeline", target_name(title), lead_seconds=_lead_seconds(lead or said))
            hour = next((each for each in context.times(lead) if "day" in each.open), None) if title else None
            return [replace(request, when=hour)]
        case i.Snooze(when=when):
            until = after_length(when, context) or moments_in(when, context)
            return [replace(snooze := moves.snooze("", context), when=until[0] if until else snooze.when)]
        case i.AddItems(items=items, list=name):
            title, is_new = _list_title(name, said, names), has(_WORDS.new_list, said) and bool(name)
            return [Request("create", "notes", title, items=_items(items), is_list=True, makes_list=is_new)]
        case i.NeedItems(items=items):
            return [Request("create", "notes", names["shopping"], items=_items(items), is_list=True)]
        case i.AddTodos(items=items, when=when):
            tasks = tuple(filter(None, map(tidy, items)))
            return [Request("create", "notes", names["todo"], items=tasks, when=_first(when, context), is_list=True)]
        case i.AddNote(text=text):
            return [plain_note(text)]
        case i.RemoveItems(items=items, list=name) if items:
            return [_about_items(Request("delete", items=_items(items)), name, said, names)]
        case i.TickItems(items=items, spared=spared, list=name):
            if items and not spared:
                return [_about_items(Request("tick", items=_items(items)), name, said, names)]
            if not (spared or name or has(ALL, said)):
                return [Request("tick", sure=False)]
            title = _list_title(name, said, names) or "list"
            return [Request("tick", "notes", title, spared=_items(spared), is_list=True, everything=True)]
        case i.ClearList(list=name) if name or has(f"{LIST_NOUN}|{NOTE_NOUN}|{_WORDS.emptying}|{PRONOUN}", said):
            title = name if has(NOTE_NOUN, said) else _list_title(name, said, names)
            named = has(f"{LIST_NOUN}|{NOTE_NOUN}", said)
            return [Request("clear" if has(_WORDS.emptying, said) else "delete", "notes", title or "list", sure=named)]
        case i.ReadList(list=name):
            if has(NOTE_NOUN, said) and is_generic(name):
                return [Request("read", "notes", everything=True)]
            title = name or _list_title(name, said, names) or "list"
            return [Request("read", "notes", title, is_list=not name, sure=not name or has(LIST_NOUN, said))]
        case i.Rename(title=title, text=text) if text and not same_name(title, text):
            renaming = Request("rename", None, target_name(title), text=tidy(text), items=_items([title]), sure=False)
            since = _first(said, context) if moves.scope_of(said) == "later" else None
            return [replace(renaming, scope="later", old_when=since) if since else renaming]
        case i.Undo() | i.RemoveItems(list=""):
            return [Request("undo", sure=False)]
        case i.Remember(text=text):
            return [Request("remember", "memory", text=tidy(text))]
        case i.Forget(text=text) if text:
            return [Request("forget", "memory", text=text, sure=False)]
        case i.GiveDirective(text=text):
            return [Request("create", "directives", text=as_title(text or said))]
        case i.GiveDetails(items=items) if items:
            return [Request("create", "notes", items=_items(items), is_list=True, sure=False)]
        case i.GiveDetails(title=title, when=when) if when:
            return [Request("move", "timeline", target_name(title), when=_first(when, context), sure=False)]
    return []


def _first(words: str, context: MessageContext) -> TimePhrase | None:
    phrases = moments_in(words, context)
    return events.in_turn(phrases, context)[0] if phrases else None


def _ringing(title: str, moments: list[TimePhrase], context: MessageContext) -> list[Request]:
    return _at_each(Request("create", "timeline", title, kind="reminder"), moments, context)


def _at_each(request: Request, moments: list[TimePhrase], context: MessageContext) -> list[Request]:
    return [replace(request, when=each) for each in events.in_turn(moments, context)] or [request]


def _labelled(device: str, title: str) -> str:
    label = "" if is_only(REMINDER_NOUN, title) else reminder_title(title)
    return f"{device}: {label}" if label else device


def _device(said: str) -> str:
    """Timers and alarms are stored under these names, so "the timer" finds one."""
    return "timer" if has(_WORDS.timers, said) else "alarm" if has(_WORDS.alarms, said) else ""


def _agenda(said: str, when: str, context: MessageContext) -> Request:
    day = _first(when, context)
    if day is None and (period := rx(rf"\b(?:({_WORDS.day})|{_WORDS.week})\b").search(said)):
        day = context.times("today" if period[1] else "next 7 days")[0]
    return Request("read", "timeline", _device(said), kind="reminder" if has(REMINDER_NOUN, said) else None, when=day)


def _about_events(verb: Verb, said: str, title: str, old: str, context: MessageContext) -> Request:
    return Request(
        verb,
        "timeline",
        target_name(moves.without_later_ones(title)) or _device(said),
        kind="reminder" if has(f"{REMINDER_NOUN}|{_WORDS.reminding}", said) else None,
        old_when=_first(old, context),
        scope="later" if moves.scope_of(said) == "later" else moves.scope_of(without_times(said, context.times(said))),
        sure=has(_EVENTS, said),
    )


def _points_at_something(said: str) -> bool:
    return len(said.split()) <= _WORDS_OF_A_BARE_ORDER or has(f"{PRONOUN}|{_EVENTS}|{ALL}|{_WORDS.reminding}", said)


def _is_a_whole_day(request: Request, said: str) -> bool:
    """True of "clear Friday", and not of "cancel the appointment on Friday"."""
    return not request.title and not has(f"{EVENT_NOUN}|{REMINDER_NOUN}", said) and not has(r"\d+", said)


def _move(intent: i.MoveEvent, context: MessageContext) -> Request:
    if not (intent.when or intent.shift or intent.old):
        intent = replace(intent, when=next((phrase.text for phrase in reversed(context.times(intent.said))), ""))
    # "Make that two hours" gives a new length, and moves nothing by it.
    if (
        intent.shift
        and has(_WORDS.instead, intent.said)
        and not has(f"{_WORDS.further}|{moves.EARLIER}|{_WORDS.less}", intent.said)
    ):
        intent = replace(intent, shift="", when=intent.shift)
    request = _about_events("move", intent.said, intent.title, intent.old, context)
    relative = intent.when if has(_WORDS.direction, intent.when) else ""
    if lengths := find_lengths(rx(_WORDS.leading_the).sub("one", intent.shift or relative)):
        sooner = has(moves.EARLIER, intent.said) or (_device(intent.said) == "timer" and has(_WORDS.less, intent.said))
        return replace(request, shift_seconds=lengths[0].value.total_seconds() * (-1 if sooner else 1))
    lengths = find_lengths(intent.when)
    if lengths and not context.times(intent.when):
        return replace(request, length_seconds=lengths[0].value.total_seconds())
    words = intent.when or intent.shift
    # The tagger may have taken in a word too many.
    when = _first(words, context) or _first(words.rpartition(" ")[0], context)
    return replace(request, when=when, text=bare_number(intent.when))


def _lead_seconds(words: str) -> float:
    if lengths := find_lengths(words):
        return lengths[0].value.total_seconds()
    return 86_400.0 if has(_WORDS.day_before, words) else _USUAL_LEAD_SECONDS


def _items(spans: tuple[str, ...] | list[str]) -> tuple[str, ...]:
    items = (item for span in spans for item in split_items(span))
    return tuple(dict.fromkeys(item for item in items if not is_only(f"{PRONOUN}|{_WORDS.no_item}", item)))


def _list_title(name: str, said: str, names: dict[str, str]) -> str:
    """Empty for "the list"."""
    name = drop_leading(ARTICLE, name)
    if is_only(TODO, name) and has(TODO, said):
        return names["todo"]
    if is_only(_WORDS.shopping, name) and has(_WORDS.buying, said):
        return names["shopping"]
    if is_generic(name):
        return ""
    return as_title(names["list"].format(name) if f"{name} list".lower() in said.lower() else name)


def _about_items(request: Request, name: str, said: str, names: dict[str, str]) -> Request:
    if name or has(LIST_NOUN, said):
        return replace(request, store="notes", title=_list_title(name, said, names))
    return replace(request, sure=False)
