"""Posts reminders and impulses to NOVABERG_NOTIFY_URL, from an outbox that is retried."""

import base64
import logging
from datetime import timedelta

import requests
from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from novaberg_app.settings import Settings
from novaberg_app.store.database import Database
from novaberg_app.store.models.actions import NotificationRow
from novaberg_app.store.models.people import CharacterRow
from novaberg_app.store.models.turns import TurnRow

log = logging.getLogger(__name__)

_TIMEOUT_SECONDS = 5
_LEASE = timedelta(seconds=15)
_LONGEST_WAIT_SECONDS = 600
_TRIES = 150  # about a day


def queue_notification(db: Session, settings: Settings, turn: TurnRow) -> None:
    """Call it in the transaction that adds the turn."""
    if settings.notify_url:
        db.add(NotificationRow(user_id=turn.user_id, turn_id=turn.id))


def send_queued(database: Database, settings: Settings) -> None:
    """At least once: the header Idempotency-Key lets a receiver drop a second copy."""
    waiting = select(NotificationRow).where(NotificationRow.try_after <= func.now()).order_by(NotificationRow.try_after)
    while settings.notify_url:
        with database.transaction() as db:
            owed = db.scalar(waiting.limit(1).with_for_update(skip_locked=True))
            if owed is None:
                return
            owed.tries, owed.try_after = owed.tries + 1, func.now() + _LEASE
            tries, this = owed.tries, NotificationRow.id == owed.id
            turn = db.get_one(TurnRow, owed.turn_id)
            sender = db.get_one(CharacterRow, turn.character_id).name
        failure = _post(settings.notify_url, turn, sender)
        with database.transaction() as db:
            if failure is None or tries >= _TRIES:
                db.execute(delete(NotificationRow).where(this))
            elif again := db.scalar(select(NotificationRow).where(this)):
                again.try_after = func.now() + timedelta(seconds=min(2 ** (tries - 1), _LONGEST_WAIT_SECONDS))
        if failure:
            log.warning("Try %d of %d to notify failed: %s", tries, _TRIES, failure, extra={"turn_id": turn.id})


def _post(url: str, turn: TurnRow, sender: str) -> str | None:
    """The cause of a failure, without the URL, which may hold a secret."""
    plain = sender.isascii() and sender.isprintable()
    headers = {
        "Content-Type": "text/plain; charset=utf-8",
        "Title": sender.strip() if plain else f"=?UTF-8?B?{base64.b64encode(sender.encode()).decode()}?=",
        "Idempotency-Key": str(turn.id),
    }
    try:
        with requests.post(
            url.replace("{user}", str(turn.user_id)),
            data=turn.content.encode(),
            headers=headers,
            timeout=_TIMEOUT_SECONDS,
            allow_redirects=False,
            stream=True,
        ) as response:
            return None if 200 <= response.status_code < 300 else f"HTTP {response.status_code}"
    except requests.RequestException as error:
        return type(error).__name__
