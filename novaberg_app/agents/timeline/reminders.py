"""Delivers the reminders that are due. The turn and the event's new state are one transaction, so each fires once."""

import logging
import threading
from datetime import datetime, timedelta
from functools import partial
from uuid import UUID

from sqlalchemy import func, select
from sqlalchemy.dialects.postgresql import aggregate_order_by
from sqlalchemy.orm import Session

from novaberg_app import clock
from novaberg_app.agents.describing import Words
from novaberg_app.agents.timeline import alarms
from novaberg_app.agents.timeline.briefing import briefing_for
from novaberg_app.agents.timeline.occurrences import Occurrence, whole
from novaberg_app.channels.lanes import Lanes
from novaberg_app.channels.outbox import queue_notification
from novaberg_app.errors import NotFound
from novaberg_app.settings import Settings
from novaberg_app.store.characters import find_pair, pair_by_id
from novaberg_app.store.database import DATABASE_AWAY, Database, lock_user
from novaberg_app.store.models.actions import EventRow
from novaberg_app.store.models.people import UserRow
from novaberg_app.store.turns import add_turn

log = logging.getLogger(__name__)

_LATE = timedelta(minutes=1)
_NAGS_FOR, _NAGS_AT_NIGHT_FOR = timedelta(days=7), timedelta(hours=2)
_AT_ONCE = 500
_PAUSE_AFTER_FAILURE = timedelta(minutes=1)
# Not in the event's row, since writing to that may be the very thing that fails.
_failed_at: dict[UUID, datetime] = {}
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
    due = event.next_alarm_at
    pair = pair_by_id(db, event.character_id) if event.character_id else find_pair(db, user_id)
    snoozed = due == event.snoozed_until
    # The alarm that was snoozed is the last one delivered.
    found = alarms.first_alarm_after(event, ((snoozed and event.last_alarm_at) or due) - timedelta(microseconds=1))
    occurrence = found[1] if found else whole(event)
    words = Words(event.language or pair.language, pair.timezone, now)
    if event.kind == "briefing":
        # With no event, nothing offers "Done" and "Snooze" for it.
        turn = add_turn(db, pair, "assistant", briefing_for(db, pair, words, now), now, origin="reminder")
    else:
        text, plan = (
            _text(words, occurrence, due, now),
            {"focus": {"store": "timeline", "id": str(event.id), "occurrence": occurrence.key}},
        )
        turn = add_turn(db, pair, "assistant", text, now, origin="reminder", event_id=event.id, plan=plan)
    queue_notification(db, settings, turn)
    if event.snoozed_until and event.snoozed_until <= now:
        event.snoozed_until = None
    # After an outage a series is delivered once, however many of its alarms were missed.
    while (missed := alarms.first_alarm_after(event, due - timedelta(microseconds=1))) and missed[0] <= now:
        event.last_alarm_at = missed[0]
        due = max(missed[0], now - _LATE) + timedelta(microseconds=1)
    if event.nag_minutes and event.kind != "briefing" and not event.snoozed_until:
        event.snoozed_until = _next_nag(db.get_one(UserRow, user_id), event, now)
    event.next_alarm_at = None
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
