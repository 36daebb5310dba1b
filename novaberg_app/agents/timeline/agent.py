"""Carries out requests about events that are already there."""

from dataclasses import replace
from datetime import datetime, timedelta
from itertools import islice

from novaberg_app import clock, packs
from novaberg_app.agents.context import TALK_IN_BETWEEN, AgentContext, Result
from novaberg_app.agents.decisions import as_ordered, decided
from novaberg_app.agents.timeline import moves, new_events
from novaberg_app.agents.timeline.briefing import briefing_for
from novaberg_app.agents.timeline.implicit_events import dismissal_of
from novaberg_app.agents.timeline.lookup import find_events, option_for, pinned
from novaberg_app.agents.timeline.offers import offer_event
from novaberg_app.domain.event import MAX_TITLE_CHARACTERS
from novaberg_app.language.names import same_name
from novaberg_app.language.requests import Request
from novaberg_app.language.requests.follow_ups import as_a_time, counted_from
from novaberg_app.language.requests.mentions import find_mentions
from novaberg_app.language.requests.request import Scope
from novaberg_app.language.requests.scope import scope_of
from novaberg_app.nlp.patterns import has
from novaberg_app.store.models.calendars import CalendarRow
from novaberg_app.timeline import outbox, series_split
from novaberg_app.timeline.alarms import alarm_of, asked_alarm_of
from novaberg_app.timeline.occurrences import Occurrence, occurrences_of, occurrences_on, wall, whole
from novaberg_app.timeline.payloads import done_payload, times_payload, write_to

_MOST_SHOWN = 15
_MOST_OFFERED = 8
_ONCE_MORE = packs.words("leads.once_more")
_POINTS_BACK = packs.words("timeline_agent.points_back")


def handle(context: AgentContext, request: Request) -> Result | None:
    """Take a request as ordered. None if the words turn out to be no request."""
    return decided(context, as_ordered(request), resolve, offer_event)


def resolve(context: AgentContext, request: Request) -> Result | None:
    """Find what the request would come to. Whether that is done is not decided here."""
    if request.verb == "create" and request.old_when:
        result = _create(context, request)
        mentioned = replace(request, when=request.old_when)
        return result and replace(result, writes=[*dismissal_of(context, mentioned), *result.writes])
    if request.verb == "create":
        return _create(context, _counted_from_the_focus(context, request) or request)
    if request.verb == "read":
        return _read(context, request)
    if request.verb == "rename" and (when := as_a_time(request.text, context.said, context.message)):
        request = replace(request, verb="move", when=when, text="")
    focus = context.focus_on("timeline")
    if request.verb in ("snooze", "tick") and not request.title and not (focus and focus.reminded and focus.age == 0):
        return None
    if request.verb == "alarm" and request.when:
        found = find_events(context, replace(request, old_when=request.when))
    else:
        found = find_events(context, request)
    if not found.matches:
        return _nothing_found(context, request)
    own = [each for each in found.matches if not outbox.is_a_copy(context.db, each.event)]
    if not own and request.verb in ("delete", "move", "rename", "change") and request.kind != "reminder":
        return _not_changeable(context, found.matches[0]) if request.sure or request.title else None
    if request.everything and request.verb == "delete" and len(found.matches) > 1 and request.scope != "later" and own:
        single_dates = request.old_when is not None
        writes = [write_to("delete", each if single_dates else whole(each.event), {}) for each in own]
        return Result(writes, target="named" if request.target else "several")
    if len({series_split.series_of(each.event) for each in found.matches}) > 1:
        options = [option_for(context, each) for each in found.matches[:_MOST_OFFERED]]
        return context.ask_which(replace(request, store="timeline"), options)
    chosen = found.matches[0]
    result = _with_other_parts(context, request, chosen, _change(context, pinned(context, request, chosen), chosen))
    if result and result.question and found.target in ("guessed", "several"):
        # The answer to "only this once?" is no yes to the change itself.
        result.question = replace(result.question, request=replace(result.question.request, confirm=True))
    return result and replace(result, target=found.target)


