"""Carries out requests about events that are already there."""

from dataclasses import replace
from datetime import datetime, timedelta
from itertools import islice

from novaberg_app import clock, packs
from novaberg_app.agents.context import AgentContext, Result
from novaberg_app.agents.deciding import as_ordered, decided
from novaberg_app.agents.timeline import booking, moving, splitting
from novaberg_app.agents.timeline.alarms import alarm_of, asked_alarm_of
from novaberg_app.agents.timeline.briefing import briefing_for
from novaberg_app.agents.timeline.finding import find_events, option_for, pinned
from novaberg_app.agents.timeline.occurrences import Occurrence, occurrences_of, occurrences_on, wall, whole
from novaberg_app.agents.timeline.offers import offer_event
from novaberg_app.agents.timeline.payloads import done_payload, times_payload, write_to
from novaberg_app.domain.event import MAX_TITLE_CHARACTERS
from novaberg_app.language.names import same_name
from novaberg_app.language.requests import Request
from novaberg_app.language.requests.follow_ups import counted_from
from novaberg_app.language.requests.mentions import find_mentions
from novaberg_app.language.requests.moves import scope_of
from novaberg_app.language.requests.request import Scope
from novaberg_app.language.requests.words import has

_MOST_SHOWN = 15
_MOST_OFFERED = 8
_ONCE_MORE = packs.words("leads.once_more")
_POINTS_BACK = packs.words("timeline_agent.points_back")


def handle(desk: AgentContext, request: Request) -> Result | None:
    """Take a request as ordered. None if the words turn out to be no request."""
    return decided(desk, as_ordered(request), resolve, offer_event)


def resolve(desk: AgentContext, request: Request) -> Result | None:
    """Find what the request would come to. Whether that is done is not decided here."""
    if request.verb == "create":
        return _create(desk, _counted_from_the_focus(desk, request) or request)
    if request.verb == "read":
        return _read(desk, request)
    focus = desk.focus_on("timeline")
    if request.verb in ("snooze", "tick") and not request.title and not (focus and focus.reminded and focus.age == 0):
        return None
    if request.verb == "alarm" and request.when:
        found = find_events(desk, replace(request, old_when=request.when))
    else:
        found = find_events(desk, request)
    if not found.matches:
        return _nothing_found(desk, request)
    own = [each for each in found.matches if not each.event.calendar_id]
    if not own and request.verb in ("delete", "move", "rename", "change") and request.kind != "reminder":
        return desk.tell("event.subscribed", title=found.matches[0].title) if request.sure or request.title else None
    if request.everything and request.verb == "delete" and len(found.matches) > 1 and request.scope != "later" and own:
        single_dates = request.old_when is not None
        writes = [write_to("delete", each if single_dates else whole(each.event), {}) for each in own]
        return Result(writes, target="named" if request.target else "several")
    if len({splitting.series_of(each.event) for each in found.matches}) > 1:
        options = [option_for(desk, each) for each in found.matches[:_MOST_OFFERED]]
        return desk.ask_which(replace(request, store="timeline"), options)
    chosen = found.matches[0]
    result = _with_other_parts(desk, request, chosen, _change(desk, pinned(desk, request, chosen), chosen))
    if result and result.question and found.target in ("guessed", "several"):
        # The answer to "only this once?" is no yes to the change itself.
        result.question = replace(result.question, request=replace(result.question.request, confirm=True))
    return result and replace(result, target=found.target)


def _with_other_parts(desk: AgentContext, request: Request, chosen: Occurrence, result: Result | None) -> Result | None:
    """A series that was split is several rows, and what is done to all its dates, or all later ones, reaches each."""
    if (
        not result
        or not result.writes
        or "occurrence" in result.writes[0].payload
        or request.verb in ("snooze", "tick")
    ):
        return result
    in_own_week = request.when and (request.when.names_no_week or "day" in request.when.open)
    for part in splitting.other_parts(desk.db, chosen.event, later=request.scope == "later"):
        upcoming = next(occurrences_of(part, desk.at), None)
        if request.verb != "move":
            more = _change(desk, replace(request, scope="series"), upcoming or whole(part))
        elif upcoming and (in_own_week or not request.when):
            more = moving.move(desk, replace(request, agreed=True, confirm=False), whole(part), in_its_own_week=True)
        else:
            continue
        result.writes += more.writes if more else []
    return result


