"""What a write to the timeline did, worded from the stored event."""

from datetime import timedelta
from itertools import islice

from novaberg_app import clock
from novaberg_app.agents.context import AgentContext
from novaberg_app.packs import Texts
from novaberg_app.store.models.actions import EventRow
from novaberg_app.store.models.calendars import CalendarRow
from novaberg_app.store.models.work import PendingWriteRow
from novaberg_app.store.snapshots import assign
from novaberg_app.timeline.alarms import alarm_of
from novaberg_app.timeline.occurrences import Occurrence, by_key, occurrences_between, occurrences_of, whole
from novaberg_app.times import recurrence

_IF_NO_END_IS_KNOWN = timedelta(minutes=30)
_HOLDS_UP_NOTHING_ELSE = ("calendar_empty", "calendar_refused", "calendar_unreadable", "calendar_changed")


def occurrence_written(context: AgentContext, write: PendingWriteRow) -> Occurrence | None:
    event = context.db.get(EventRow, write.target_id, populate_existing=True) if write.action != "delete" else None
    if event is None and write.before:
        assign(event := EventRow(), write.before)
    if event is None:
        return None
    if key := write.payload.get("occurrence"):
        return by_key(event, key)
    upcoming = next(occurrences_of(event, context.at), None) if event.rrule else None
    return Occurrence(event, event.title, upcoming.starts_at, upcoming.ends_at) if upcoming else whole(event)


def confirm_event(context: AgentContext, write: PendingWriteRow) -> str:
    written = occurrence_written(context, write)
    if written is None:
        return context.words.say("general.undone")
    return " ".join(filter(None, (_what_was_done(context, write, written), _delay(context, written.event))))


def _delay(context: AgentContext, event: EventRow) -> str | None:
    """Say so if it is known that the change cannot reach the event's calendar for now."""
    calendar = context.db.get(CalendarRow, event.calendar_id) if event.calendar_id else None
    if calendar is None or not calendar.writable:
        return None
    code = calendar.error_code or ("calendar_read_only" if calendar.read_only else None)
    if code is None or code in _HOLDS_UP_NOTHING_ELSE:
        return None
    return context.words.say("calendar.delayed", calendar=calendar.name, cause=cause_in_words(context.words, code))


def cause_in_words(texts: Texts, code: str | None) -> str:
    """Word why a calendar's server cannot be written to, from the error's code."""
    return texts.say(key if texts.knows(key := f"calendar_causes.{code}") else "calendar_causes.other")


def _what_was_done(context: AgentContext, write: PendingWriteRow, written: Occurrence) -> str:
    words = context.words
    alarm = alarm_of(written)
    if alarm and written.event.alarm_is_default and written.event.kind != "reminder" and alarm < context.at:
        alarm = None
    reminds = words.moment(clock.to_local(alarm, context.zone)) if alarm else None
    values = {"entry": words.entry(written), "title": written.title, "when": words.when(written)}
    changed, reminder = write.payload, written.event.kind == "reminder"
    nagging = words.say("event.nagging", count=written.event.nag_minutes) if changed.get("nag_minutes") else ""
    if write.action == "delete":
        return words.say("event.skipped" if written.key else "event.deleted", **values)
    if write.action == "create" or "starts_at" in changed:
        if written.event.kind == "briefing":
            return words.say("briefing.created", **values)
        if reminder:
            return f"{words.say('event.reminder_created', **values)} {nagging}".strip()
        known = write.before and write.before["source"] != "implicit"
        key = "moved" if write.action != "create" else "already" if known else "created"
        also = [words.say("event.alarm", when=reminds)] if reminds else []
        return " ".join([words.say(f"event.{key}", **values), *also, *_clashes(context, written)])
    if changed.get("rrule") and (last := _last_of(written.event)):
        return words.say("event.ends", title=written.title, when=words.when(last))
    if nagging:
        return nagging
    if snoozed := written.event.snoozed_until if changed.get("snoozed_until") else None:
        return words.say(
            "event.alarm_set", title=written.title, when=words.moment(clock.to_local(snoozed, context.zone))
        )
    if "done" in changed and written.event.kind not in ("reminder", "deadline"):
        return words.say("event.alarm_done", **values)
    if "remind_seconds_before" in changed and not changed.get("alarm_is_default"):
        return words.say("event.alarm_set" if reminds else "event.alarm_off", title=written.title, when=reminds)
    return words.say("event.done" if "done" in changed else "event.renamed", **values)


def _last_of(event: EventRow) -> Occurrence | None:
    until = recurrence.until_of(event.rrule or "", event.timezone)
    since = until and clock.to_utc(until, event.timezone) - timedelta(days=800)
    return max(occurrences_of(event, since), key=lambda each: each.starts_at, default=None) if since else None


def _clashes(context: AgentContext, new: Occurrence) -> list[str]:
    if new.all_day or new.event.kind != "appointment":
        return []
    end = new.ends_at or new.starts_at + _IF_NO_END_IS_KNOWN
    near = islice(occurrences_between(context.db, context.pair.user_id, new.starts_at - _IF_NO_END_IS_KNOWN, end), 200)
    others = [
        context.words.entry(old)
        for old in near
        if old.event.id != new.event.id
        and old.event.kind == "appointment"
        and not old.all_day
        and (old.ends_at or old.starts_at + _IF_NO_END_IS_KNOWN) > new.starts_at
    ]
    return [context.words.say("event.clash", entries=context.words.listed(others[:3]))] if others else []