def _not_changeable(context: AgentContext, chosen: Occurrence) -> Result:
    is_linked = context.db.get_one(CalendarRow, chosen.event.calendar_id).writable
    return context.tell("calendar.not_changeable" if is_linked else "event.subscribed", title=chosen.title)


def _with_other_parts(
    context: AgentContext, request: Request, chosen: Occurrence, result: Result | None
) -> Result | None:
    """A series that was split is several rows, and what is done to all its dates, or all later ones, reaches each."""
    if (
        not result
        or not result.writes
        or "occurrence" in result.writes[0].payload
        or request.verb in ("snooze", "tick")
    ):
        return result
    in_own_week = request.when and (request.when.names_no_week or "day" in request.when.open)
    for part in series_split.other_parts(context.db, chosen.event, later=request.scope == "later"):
        upcoming = next(occurrences_of(part, context.at), None)
        if request.verb != "move":
            more = _change(context, replace(request, scope="series"), upcoming or whole(part))
        elif upcoming and (in_own_week or not request.when):
            more = moves.move(context, replace(request, agreed=True, confirm=False), whole(part), in_its_own_week=True)
        else:
            continue
        result.writes += more.writes if more else []
    return result


def _create(context: AgentContext, request: Request) -> Result | None:
    if (change := _as_change_of_a_series(context, request)) and (result := resolve(context, change)):
        return result
    focus = context.focus_on("timeline")
    if focus and focus.id and focus.age == 0 and not focus.reminded and request.when:
        for chosen in find_events(context, Request("alarm")).matches:
            if not request.title or same_name(request.title, chosen.title):
                request = _going_on_from(context, request, chosen)
        if request.verb == "move":
            return resolve(context, request)
    if request.kind == "reminder" and not request.title and focus and focus.id and focus.age == 0:
        # "Remind me again at 5" after a reminder, or "remind me of that at 5" after a booking.
        for chosen in find_events(context, Request("alarm")).matches:
            if focus.reminded and request.when:
                return _snooze(context, request, chosen)
            if has(_POINTS_BACK, context.said):
                request = replace(request, title=chosen.title)
    if request.kind == "briefing":
        # A second wish for one at the same days means another hour, and not two briefings.
        rule = request.when and request.when.rrule
        for chosen in find_events(context, Request("read", everything=True)).matches:
            if (chosen.event.kind, chosen.event.rrule) == ("briefing", rule) and _same_half_of_day(
                context, chosen, request
            ):
                moved = moves.move(context, replace(request, scope="series"), replace(chosen, key=None))
                return replace(moved, target="named")
    return new_events.book(context, request)


def _going_on_from(context: AgentContext, request: Request, chosen: Occurrence) -> Request:
    """A time with no title of its own is for the last event once more, or else gives it its hour or its rhythm."""
    when = request.when
    assert when is not None
    if has(_ONCE_MORE, context.said):
        # To `times`, "tomorrow at the same time" has the hour of this moment.
        has_an_hour = isinstance(when.value, datetime) and when.value.time() != context.now.time().replace(
            microsecond=0
        )
        if when.day and not (has_an_hour or when.usual_time or chosen.all_day):
            when = replace(when, value=datetime.combine(when.day, wall(chosen.starts_at, context.zone).time()))
        return replace(request, title=chosen.title, kind=chosen.event.kind, when=when)
    completes_it = "day" in when.open and request.kind != "reminder" and (chosen.all_day or when.rrule)
    return replace(request, verb="move", title="", kind=None) if completes_it else request