def _create(desk: AgentContext, request: Request) -> Result | None:
    if (change := _as_change_of_a_series(desk, request)) and (result := resolve(desk, change)):
        return result
    focus = desk.focus_on("timeline")
    if focus and focus.id and focus.age == 0 and not focus.reminded and request.when:
        for chosen in find_events(desk, Request("alarm")).matches:
            if not request.title or same_name(request.title, chosen.title):
                request = _going_on_from(desk, request, chosen)
        if request.verb == "move":
            return resolve(desk, request)
    if request.kind == "reminder" and not request.title and focus and focus.id and focus.age == 0:
        # "Remind me again at 5" after a reminder, or "remind me of that at 5" after a booking.
        for chosen in find_events(desk, Request("alarm")).matches:
            if focus.reminded and request.when:
                return _snooze(desk, request, chosen)
            if has(_POINTS_BACK, desk.said):
                request = replace(request, title=chosen.title)
    if request.kind == "briefing":
        # A second wish for one at the same days means another hour, and not two briefings.
        rule = request.when and request.when.rrule
        for chosen in find_events(desk, Request("read", everything=True)).matches:
            if (chosen.event.kind, chosen.event.rrule) == ("briefing", rule) and _same_half_of_day(
                desk, chosen, request
            ):
                moved = moving.move(desk, replace(request, scope="series"), replace(chosen, key=None))
                return replace(moved, target="named")
    return booking.book(desk, request)


def _going_on_from(desk: AgentContext, request: Request, chosen: Occurrence) -> Request:
    """A time with no title of its own is for the last event once more, or else gives it its hour or its rhythm."""
    when = request.when
    assert when is not None
    if has(_ONCE_MORE, desk.said):
        if when.day and not (isinstance(when.value, datetime) or when.usual_time or chosen.all_day):
            when = replace(when, value=datetime.combine(when.day, wall(chosen.starts_at, desk.zone).time()))
        return replace(request, title=chosen.title, kind=chosen.event.kind, when=when)
    completes_it = "day" in when.open and request.kind != "reminder" and (chosen.all_day or when.rrule)
    return replace(request, verb="move", title="", kind=None) if completes_it else request


def _as_change_of_a_series(desk: AgentContext, request: Request) -> Request | None:
    """Read "from the 26th on, choir is always at eight" as a move, where there is such a series."""
    if not (request.title and request.when and scope_of(desk.said) == "later"):
        return None
    since = next((each for each in desk.setting.times(desk.said) if each.day and not each.names_no_week), request.when)
    change = Request("move", "timeline", request.title, old_when=since, scope="later", confirm=request.confirm)
    matches = find_events(desk, change).matches
    if not any(each.event.rrule and same_name(each.title, request.title) for each in matches):
        return None
    keeps_its_day = since == request.when and "BYDAY" not in (request.when.rrule or "")
    return replace(
        change, when=replace(request.when, rrule=None, open=frozenset({"day"})) if keeps_its_day else request.when
    )


def _same_half_of_day(desk: AgentContext, chosen: Occurrence, request: Request) -> bool:
    asked = request.when and request.when.value
    return isinstance(asked, datetime) and (asked.hour < 12) == (wall(chosen.starts_at, desk.zone).hour < 12)


def _read(desk: AgentContext, request: Request) -> Result | None:
    words, when = desk.words, request.when
    if request.kind == "briefing":
        return Result(lines=[briefing_for(desk.db, desk.pair, words, desk.at)], read="timeline")
    if (
        not request.title
        and not request.sure
        and not (desk.focus_on("timeline") and desk.focus and desk.focus.age == 0)
    ):
        return None
    if when and when.day and when.last_day:
        found = list(islice(occurrences_on(desk.db, desk.pair.user_id, when.day, when.last_day, desk.zone), 500))
        found = [each for each in found if request.kind != "reminder" or asked_alarm_of(each)]
        found = [each for each in found if each.event.kind != "briefing"]
    else:
        found = find_events(desk, Request("read", kind=request.kind, everything=True)).matches
        found = [each for each in found if each.over_at > desk.at]
    if request.title:
        named = find_events(desk, replace(request, old_when=when, everything=True)).matches
        if not named:
            return _nothing_found(desk, request)
        found = named
    if not found:
        days = words.days(when.day, when.last_day) if when and when.day and when.last_day else None
        lines = [words.say("event.none_then", when=days) if days else words.say("event.none")]
    else:
        lines = [words.say("event.agenda"), *(f"- {words.entry(each)}" for each in found[:_MOST_SHOWN])]
        lines += [words.say("event.more")] if len(found) > _MOST_SHOWN else []
    only = found[0] if len(found) == 1 else None
    focus = {"store": "timeline", "id": only and str(only.event.id), "occurrence": only.key if only and when else None}
    return Result(lines=lines, focus=focus, read="timeline")


def _nothing_found(desk: AgentContext, request: Request) -> Result | None:
    if request.verb == "alarm" and (ahead := _reminder_ahead(desk, request)):
        return ahead
    if not request.sure:
        return None
    if request.title:
        return desk.tell("event.none_named", title=request.title)
    old = request.old_when
    if old and old.day and old.last_day:
        return desk.tell("event.none_then", when=desk.words.days(old.day, old.last_day))
    return desk.tell("event.none")


