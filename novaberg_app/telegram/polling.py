"""Fetches the bot's updates, and stores those of linked chats. Telegram drops one only after it is stored here."""

import logging
import re
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import NoReturn
from uuid import uuid4

from sqlalchemy import delete, func, select, true, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from novaberg_app import clock
from novaberg_app.channels.bot_api import Bot
from novaberg_app.channels.channel import Undelivered
from novaberg_app.channels.kinds.telegram import CODE_LASTS, digest_of
from novaberg_app.domain.text import storable
from novaberg_app.services import Services
from novaberg_app.store.database import DATABASE_AWAY
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.channels import ArrivalRow, ChannelRow
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.telegram.replies import start_answering

log = logging.getLogger(__name__)

_SECONDS_OF_A_POLL = 25
_LONGEST_PAUSE = 30
_WANTED = ["message", "callback_query"]
_POLLING_LOCK = 0x7E1E6
_WAITED = timedelta(minutes=1)
_START = re.compile(r"/start(?:@\w+)? +(\S+)\s*")


def poll_forever(services: Services) -> NoReturn:
    """Of all the workers that call this, one polls at a time: Telegram answers a second with 409."""
    while True:
        with suppress(*DATABASE_AWAY), services.database.lock_engine.connect() as holder:
            holder.execution_options(isolation_level="AUTOCOMMIT")
            if holder.scalar(select(func.pg_try_advisory_lock(_POLLING_LOCK))):
                try:
                    _poll_while(services, partial(holder.scalar, select(true())))
                except Exception:
                    log.exception("Polling Telegram failed")
                finally:
                    holder.invalidate()
        time.sleep(5)


def _poll_while(services: Services, holds_the_lock: Callable[[], object]) -> None:
    bot, pause = Bot(services.settings), 1
    offset: Json = {}
    while holds_the_lock():
        try:
            updates = bot.call("getUpdates", timeout=_SECONDS_OF_A_POLL, allowed_updates=_WANTED, **offset)
        except Undelivered as error:
            log.warning("Telegram gave no updates: %s", error)
            _note(services, error.reason)
            time.sleep(error.retry_after or pause)
            pause = min(2 * pause, _LONGEST_PAUSE)
            continue
        _note(services, None)
        for each in updates:
            with services.database.transaction() as db:
                _store(db, each, f"{bot.id}:{each['update_id']}")
        if updates:
            start_answering(services)
        else:
            time.sleep(0.2)  # A proxy may answer at once.
        # After a quiet week Telegram picks the next id at random, so an offset is used once and not kept.
        offset, pause = {"offset": max(each["update_id"] for each in updates) + 1} if updates else {}, 1


def _note(services: Services, error: str | None) -> None:
    differs = (ChannelRow.kind == "telegram", ChannelRow.error.is_distinct_from(error))
    with services.database.transaction() as db:
        db.execute(update(ChannelRow).where(*differs).values(error=error))


def _store(db: Session, update: Json, key: str) -> None:
    """Nothing is kept of a stranger or a group, and they get no answer."""
    pressed = update.get("callback_query") or {}
    message = pressed.get("message") or update.get("message") or {}
    chat = message.get("chat") or {}
    if chat.get("type") != "private":
        return
    text = "" if pressed else storable(message.get("text") or message.get("caption") or "")
    newly_linked = _link(db, str(chat["id"]), found[1]) if (found := _START.fullmatch(text)) else None
    linked = select(ChannelRow).where(ChannelRow.kind == "telegram", ChannelRow.address == str(chat["id"]))
    if (channel := newly_linked or db.scalar(linked)) is None:
        return
    content: Json = {"text": text} | _circumstances(db, channel, message)
    if pressed:
        content = {
            "button": storable(pressed.get("data", "")),
            "query": pressed["id"],
            "message": message["message_id"],
        }
    elif recording := message.get("voice") or message.get("audio") or message.get("video_note"):
        content |= {"voice": recording["file_id"]}
    elif file := message.get("document") or max(message.get("photo") or [{}], key=lambda each: each.get("width", 0)):
        content |= {"file": file["file_id"], "name": storable(file.get("file_name", ""))}
    elif text.startswith("/start"):
        content = {"notice": "linked"}
    elif not text.strip():
        content = {"notice": "unreadable"}
    arrival = insert(ArrivalRow).values(id=uuid4(), channel_id=channel.id, key=key, content=content, tries=0)
    db.execute(arrival.on_conflict_do_nothing())


def _circumstances(db: Session, channel: ChannelRow, message: Json) -> Json:
    """Return whether it is somebody else's, when it was written if it has waited, and the reminder that it answers."""
    origin, found = message.get("forward_origin"), dict[str, object]()
    if origin and origin.get("sender_user", {}).get("id") != message["chat"]["id"]:
        found["forwarded"] = True
    if "date" in message and clock.now() - datetime.fromtimestamp(message["date"], UTC) > _WAITED:
        found["sent_at"] = datetime.fromtimestamp(message["date"], UTC).isoformat()
    if (answered := message.get("reply_to_message")) and answered.get("text"):
        shown_at = datetime.fromtimestamp(answered["date"], UTC) if "date" in answered else clock.now()
        reminders = select(TurnRow.event_id).where(TurnRow.user_id == channel.user_id, TurnRow.origin == "reminder")
        nearest = func.abs(func.extract("epoch", TurnRow.at - shown_at))
        same = reminders.where(TurnRow.content == storable(answered["text"])).order_by(nearest).limit(1)
        if event_id := db.scalar(same):
            found["event_id"] = str(event_id)
    return found


def _link(db: Session, chat_id: str, code: str) -> ChannelRow | None:
    waiting = (ChannelRow.address.is_(None), ChannelRow.created_at > func.now() - CODE_LASTS)
    has_it = ChannelRow.details["code"].as_string() == digest_of(code)
    if channel := db.scalar(select(ChannelRow).where(*waiting, has_it).with_for_update()):
        # A chat speaks for one user.
        db.execute(delete(ChannelRow).where(ChannelRow.kind == "telegram", ChannelRow.address == chat_id))
        channel.address, channel.details = chat_id, {"character": channel.details["character"]}
    return channel