def _as_change_of_a_series(context: AgentContext, request: Request) -> Request | None:
    """Read "from the 26th on, choir is always at eight" as a move, where there is such a series."""
    if not (request.title and request.when and scope_of(context.said) == "later"):
        return None
    since = next(
        (each for each in context.message.times(context.said) if each.day and not each.names_no_week), request.when
    )
    change = Request("move", "timeline", request.title, old_when=since, scope="later", confirm=request.confirm)
    matches = find_events(context, change).matches
    if not any(each.event.rrule and same_name(each.title, request.title) for each in matches):
        return None
    keeps_its_day = since == request.when and "BYDAY" not in (request.when.rrule or "")
    return replace(
        change, when=replace(request.when, rrule=None, open=frozenset({"day"})) if keeps_its_day else request.when
    )


def _same_half_of_day(context: AgentContext, chosen: Occurrence, request: Request) -> bool:
    asked = request.when and request.when.value
    return isinstance(asked, datetime) and (asked.hour < 12) == (wall(chosen.starts_at, context.zone).hour < 12)


def _read(context: AgentContext, request: Request) -> Result | None:
    words, when = context.words, request.when
    if request.kind == "briefing":
        return Result(lines=[briefing_for(context.db, context.pair, words, context.at)], read="timeline")
    focus = context.focus_on("timeline")
    if not (request.title or request.sure or (focus and focus.age <= TALK_IN_BETWEEN)):
        return None
    if when and when.day and when.last_day:
        found = list(
            islice(occurrences_on(context.db, context.pair.user_id, when.day, when.last_day, context.zone), 500)
        )
        found = [each for each in found if request.kind != "reminder" or asked_alarm_of(each)]
        found = [each for each in found if each.event.kind != "briefing"]
    else:
        found = find_events(context, Request("read", kind=request.kind, everything=True)).matches
        found = [each for each in found if each.over_at > context.at]
    if request.title:
        named = find_events(context, replace(request, old_when=when, everything=True)).matches
        if not named:
            return _nothing_found(context, request)
        found = named
    if not found:
        days = words.days(when.day, when.last_day) if when and when.day and when.last_day else None
        lines = [words.say("event.none_then", when=days) if days else words.say("event.none")]
    else:
        lines = [words.say("event.agenda"), *(f"- {words.entry(each)}" for each in found[:_MOST_SHOWN])]
        lines += [words.say("event.more")] if len(found) > _MOST_SHOWN else []
    only = found[0] if len(found) == 1 else None
    shown = {"store": "timeline", "id": only and str(only.event.id), "occurrence": only.key if only and when else None}
    return Result(lines=lines, focus=shown, read="timeline")


def _nothing_found(context: AgentContext, request: Request) -> Result | None:
    if request.verb == "alarm" and (ahead := _reminder_ahead(context, request)):
        return ahead
    if not request.sure:
        return None
    if request.title:
        return context.tell("event.none_named", title=request.title)
    old = request.old_when
    if old and old.day and old.last_day:
        return context.tell("event.none_then", when=context.words.days(old.day, old.last_day))
    return context.tell("event.none")


def _counted_from_the_focus(context: AgentContext, request: Request) -> Request | None:
    """After an appointment, "and the vet the same day at 3" has that one's day."""
    focus = context.focus_on("timeline")
    for chosen in find_events(context, Request("alarm")).matches[:1] if focus and focus.id else ():
        if request.when and (when := counted_from(chosen.day(context.zone), request.when, context.said)):
            return replace(request, when=when, lead_seconds=None, lead_at="")
    return None


def _reminder_ahead(context: AgentContext, request: Request) -> Result | None:
    """ "Remind me an hour before my flight on Friday at 9", where the flight is not in the calendar yet."""
    if request.title and (own := _counted_from_the_focus(context, request)):
        return new_events.book(context, replace(own, verb="create", kind="reminder"))
    mention = next(find_mentions(request.context or context.said_before, context.message), None)
    title, when = (
        request.title or (mention.title if mention else ""),
        request.when or (mention.when if mention else None),
    )
    return new_events.book(
        context,
        Request("create", "timeline", title, when=when, lead_seconds=request.lead_seconds, lead_at=request.lead_at),
    )


