"""Gives an event, one date of a series or a whole series the time that a request names."""

from dataclasses import replace
from datetime import date, datetime, timedelta

from novaberg_app import clock
from novaberg_app.agents.context import AgentContext, Result
from novaberg_app.agents.timeline import new_events
from novaberg_app.language.requests import Request
from novaberg_app.language.requests.follow_ups import in_the_other_half
from novaberg_app.nlp.patterns import starts
from novaberg_app.timeline import series
from novaberg_app.timeline.occurrences import Occurrence, wall
from novaberg_app.timeline.payloads import moved_payload, times_payload, write_to
from novaberg_app.times import TimePhrase

_WEEK = timedelta(weeks=1)


def move(context: AgentContext, request: Request, chosen: Occurrence, *, in_its_own_week: bool = False) -> Result:
    event, when = chosen.event, request.when
    whole_series = bool(event.rrule) and chosen.key is None
    chosen = series.next_regular(event, context.at) if whole_series else chosen
    old = chosen.day(context.zone) if chosen.all_day else wall(chosen.starts_at, context.zone)
    # "Make it 15" counts minutes where a timer is meant.
    minutes = int(request.text) if request.text.isdecimal() and starts("timer", event.title) else 0
    if minutes or request.length_seconds:
        length = timedelta(seconds=minutes * 60 or request.length_seconds or 0)
        if event.kind != "reminder":
            return Result([write_to("update", chosen, times_payload(old, old + length, context.zone))])
        start: date = clock.to_local(context.at + length, context.zone)
    elif request.shift_seconds:
        start = old + timedelta(seconds=request.shift_seconds)
    elif other := _only_another_half(context, old):
        start, when = other, None
    elif when is None:
        return context.ask("time", request, "new_time", title=chosen.title)
    else:
        if when.rrule and not isinstance(when.value, datetime) and ("day" in when.open or when.rrule == "FREQ=DAILY"):
            when = replace(when, value=_day_of(old), open=frozenset())
        if when.day and when.last_day and "day" in when.open and (when.last_day - when.day).days == 6:
            same_weekday = timedelta(days=old.weekday())
            when = replace(when, value=when.value and when.value + same_weekday, until=None, open=when.open - {"day"})
        is_far_off = _day_of(old) - context.now.date() >= _WEEK and not whole_series
        if when.names_no_week and (in_its_own_week or is_far_off or request.scope == "later"):
            when = _in_the_week_of(_day_of(old), when, _first_day_open(context, request))
        if unclear := new_events.question_about(context, request, when, needs_day=False):
            return unclear
        start = _keeping_the_rest(old, when)
    if not whole_series and (past := new_events.question_if_past(context, request, start)):
        return past
    if request.confirm:
        return context.ask("yes_or_no", request, "move", title=chosen.title, when=context.words.moment(start))
    rule = when.rrule if when and chosen.key is None else None
    if whole_series and when and series.loses_weekdays(event, when, old, start):
        if not request.agreed:
            day = context.words.weekday(start)
            return context.ask("yes_or_no", request, "series_day", entry=context.words.entry(chosen), day=day)
        rule = rule or series.weekly_on(start)
    if whole_series:
        payload = series.moved_series(chosen, start, context.zone, context.at, rule)
    else:
        payload = moved_payload(chosen, start, context.zone) | ({"rrule": rule} if rule else {})
    if when and when.until and when.day:
        first = wall(payload["starts_at"], context.zone) if isinstance(start, datetime) else start
        payload |= times_payload(first, when.until + (_day_of(first) - when.day), context.zone)
    return Result([write_to("update", chosen, payload)])


def _only_another_half(context: AgentContext, old: date) -> datetime | None:
    corrects = context.focus and context.focus.age == 0 and not context.message.times(context.said)
    return in_the_other_half(old, context.said) if corrects and isinstance(old, datetime) else None


def _in_the_week_of(day: date, when: TimePhrase, earliest: date) -> TimePhrase:
    assert when.day is not None and when.value is not None
    meant = day + timedelta(days=when.day.weekday() - day.weekday())
    shift = meant + _WEEK * (meant < earliest) - when.day
    others = tuple(each + shift for each in when.alternatives)
    return replace(when, value=when.value + shift, until=when.until and when.until + shift, alternatives=others)


def _first_day_open(context: AgentContext, request: Request) -> date:
    """What is to change from a day on leaves the days before it alone."""
    since = request.old_when.day if request.old_when and request.scope == "later" else None
    return max(since or date.min, context.now.date())


def _day_of(moment: date) -> date:
    return moment.date() if isinstance(moment, datetime) else moment


def _keeping_the_rest(old: date, when: TimePhrase) -> date:
    """A move keeps the part that it does not mention. An open am/pm goes to the hour nearer the old one."""
    assert when.day is not None
    if not isinstance(when.value, datetime):
        hour = when.usual_time or (old.time() if isinstance(old, datetime) else None)
        return datetime.combine(when.day, hour) if hour and isinstance(old, datetime) else when.day
    if "am_pm" not in when.open and "day" not in when.open:
        return when.value
    hours = [each.time() for each in (when.value, *when.alternatives) if isinstance(each, datetime)]
    near = old.hour + old.minute / 60 if isinstance(old, datetime) else 13
    hour = min(hours, key=lambda each: abs(each.hour - near) + (3 if each.hour < 6 or each.hour > 20 else 0))
    return datetime.combine(_day_of(old) if "day" in when.open else when.day, hour)
