"""Which events a request means."""

from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from itertools import islice
from uuid import UUID

from sqlalchemy import func, or_, select

from novaberg_app import clock, packs
from novaberg_app.agents.context import TALK_IN_BETWEEN, AgentContext
from novaberg_app.language.names import best_matches, is_generic, is_named_in, key_words, likeness, opens_with
from novaberg_app.language.requests import Request
from novaberg_app.language.understanding import Target
from novaberg_app.nlp.patterns import drop, has
from novaberg_app.store.models.actions import EventRow
from novaberg_app.store.models.base import Json
from novaberg_app.timeline.alarms import asked_alarm_of
from novaberg_app.timeline.occurrences import Occurrence, by_key, occurrences_of, occurrences_on, whole
from novaberg_app.times import TimePhrase

_LOOKING_BACK = timedelta(days=366)
_MOST = 1000
_FIRST, _IN_THIS_CONVERSATION = packs.words("leads.first"), timedelta(hours=1)
_GOOD_MATCH = 0.6


@dataclass(frozen=True)
class Found:
    """`doubtful` if the user should be asked before anything is changed."""

    matches: list[Occurrence]
    doubtful: bool = False
    by: Target = "named"

    @property
    def target(self) -> Target:
        return "guessed" if self.doubtful else self.by


def find_events(context: AgentContext, request: Request) -> Found:
    if request.target:
        rows = request.target.get("rows") or [request.target]
        return Found([each for row in rows for each in _by_id(context, row["id"], row.get("key"))])
    if not is_generic(drop(_FIRST, request.title)):
        return _by_name(context, request)
    there = _candidates(context, request)
    if request.everything or request.old_when:
        return Found(there, by="several" if request.everything else "named")
    if named := [each for each in there if is_named_in(each.title, request.context)]:
        return Found(named)
    if request.verb == "alarm" and context.message.times(request.context):
        return Found([])
    focus = context.focus_on("timeline")
    if focus and focus.id and request.verb != "alarm" and (other := _another_than(focus.id, there, context, request)):
        return Found(other, doubtful=True)
    if focus and focus.id and (request.sure or focus.age <= TALK_IN_BETWEEN):
        return Found(
            _by_id(context, focus.id, focus.occurrence),
            doubtful=(focus.age > 0 and request.verb != "alarm") or bool(request.context and request.verb == "delete"),
            by="just_rang" if focus.reminded and request.verb != "delete" else "just_mentioned",
        )
    if named := [each for each in there if is_named_in(each.title, context.said_before)]:
        return Found(named, doubtful=not request.sure)
    return Found(there if request.sure else [], doubtful=not request.title)


def _another_than(id: UUID, there: list[Occurrence], context: AgentContext, request: Request) -> list[Occurrence]:
    """Return what the message points to instead of the last event: by a word of its title, or as "the first"."""
    if has(_FIRST, context.said):
        just_made = [each for each in there if clock.now() - each.event.created_at < _IN_THIS_CONVERSATION]
        return sorted(just_made, key=lambda each: each.event.created_at)[:1]
    named = [each for each in there if key_words(each.title) & key_words(context.said) and not is_generic(each.title)]
    return [] if any(each.event.id == id for each in named) else named


def _by_name(context: AgentContext, request: Request) -> Found:
    for past in (False, True):
        matches = best_matches(request.title, _candidates(context, request, past), lambda each: each.title)
        if matches:
            title = matches[0].title
            return Found(matches, likeness(request.title, title) < _GOOD_MATCH or opens_with(context.said, title))
    return Found([])


def _by_id(context: AgentContext, id: UUID | str, key: str | None) -> list[Occurrence]:
    event = context.db.get(EventRow, UUID(str(id)))
    if event is None or event.user_id != context.pair.user_id:
        return []
    return [by_key(event, key) if key and event.rrule else next(occurrences_of(event, context.at), whole(event))]


def _candidates(context: AgentContext, request: Request, past: bool = False) -> list[Occurrence]:
    """Return those at the time named, or else the next occurrence of each event."""
    if request.old_when and request.old_when.day and request.scope == "later":
        found = _first_of_each_from(context, request.old_when.day)
    elif request.old_when:
        found = at_time(context, request.old_when)
    else:
        since = context.at - (_LOOKING_BACK if past else timedelta(hours=12))
        recent = func.coalesce(EventRow.ends_at, EventRow.starts_at) > since - timedelta(days=1)
        query = select(EventRow).where(
            EventRow.user_id == context.pair.user_id, or_(recent, EventRow.rrule.is_not(None))
        )
        nexts = (
            next(occurrences_of(event, context.at if event.rrule else since), None)
            for event in context.db.scalars(query)
        )
        found = sorted(
            (each for each in nexts if each and (past or not each.event.done)), key=lambda each: each.starts_at
        )
    return [each for each in found if request.kind != "reminder" or asked_alarm_of(each)] or (
        [] if is_generic(request.title) else found
    )


def _first_of_each_from(context: AgentContext, day: date) -> list[Occurrence]:
    """The day from which a series is to change need not be one of its own."""
    since = clock.start_of_day(day, context.zone)
    series = context.db.scalars(
        select(EventRow).where(EventRow.user_id == context.pair.user_id, EventRow.rrule.is_not(None))
    )
    firsts = filter(None, (next(occurrences_of(event, since), None) for event in series))
    singles = (
        each
        for each in occurrences_on(context.db, context.pair.user_id, day, day, context.zone)
        if not each.event.rrule
    )
    return sorted([*firsts, *singles], key=lambda each: each.starts_at)


def at_time(context: AgentContext, when: TimePhrase) -> list[Occurrence]:
    if when.day is None or when.last_day is None:
        return []
    hours = {each.time() for each in (when.value, *when.alternatives) if isinstance(each, datetime)}
    first, last = when.day, when.last_day
    if hours and "day" in when.open and when.until is None:
        first, last = context.now.date(), context.now.date() + timedelta(days=7)
    there = islice(occurrences_on(context.db, context.pair.user_id, first, last, context.zone), _MOST)
    return [each for each in there if not hours or clock.to_local(each.starts_at, context.zone).time() in hours]


def option_for(context: AgentContext, occurrence: Occurrence) -> Json:
    return {
        "label": context.words.entry(occurrence),
        "id": str(occurrence.event.id),
        "key": occurrence.key,
        "at": clock.iso(occurrence.starts_at, context.zone),
    }


def pinned(context: AgentContext, request: Request, occurrence: Occurrence) -> Request:
    """Return the request, tied to this event for the answer to a question."""
    return replace(request, store="timeline", target=option_for(context, occurrence), sure=True)