def _change(context: AgentContext, request: Request, chosen: Occurrence) -> Result | None:
    event = chosen.event
    if request.verb == "snooze":
        return _snooze(context, request, chosen)
    if request.verb == "tick":
        return Result([write_to("update", whole(event), done_payload(event))])
    if request.verb == "alarm" and request.nag_minutes:
        has_rung = event.last_alarm_at and context.focus and context.focus.reminded
        again = {"snoozed_until": context.at + timedelta(minutes=request.nag_minutes)} if has_rung else {}
        return Result([write_to("update", whole(event), {"nag_minutes": request.nag_minutes} | again)])
    if request.verb == "alarm":
        lead = new_events.lead_for(
            request, chosen.day(context.zone) if chosen.all_day else wall(chosen.starts_at, context.zone)
        )
        return Result([write_to("update", whole(event), {"remind_seconds_before": lead})])
    silences = request.verb == "delete" and request.kind == "reminder" and event.kind != "reminder" and alarm_of(chosen)
    if not silences and outbox.is_a_copy(context.db, event):
        return _not_changeable(context, chosen)
    if request.verb in ("rename", "change"):
        if not request.text:
            return context.ask("text", request, "new_name")
        renamed = {"title": request.text[:MAX_TITLE_CHARACTERS]}
        if request.scope == "later" and chosen.key:
            return Result(series_split.writes_from(event, chosen.key, renamed))
        return Result([write_to("update", whole(event), renamed)])
    if silences:
        return Result([write_to("update", whole(event), {"remind_seconds_before": None, "snoozed_until": None})])
    if request.verb not in ("delete", "move"):
        return None
    scope = _scope(context, request, chosen)
    if scope is None:
        return context.ask("scope", request, "scope", title=chosen.title, when=context.words.when(chosen))
    if scope == "later" and chosen.key:
        return _change_later_ones(context, request, chosen, chosen.key)
    request, chosen = replace(request, scope=scope), chosen if scope == "one" else replace(chosen, key=None)
    if request.verb == "move":
        return moves.move(context, request, chosen)
    return Result([write_to("delete", chosen, {})])


def _change_later_ones(context: AgentContext, request: Request, chosen: Occurrence, key: str) -> Result:
    """Move or delete an occurrence with all later ones. They move as that one would by itself."""
    if request.verb == "delete":
        return Result(series_split.writes_from(chosen.event, key, None))
    moved = moves.move(context, request, chosen)
    if not moved.writes:
        return moved
    times = {name: value for name, value in moved.writes[0].payload.items() if name != "occurrence"}
    return replace(moved, writes=series_split.writes_from(chosen.event, key, times))


def _scope(context: AgentContext, request: Request, chosen: Occurrence) -> Scope | None:
    """Return one occurrence or the whole series. None if that has to be asked."""
    if request.when and request.when.rrule and request.scope != "later" and not request.old_when:
        return "series"
    if not chosen.event.rrule or request.scope:
        return request.scope or "series"
    if request.old_when:
        return "series" if request.old_when.rrule else "one"
    focus = context.focus_on("timeline")
    if focus and focus.id == chosen.event.id and not request.title and not focus.reminded:
        return "one" if focus.occurrence else "series"
    return "series" if chosen.event.kind in ("reminder", "briefing", "birthday") else None


def _snooze(context: AgentContext, request: Request, chosen: Occurrence) -> Result:
    assert request.when is not None
    if unclear := new_events.question_about(context, request, request.when, needs_day=False):
        return unclear
    until = new_events.start_of(request.when, needs_hour=True)
    assert isinstance(until, datetime)
    event = chosen.event
    if event.kind == "reminder" and not event.rrule and not event.remind_seconds_before:
        return Result([write_to("update", whole(event), times_payload(until, None, context.zone))])
    return Result([write_to("update", whole(event), {"snoozed_until": clock.to_utc(until, context.zone)})])
