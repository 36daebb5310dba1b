"""New events: a write if title and time are clear, and a question if not."""

from dataclasses import replace
from datetime import date, datetime, time, timedelta

from novaberg_app import clock
from novaberg_app.agents.context import AgentContext, Result
from novaberg_app.domain.event import MAX_TITLE_CHARACTERS, RINGING
from novaberg_app.domain.write import Source, Write
from novaberg_app.language.requests import Request
from novaberg_app.timeline.alarms import TIME_IF_UNSAID
from novaberg_app.timeline.payloads import keeping_the_hour, times_payload
from novaberg_app.times import TimePhrase

_JUST_NOW = timedelta(minutes=1)
_LAST_YEAR = 2200
# For "that morning" before something that is earlier still.
_LEAST_LEAD_SECONDS = 1800.0


def book(context: AgentContext, request: Request, source: Source = "explicit") -> Result:
    reminder, when = request.kind in RINGING, request.when
    if when is None:
        key = "reminder_when" if reminder else "when" if request.title else "when_untitled"
        return context.ask("time", request, key, title=request.title)
    if unclear := question_about(context, request, when, needs_day=not reminder):
        return unclear
    start = start_of(when, reminder)
    if (
        not when.rrule
        and request.kind != "birthday"
        and (past := question_if_past(context, request, when.until or start))
    ):
        return past
    if not request.title and not reminder:
        return context.ask("title", request, "title")
    # What was asked to ring must not wait for a name. The answer gives it one.
    naming = None if request.title else context.ask("title", Request("rename", "timeline"), "reminder_title").question
    request = replace(request, title=request.title or context.words.say("reminder.plain"))
    if request.confirm:
        key = "remind" if reminder else "add"
        return context.ask("yes_or_no", request, key, title=request.title, when=context.words.moment(start))
    payload = times_payload(start, None if reminder else when.until, when.zone or context.zone) | {
        "kind": request.kind or "appointment",
        "title": request.title[:MAX_TITLE_CHARACTERS],
        "language": context.language,
    }
    if rule := when.rrule or ("FREQ=YEARLY" if request.kind == "birthday" and payload["all_day"] else None):
        payload["rrule"] = rule
        if isinstance(start, datetime) and not when.zone:
            payload |= keeping_the_hour(payload, start.replace(tzinfo=None))
    if request.nag_minutes:
        payload["nag_minutes"] = request.nag_minutes
    if request.lead_seconds is not None:
        payload["remind_seconds_before"] = lead_for(request, start)
    return Result([Write("timeline", "create", payload, source)], question=naming)


def start_of(when: TimePhrase, needs_hour: bool) -> date | datetime:
    assert when.value is not None
    if isinstance(when.value, datetime) or not needs_hour:
        return when.value
    return datetime.combine(when.value, when.usual_time or TIME_IF_UNSAID)


def lead_for(request: Request, start: date | datetime) -> float:
    """Return the seconds from the alarm to the start. "The day before" an all-day event is not at midnight."""
    seconds = request.lead_seconds or 0
    if isinstance(start, datetime) and not request.lead_at:
        return seconds
    rings_at = time.fromisoformat(request.lead_at) if request.lead_at else TIME_IF_UNSAID
    begins = datetime.combine(date.min, start.time() if isinstance(start, datetime) else time.min)
    lead = seconds + (begins - datetime.combine(date.min, rings_at)).total_seconds()
    return max(lead, _LEAST_LEAD_SECONDS) if isinstance(start, datetime) else lead


def question_about(context: AgentContext, request: Request, when: TimePhrase, needs_day: bool) -> Result | None:
    """An open am/pm or "next Friday" takes its likeliest reading, which the confirmation then spells out."""
    if when.day is None or when.day.year > _LAST_YEAR:
        return context.ask("time", replace(request, when=None), "invalid")
    for doubt in ("weekday", "date_order"):
        if doubt in when.open:
            days = (each.date() if isinstance(each, datetime) else each for each in (when.day, *when.alternatives))
            options = context.words.listed(dict.fromkeys(context.words.dated(day) for day in days), "or")
            return context.ask("time", replace(request, when=_without_day(when)), doubt, options=options)
    hour_alone = isinstance(when.value, datetime) and when.last_day == when.day and not when.rrule
    if "day" in when.open and (needs_day or not hour_alone):
        return context.ask("time", request, "day")
    return None


def question_if_past(context: AgentContext, request: Request, moment: date | datetime) -> Result | None:
    if isinstance(moment, datetime):
        past = clock.to_utc(moment, context.zone) < context.at - _JUST_NOW
    else:
        past = moment < context.now.date()
    if not past:
        return None
    dated_today = (
        request.when and request.when.day == context.now.date() and not isinstance(request.when.value, datetime)
    )
    if dated_today:
        return context.ask("time", request, "reminder_when")
    when = request.when and _without_day(request.when)
    return context.ask("time", replace(request, when=when), "past", when=context.words.moment(moment))


def _without_day(when: TimePhrase) -> TimePhrase | None:
    return replace(when, open=frozenset({"day"}), alternatives=()) if isinstance(when.value, datetime) else None
