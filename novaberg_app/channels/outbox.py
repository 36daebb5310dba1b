"""Delivers turns to channels, at least once and in order. Each user's channel has a thread of its own."""

import logging
import threading
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial
from uuid import UUID

import requests
from sqlalchemy import ColumnElement, and_, func, select, update
from sqlalchemy.orm import Session

from novaberg_app.channels.answers import quick_answers
from novaberg_app.channels.channel import Channel, Destination, Outgoing, Rejected, Undelivered
from novaberg_app.channels.kinds import channel_kinds
from novaberg_app.channels.kinds.webhook import operators_destination
from novaberg_app.channels.lanes import Lanes
from novaberg_app.channels.sources import listed_sources
from novaberg_app.errors import NovabergError
from novaberg_app.outbound import Unreachable, cause_of_failure
from novaberg_app.settings import Settings
from novaberg_app.store.characters import pair_by_id
from novaberg_app.store.database import Database
from novaberg_app.store.models.actions import NotificationRow
from novaberg_app.store.models.channels import ChannelRow
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.vault import Vault, WrongKey

log = logging.getLogger(__name__)

_LEASE = timedelta(seconds=15)
_LONGEST_WAIT_SECONDS = 600
_TRIES = 150  # about a day
_lanes = Lanes("Delivering")


@dataclass(frozen=True)
class _Delivery:
    id: UUID
    tries: int
    parts_sent: int
    channel: Channel
    to: Destination
    message: Outgoing


def queue_notification(db: Session, settings: Settings, turn: TurnRow) -> None:
    """Queue a turn for each of its user's channels. Call it in the transaction that adds the turn."""
    linked = select(ChannelRow.id).where(ChannelRow.user_id == turn.user_id, ChannelRow.address.is_not(None))
    for channel_id in (*db.scalars(linked), *([None] if settings.notify_url else [])):
        db.add(NotificationRow(user_id=turn.user_id, turn_id=turn.id, channel_id=channel_id))


def start_sending(database: Database, settings: Settings) -> list[threading.Thread]:
    """Start on what is due, and return at once."""
    due = select(NotificationRow.user_id, NotificationRow.channel_id).where(is_owed(settings), _is_due()).distinct()
    with database.transaction() as db:
        lanes = [(row.user_id, row.channel_id) for row in db.execute(due)]
    return [_lanes.start(lane, partial(_send_all, database, settings, *lane)) for lane in lanes]


def send_queued(database: Database, settings: Settings) -> None:
    """Send what is due, and wait for it."""
    for thread in start_sending(database, settings):
        thread.join()


def is_owed(settings: Settings) -> ColumnElement[bool]:
    pending = NotificationRow.state == "pending"
    return pending if settings.notify_url else and_(pending, NotificationRow.channel_id.is_not(None))


def _is_due() -> ColumnElement[bool]:
    return NotificationRow.try_after <= func.now()


def _send_all(database: Database, settings: Settings, user_id: UUID, channel_id: UUID | None) -> None:
    while delivery := _take_next(database, settings, user_id, channel_id):
        try:
            _send(database, settings, delivery)
        except (Undelivered, Unreachable, WrongKey, requests.RequestException) as error:
            _note_failure(database, delivery, error)
        else:
            _change(database, delivery, state="sent", error=None)


def _take_next(database: Database, settings: Settings, user_id: UUID, channel_id: UUID | None) -> _Delivery | None:
    lane = (NotificationRow.user_id == user_id, NotificationRow.channel_id == channel_id, is_owed(settings))
    with database.transaction() as db:
        oldest = select(NotificationRow, _is_due(), NotificationRow.try_after).where(*lane)
        first = db.execute(oldest.order_by(NotificationRow.created_at).limit(1).with_for_update()).first()
        if first is None:
            return None
        owed, is_due, try_after = first
        if not is_due:
            # The later ones wait with it, so that they keep their order.
            db.execute(update(NotificationRow).where(*lane, _is_due()).values(try_after=try_after))
            return None
        owed.tries, owed.try_after = owed.tries + 1, func.now() + _LEASE
        row, turn = db.get(ChannelRow, channel_id) if channel_id else None, db.get_one(TurnRow, owed.turn_id)
        pair = pair_by_id(db, turn.character_id)
        text = turn.content + listed_sources(turn.answer, pair.language)
        answers = quick_answers(turn, pair.language)
        message = Outgoing(user_id, turn.id, pair.slug, pair.name, text, turn.event_id, answers)
        to = Destination(row.address, row.details) if row else operators_destination(settings)
        return _Delivery(
            owed.id, owed.tries, owed.parts_sent, channel_kinds()[row.kind if row else "webhook"], to, message
        )


def _send(database: Database, settings: Settings, delivery: _Delivery) -> None:
    parts = delivery.channel.parts_of(delivery.message.text)
    to = replace(delivery.to, address=Vault(settings).open(delivery.to.address or ""))
    for number, text in list(enumerate(parts, 1))[delivery.parts_sent :]:
        answers = delivery.message.answers if number == len(parts) else ()
        delivery.channel.send(settings, database, to, replace(delivery.message, text=text, answers=answers))
        if number < len(parts):
            _change(database, delivery, parts_sent=number, try_after=func.now() + _LEASE)


def _note_failure(database: Database, delivery: _Delivery, error: NovabergError | requests.RequestException) -> None:
    cause = cause_of_failure(error) if isinstance(error, requests.RequestException) else error.reason
    wait = getattr(error, "retry_after", None) or min(2 ** (delivery.tries - 1), _LONGEST_WAIT_SECONDS)
    state = "failed" if isinstance(error, Rejected | Unreachable | WrongKey) or delivery.tries >= _TRIES else "pending"
    _change(database, delivery, state=state, error=cause, try_after=func.now() + timedelta(seconds=wait))
    log.warning("Try %d to deliver failed: %s", delivery.tries, cause, extra={"turn_id": delivery.message.turn_id})


def _change(database: Database, delivery: _Delivery, **columns: object) -> None:
    with database.transaction() as db:
        db.execute(update(NotificationRow).where(NotificationRow.id == delivery.id).values(**columns))
