"""Turns an intent into the requests that the agents take."""

from dataclasses import replace
from datetime import datetime

from novaberg_app import packs
from novaberg_app.language.names import is_generic, same_name
from novaberg_app.language.requests import MessageContext, Request
from novaberg_app.language.requests.completion import completed
from novaberg_app.language.requests.scope import scope_of
from novaberg_app.language.requests.titles import target_name
from novaberg_app.language.understanding import intents as i
from novaberg_app.language.understanding.event_requests import event_requests
from novaberg_app.language.understanding.moments import first_moment
from novaberg_app.language.understanding.note_requests import ALL, items_in, note_requests
from novaberg_app.nlp.patterns import (
    DIRECTIVE_NOUN,
    LIST_NOUN,
    NOTE_NOUN,
    SOFTENER,
    as_title,
    drop,
    has,
    rx,
    tidy,
    unquoted,
)

_WORDS = packs.Words("resolving")
_LONGEST_APPOINTMENT = 120
_NAMING = packs.words("leads.naming")


def requests_of(intent: i.Intent, context: MessageContext) -> list[Request]:
    """A change is `sure` only where its store is named. Otherwise a stored row has to fit."""
    said = intent.said
    match intent:
        case i.AddNote(title="", text=text) | i.Remember(text=text) if event := _appointment_in(text, said, context):
            return [event]
        case i.Rename(title=title, text=text) if not same_name(title, text) and (text or has(_NAMING, said)):
            return [_renaming(intent, context)]
        case i.Rewrite(title=title, text=text):
            store = "directives" if has(DIRECTIVE_NOUN, said.replace(text, "")) else "notes"
            return [Request("change", store, target_name(title), text=unquoted(tidy(text)))]
        case i.Undo() | i.RemoveItems(items=(), list=""):
            return [Request("undo", sure=False)]
        case i.Remember(text=text):
            return [Request("remember", "memory", text=tidy(text))]
        case i.Forget(text=text) if text or has(_WORDS.just_said, said):
            return [Request("forget", "memory", text=text, sure=False)]
        case i.GiveDirective(text=text):
            return [
                Request("create", "directives", text=as_title(text if len(text.split()) > 1 else drop(SOFTENER, said)))
            ]
        case i.WithdrawDirective(text=text):
            everything = has(ALL, said) and not text
            return [Request("delete", "directives", text, everything=everything, sure=has(DIRECTIVE_NOUN, said))]
        case i.ReadDirectives():
            return [Request("read", "directives")]
        case i.GiveDetails(items=items) if items:
            return [Request("create", "notes", items=items_in(items), is_list=True, sure=False)]
        case i.GiveDetails(title=title, when=when) if when:
            return [Request("move", "timeline", target_name(title), when=first_moment(when, context), sure=False)]
    return event_requests(intent, context) or note_requests(intent, context)


def _appointment_in(text: str, said: str, context: MessageContext) -> Request | None:
    """What is to be kept, and has a day and an hour, belongs in the calendar unless it was called a note."""
    asking = said.replace(text, "")
    if len(text) > _LONGEST_APPOINTMENT or ":" in asking or has(NOTE_NOUN, asking):
        return None
    event = completed(Request("create", "timeline"), text, context)
    when = event.when
    is_dated = when and isinstance(when.value, datetime) and "day" not in when.open and not when.rrule
    return event if event.title and is_dated and len(context.times(text)) == 1 else None


def _renaming(intent: i.Rename, context: MessageContext) -> Request:
    name, said = target_name(intent.title), intent.said.replace(intent.text, "")
    request = Request("rename", None, name, text=tidy(intent.text), items=items_in([intent.title]), sure=False)
    if is_generic(name) and has(_NAMING, said) and (noun := rx(rf"\b(?:{LIST_NOUN}|{NOTE_NOUN})\b").search(said)):
        return replace(request, store="notes", title=noun[0], items=(), sure=True)
    since = first_moment(said, context) if scope_of(said) == "later" else None
    return replace(request, scope="later", old_when=since) if since else request
