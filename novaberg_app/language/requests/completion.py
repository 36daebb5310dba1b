"""Completes a new event or list from the talk before it, and from the request beside it."""

from dataclasses import replace
from datetime import datetime

from novaberg_app import packs
from novaberg_app.language.names import likeness, same_name
from novaberg_app.language.requests.mentions import find_mentions
from novaberg_app.language.requests.request import MessageContext, Request
from novaberg_app.language.requests.timing import combined
from novaberg_app.language.requests.titles import kind_of, reminder_title
from novaberg_app.nlp.patterns import rx, without_times

_WORDS = packs.Words("message")


def completed(request: Request, talk: str, context: MessageContext) -> Request:
    """Return a new event, with the title or time that it lacks taken from earlier talk."""
    mention = next(reversed(list(find_mentions(talk, context))), None)
    if mention is None:
        need = rx(rf"\b{_WORDS.need_to} ([^,.!?]+)").search(talk)
        task = rx(f" {_WORDS.ends_a_task} .*").sub("", need[1]) if need else ""
        return replace(request, title=request.title or reminder_title(task))
    if (
        request.title
        and mention.title
        and not likeness(request.title, mention.title)
        and not likeness(mention.title, request.title)
    ):
        return request
    if (
        request.when
        and "day" not in request.when.open
        and request.kind != "reminder"
        and request.when.day != mention.when.day
    ):
        return request
    title = (
        request.title or mention.title or (completed(request, without_times(talk, context.times(talk)), context).title)
    )
    when = request.when or mention.when
    if request.when and "day" in request.when.open and isinstance(request.when.value, datetime):
        when = combined(mention.when, request.when)
    return replace(request, title=title, when=when, kind="reminder" if request.kind == "reminder" else kind_of(title))


def joined(requests: list[Request]) -> list[Request]:
    """ "Add the dentist and remind me an hour before" is one event, and "start a list and add milk" one list."""
    result: list[Request] = []
    for request in requests:
        last = result[-1] if result and result[-1].verb == "create" and result[-1].store == request.store else None
        if last and request.verb == "alarm" and not request.title:
            result[-1] = replace(last, lead_seconds=request.lead_seconds)
        elif last and last.is_list and request.is_list and _is_one_list(last.title, request.title):
            result[-1] = replace(last, title=last.title or request.title, items=last.items + request.items)
        elif last and request.verb == "create" and request.kind == "reminder" and not request.title:
            result[-1:] = (
                [last, replace(request, title=last.title)] if request.when else [replace(last, lead_seconds=0)]
            )
        else:
            result.append(request)
    return result


def _is_one_list(title: str, other: str) -> bool:
    return not (title and other) or same_name(title, other)
