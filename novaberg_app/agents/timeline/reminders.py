"""Delivers the reminders that are due. The turn and the event's new state are one transaction, so each fires once."""

import logging
import threading
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from uuid import UUID

from sqlalchemy import func, select
from sqlalchemy.dialects.postgresql import aggregate_order_by
from sqlalchemy.orm import Session

from novaberg_app import clock
from novaberg_app.agents.date_words import Words
from novaberg_app.agents.timeline.briefing import briefing_for
from novaberg_app.channels.lanes import Lanes
from novaberg_app.channels.outbox import queue_notification
from novaberg_app.errors import NotFound
from novaberg_app.settings import Settings
from novaberg_app.store.characters import find_pair, pair_by_id
from novaberg_app.store.database import DATABASE_AWAY, Database, lock_user
from novaberg_app.store.models.actions import EventRow
from novaberg_app.store.models.people import UserRow
from novaberg_app.store.turns import add_turn
from novaberg_app.timeline import alarms
from novaberg_app.timeline.occurrences import EARLIEST, Occurrence, whole

log = logging.getLogger(__name__)

_LATE = timedelta(minutes=1)
_NAGS_FOR, _NAGS_AT_NIGHT_FOR = timedelta(days=7), timedelta(hours=2)
_AT_ONCE = 500
_INSTANT = timedelta(microseconds=1)
_BRIEFING_KEEPS = timedelta(hours=4)
# A clock that is set back by less than this makes nothing ring twice.
_CLOCK_SET_BACK = timedelta(hours=2)
# A move to the west can put the last alarm this far ahead, so a new process must take no less for a wrong clock.
_BETWEEN_ZONES = timedelta(hours=27)
_PAUSE_AFTER_FAILURE = timedelta(minutes=1)
# Not in the event's row, since writing to that may be the very thing that fails.
_failed_at: dict[UUID, datetime] = {}
_polled_at: dict[Database, datetime] = {}
_lanes = Lanes("Reminding")


def deliver_due(database: Database, settings: Settings, now: datetime) -> None:
    """Deliver what is due. A reminder that fails stays due, is tried again in a minute, and holds up no other."""
    for user_id, event_ids in _due(database, now).items():
        _deliver_all(database, settings, user_id, event_ids, now)


def start_delivering(database: Database, settings: Settings, now: datetime) -> list[threading.Thread]:
    """Deliver in a thread for each user, so that nobody waits for another's costly rule or locked data."""
    due = {user_id: ids for user_id, ids in _due(database, now).items() if not _lanes.is_busy(user_id)}
    return [
        _lanes.start(user_id, partial(_deliver_all, database, settings, user_id, ids, now))
        for user_id, ids in due.items()
    ]


def _due(database: Database, now: datetime) -> dict[UUID, list[UUID]]:
    before, _polled_at[database] = _polled_at.get(database), now
    if before is None or before - now > _CLOCK_SET_BACK:
        _forget_the_future(database, now, _CLOCK_SET_BACK if before else _BETWEEN_ZONES)
    for event_id, at in list(_failed_at.items()):
        if not at <= now < at + _PAUSE_AFTER_FAILURE:
            _failed_at.pop(event_id, None)
    query = select(EventRow.user_id, func.array_agg(aggregate_order_by(EventRow.id, EventRow.next_alarm_at)))
    query = query.where(EventRow.next_alarm_at <= now, EventRow.id.not_in(list(_failed_at))).group_by(EventRow.user_id)
    with database.transaction() as db:
        found = db.execute(query.order_by(func.min(EventRow.next_alarm_at))).all()
    return {user_id: list(event_ids[:_AT_ONCE]) for user_id, event_ids in found}


def _deliver_all(database: Database, settings: Settings, user_id: UUID, event_ids: list[UUID], now: datetime) -> None:
    for event_id in event_ids:
        try:
            with database.transaction() as db:
                _deliver(db, settings, user_id, event_id, now)
        except NotFound:
            continue  # The user was erased in the meantime.
        except DATABASE_AWAY:
            raise
        except Exception:
            log.exception("The reminder of event %s failed", event_id)
            _failed_at[event_id] = now


