"""Turns an intent about the timeline into requests: clean titles, and dates as `times` resolves them."""

from dataclasses import replace

from novaberg_app import packs
from novaberg_app.domain.event import EventKind
from novaberg_app.language.requests import MessageContext, Request
from novaberg_app.language.requests.request import Verb
from novaberg_app.language.requests.scope import scope_of, without_later_ones
from novaberg_app.language.requests.timing import in_turn
from novaberg_app.language.requests.titles import event_title, kind_of, reminder_title, target_name
from novaberg_app.language.understanding import intents as i
from novaberg_app.language.understanding.moments import after_length, bare_number, first_moment, moments_in
from novaberg_app.language.understanding.note_requests import ALL, items_in
from novaberg_app.nlp.patterns import (
    CALENDAR,
    EVENT_NOUN,
    PRONOUN,
    REMINDER_NOUN,
    has,
    is_only,
    rx,
    without_times,
)
from novaberg_app.packs import Texts
from novaberg_app.times import TimePhrase, find_lengths

_WORDS = packs.Words("resolving")
EVENT_WORDS = rf"{CALENDAR}|{EVENT_NOUN}|{REMINDER_NOUN}"
_WORDS_OF_A_BARE_ORDER = 3
_USUAL_LEAD_SECONDS, _DAY_SECONDS = 1800.0, 86_400.0
_USUAL_SNOOZE = "10 minutes"


def event_requests(intent: i.Intent, context: MessageContext) -> list[Request]:
    """Several for "at 8 and at 9", and none for an intent about something else."""
    said, texts = intent.said, Texts(context.language or "en")
    match intent:
        case i.Remind(title="") if has(packs.words("leads.day_before"), said):
            return [Request("alarm", "timeline", lead_seconds=_DAY_SECONDS)]
        case i.Remind(title=title, when=when):
            return _ringing(reminder_title(title), moments_in(when, context, title), context)
        case i.SetAlarm(title=title, when=when):
            return _ringing(
                _labelled(texts.say("names.alarm"), title), moments_in(when, context, f"{title} alarm".strip()), context
            )
        # A number is a length only beside its unit or the word "timer".
        case i.SetTimer(title=title, when=when) if _device(said) or not bare_number(when):
            moments = after_length(when, context) or moments_in(when, context) or after_length(said, context)
            return _ringing(_labelled(texts.say("names.timer"), title), moments, context)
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
            # Only the stores know what "delete the dentist" is about.
            if title and not (old or request.sure) and has(_WORDS.deleting, said):
                request = replace(request, store=None, items=items_in([request.title]))
            is_all = has(ALL, without_later_ones(said)) or bool(old and _is_a_whole_day(request, said))
            return [replace(request, everything=is_all)]
        case i.RemindAhead(title=title, lead=lead):
            request = Request("alarm", "timeline", target_name(title), lead_seconds=_lead_seconds(lead or said))
            hour = next((each for each in context.times(lead) if "day" in each.open), None) if title else None
            return [replace(request, when=hour)]
        case i.Snooze(when=when):
            until = after_length(when, context) or moments_in(when, context)
            return [Request("snooze", "timeline", when=(until or after_length(_USUAL_SNOOZE, context))[0], sure=False)]
    return []


def _ringing(title: str, moments: list[TimePhrase], context: MessageContext) -> list[Request]:
    return _at_each(Request("create", "timeline", title, kind="reminder"), moments, context)


def _at_each(request: Request, moments: list[TimePhrase], context: MessageContext) -> list[Request]:
    return [replace(request, when=each) for each in in_turn(moments, context)] or [request]


def _labelled(device: str, title: str) -> str:
    label = "" if is_only(REMINDER_NOUN, title) else reminder_title(title)
    return f"{device}: {label}" if label else device


def _device(said: str) -> str:
    """Timers and alarms are stored under these names, so "the timer" finds one."""
    return "timer" if has(_WORDS.timers, said) else "alarm" if has(_WORDS.alarms, said) else ""


def _agenda(said: str, when: str, context: MessageContext) -> Request:
    day = first_moment(when, context)
    if day is None and (period := rx(rf"\b(?:({_WORDS.day})|{_WORDS.week})\b").search(said)):
        day = context.times("today" if period[1] else "next 7 days")[0]
    return Request("read", "timeline", _device(said), kind="reminder" if has(REMINDER_NOUN, said) else None, when=day)


def _about_events(verb: Verb, said: str, title: str, old: str, context: MessageContext) -> Request:
    return Request(
        verb,
        "timeline",
        target_name(without_later_ones(title)) or _device(said),
        kind="reminder" if has(f"{REMINDER_NOUN}|{_WORDS.reminding}", said) else None,
        old_when=first_moment(old, context),
        scope="later" if scope_of(said) == "later" else scope_of(without_times(said, context.times(said))),
        sure=has(EVENT_WORDS, said),
    )


def _points_at_something(said: str) -> bool:
    return len(said.split()) <= _WORDS_OF_A_BARE_ORDER or has(f"{PRONOUN}|{EVENT_WORDS}|{ALL}|{_WORDS.reminding}", said)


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
        and not has(f"{_WORDS.further}|{_WORDS.earlier}|{_WORDS.less}", intent.said)
    ):
        intent = replace(intent, shift="", when=intent.shift)
    request = _about_events("move", intent.said, intent.title, intent.old, context)
    relative = intent.when if has(_WORDS.direction, intent.when) or _is_by(intent) else ""
    if lengths := find_lengths(rx(_WORDS.leading_the).sub("one", intent.shift or relative)):
        sooner = has(_WORDS.earlier, intent.said) or (_device(intent.said) == "timer" and has(_WORDS.less, intent.said))
        return replace(request, shift_seconds=lengths[0].value.total_seconds() * (-1 if sooner else 1))
    lengths = find_lengths(intent.when)
    if lengths and not context.times(intent.when):
        return replace(request, length_seconds=lengths[0].value.total_seconds())
    words = intent.when or intent.shift
    # The tagger may have taken in a word too many.
    when = first_moment(words, context) or first_moment(words.rpartition(" ")[0], context)
    return replace(request, when=when, text=bare_number(intent.when))


def _is_by(intent: i.MoveEvent) -> bool:
    """True of "by a week", where "to an hour" would be a new length."""
    lengths = find_lengths(intent.said)
    return bool(lengths and intent.when) and has(f"{_WORDS.by}$", intent.said[: lengths[0].start].strip())


def _lead_seconds(words: str) -> float:
    if lengths := find_lengths(words):
        return lengths[0].value.total_seconds()
    return _DAY_SECONDS if has(_WORDS.day_before, words) else _USUAL_LEAD_SECONDS