def _counted_from_the_focus(desk: AgentContext, request: Request) -> Request | None:
    """After an appointment, "and the vet the same day at 3" has that one's day."""
    focus = desk.focus_on("timeline")
    for chosen in find_events(desk, Request("alarm")).matches[:1] if focus and focus.id else ():
        if request.when and (when := counted_from(chosen.day(desk.zone), request.when, desk.said)):
            return replace(request, when=when, lead_seconds=None, lead_at="")
    return None


def _reminder_ahead(desk: AgentContext, request: Request) -> Result | None:
    """ "Remind me an hour before my flight on Friday at 9", where the flight is not in the calendar yet."""
    if request.title and (own := _counted_from_the_focus(desk, request)):
        return booking.book(desk, replace(own, verb="create", kind="reminder"))
    mention = next(find_mentions(request.context or desk.said_before, desk.setting), None)
    title, when = (
        request.title or (mention.title if mention else ""),
        request.when or (mention.when if mention else None),
    )
    return booking.book(
        desk,
        Request("create", "timeline", title, when=when, lead_seconds=request.lead_seconds, lead_at=request.lead_at),
    )


def _change(desk: AgentContext, request: Request, chosen: Occurrence) -> Result | None:
    event = chosen.event
    if request.verb == "snooze":
        return _snooze(desk, request, chosen)
    if request.verb == "tick":
        return Result([write_to("update", whole(event), done_payload(event))])
    if request.verb == "alarm" and request.nag_minutes:
        has_rung = event.last_alarm_at and desk.focus and desk.focus.reminded
        again = {"snoozed_until": desk.at + timedelta(minutes=request.nag_minutes)} if has_rung else {}
        return Result([write_to("update", whole(event), {"nag_minutes": request.nag_minutes} | again)])
    if request.verb == "alarm":
        lead = booking.lead_for(request, chosen.day(desk.zone) if chosen.all_day else wall(chosen.starts_at, desk.zone))
        return Result([write_to("update", whole(event), {"remind_seconds_before": lead})])
    silences = request.verb == "delete" and request.kind == "reminder" and event.kind != "reminder" and alarm_of(chosen)
    if event.calendar_id and not silences:
        return desk.tell("event.subscribed", title=chosen.title)
    if request.verb in ("rename", "change"):
        if not request.text:
            return desk.ask("text", request, "new_name")
        renamed = {"title": request.text[:MAX_TITLE_CHARACTERS]}
        if request.scope == "later" and chosen.key:
            return Result(splitting.writes_from(event, chosen.key, renamed))
        return Result([write_to("update", whole(event), renamed)])
    if silences:
        return Result([write_to("update", whole(event), {"remind_seconds_before": None, "snoozed_until": None})])
    if request.verb not in ("delete", "move"):
        return None
    scope = _scope(desk, request, chosen)
    if scope is None:
        return desk.ask("scope", request, "scope", title=chosen.title, when=desk.words.when(chosen))
    if scope == "later" and chosen.key:
        return _change_later_ones(desk, request, chosen, chosen.key)
    request, chosen = replace(request, scope=scope), chosen if scope == "one" else replace(chosen, key=None)
    if request.verb == "move":
        return moving.move(desk, request, chosen)
    return Result([write_to("delete", chosen, {})])


def _change_later_ones(desk: AgentContext, request: Request, chosen: Occurrence, key: str) -> Result:
    """Move or delete an occurrence with all later ones. They move as that one would by itself."""
    if request.verb == "delete":
        return Result(splitting.writes_from(chosen.event, key, None))
    moved = moving.move(desk, request, chosen)
    if not moved.writes:
        return moved
    times = {name: value for name, value in moved.writes[0].payload.items() if name != "occurrence"}
    return replace(moved, writes=splitting.writes_from(chosen.event, key, times))


def _scope(desk: AgentContext, request: Request, chosen: Occurrence) -> Scope | None:
    """Return one occurrence or the whole series. None if that has to be asked."""
    if not chosen.event.rrule or request.scope:
        return request.scope or "series"
    if request.old_when:
        return "series" if request.old_when.rrule else "one"
    focus = desk.focus_on("timeline")
    if focus and focus.id == chosen.event.id and not request.title and not focus.reminded:
        return "one" if focus.occurrence else "series"
    return (
        "series"
        if chosen.event.kind in ("reminder", "briefing", "birthday") or (request.when and request.when.rrule)
        else None
    )


def _snooze(desk: AgentContext, request: Request, chosen: Occurrence) -> Result:
    assert request.when is not None
    if unclear := booking.question_about(desk, request, request.when, needs_day=False):
        return unclear
    until = booking.start_of(request.when, needs_hour=True)
    assert isinstance(until, datetime)
    event = chosen.event
    if event.kind == "reminder" and not event.rrule and not event.remind_seconds_before:
        return Result([write_to("update", whole(event), times_payload(until, None, desk.zone))])
    return Result([write_to("update", whole(event), {"snoozed_until": clock.to_utc(until, desk.zone)})])