def _deliver(db: Session, settings: Settings, user_id: UUID, event_id: UUID, now: datetime) -> None:
    lock_user(db, user_id)
    event = db.get(EventRow, event_id)
    if event is None or event.next_alarm_at is None or event.next_alarm_at > now:
        return
    user = db.get_one(UserRow, user_id)
    rung, upcoming = _what_to_ring(event, user.timezone, now)
    if rung:
        event.last_alarm_at = rung[0]
    if event.snoozed_until and event.snoozed_until <= now:
        is_night = event.nag_minutes and now - event.snoozed_until > _LATE and user.is_quiet_at(now)
        # The alarm that was snoozed is the last one delivered.
        last = alarms.first_alarm_after(event, (event.last_alarm_at or event.snoozed_until) - _INSTANT)
        rung = rung or (None if is_night else (event.snoozed_until, last[1] if last else whole(event)))
        event.snoozed_until = None
    if rung and not (event.kind == "briefing" and now - rung[0] > _BRIEFING_KEEPS):
        _ring(db, settings, event, *rung, now)
    if event.nag_minutes and event.kind != "briefing" and not event.snoozed_until:
        event.snoozed_until = _next_nag(user, event, now)
    event.next_alarm_at = upcoming
    alarms.schedule(event, now)
    if upcoming:
        _deliver(db, settings, user_id, event_id, now)


def _what_to_ring(event: EventRow, zone: str, now: datetime) -> tuple[alarms.Alarm | None, datetime | None]:
    """Return the regular alarm to deliver, and the time of another that is due after it.

    After an outage, the earlier days get one late notice for the last of them, and today's alarm its own.
    """
    assert event.next_alarm_at is not None
    is_snoozed = event.next_alarm_at == event.snoozed_until
    since = max(
        event.next_alarm_at, (event.last_alarm_at + _INSTANT) if is_snoozed and event.last_alarm_at else EARLIEST
    )
    latest = alarms.last_alarm_between(event, since, now)
    midnight = clock.start_of_day(clock.to_local(now, zone).date(), zone)
    if latest and latest[0] >= midnight and (earlier := alarms.last_alarm_between(event, since, midnight - _INSTANT)):
        return earlier, latest[0]
    return latest or (None if is_snoozed else (event.next_alarm_at, whole(event))), None


def _ring(
    db: Session, settings: Settings, event: EventRow, due: datetime, occurrence: Occurrence, now: datetime
) -> None:
    pair = pair_by_id(db, event.character_id) if event.character_id else find_pair(db, event.user_id)
    words = Words(event.language or pair.language, pair.timezone, now)
    if event.kind == "briefing":
        # With no event, nothing offers "Done" and "Snooze" for it.
        turn = add_turn(db, pair, "assistant", briefing_for(db, pair, words, now), now, origin="reminder")
    else:
        plan = {"focus": {"store": "timeline", "id": str(event.id), "occurrence": occurrence.key}}
        text = _text(words, occurrence, due, now)
        turn = add_turn(db, pair, "assistant", text, now, origin="reminder", event_id=event.id, plan=plan)
    queue_notification(db, settings, turn)


def _forget_the_future(database: Database, now: datetime, leeway: timedelta) -> None:
    """What rang while the clock was far ahead rings again at its real time."""
    ahead = EventRow.last_alarm_at > now + leeway
    with database.transaction() as db:
        found = db.execute(select(EventRow.user_id, EventRow.id).where(ahead)).all()
    for user_id, event_id in found:
        with suppress(NotFound), database.transaction() as db:
            lock_user(db, user_id)
            for event in db.scalars(select(EventRow).where(EventRow.id == event_id, ahead)):
                event.last_alarm_at = event.next_alarm_at = event.snoozed_until = None
                alarms.schedule(event, now)


def _next_nag(user: UserRow, event: EventRow, now: datetime) -> datetime | None:
    """It rests in the quiet hours, unless it was set for them, and gives up after some days."""
    first, again = event.last_alarm_at or now, now + timedelta(minutes=event.nag_minutes or 0)
    if again - first > _NAGS_FOR:
        return None
    if not user.is_quiet_at(again) or (user.is_quiet_at(first) and again - first < _NAGS_AT_NIGHT_FOR):
        return again
    local = clock.to_local(again, user.timezone)
    morning = datetime.combine(local.date() + timedelta(days=local.time() >= user.quiet_until), user.quiet_until)
    return clock.to_utc(morning, user.timezone)


def _text(words: Words, occurrence: Occurrence, due: datetime, now: datetime) -> str:
    if occurrence.event.kind == "reminder" and not occurrence.event.remind_seconds_before:
        text = words.say("reminder.now", title=occurrence.title)
    else:
        text = words.say("reminder.ahead", title=occurrence.title, when=words.when(occurrence))
    if now - due > _LATE:
        text += " " + words.say("reminder.late", when=words.moment(clock.to_local(due, words.zone)))
    return text
