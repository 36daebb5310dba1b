"""Fitting a client's request into the server's history: a new message, an edit, a regenerate or a retry."""

from dataclasses import dataclass, replace
from datetime import timedelta

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from novaberg_app.channels.sources import listed_sources
from novaberg_app.clients.transcript import Transcript
from novaberg_app.domain.turn import Pair
from novaberg_app.pipeline.exchange import ChatRequest, Exchange
from novaberg_app.pipeline.replaced_turns import supersede
from novaberg_app.services import Services
from novaberg_app.store import jobs, turns
from novaberg_app.store.database import lock_user
from novaberg_app.store.exchange_lock import exchange_lock
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.work.run import Listener

# With no history and no chat id, only haste tells "regenerate" from a new chat that opens with the same words.
_REGENERATE_OPENING_WITHIN = timedelta(minutes=2)


@dataclass(frozen=True)
class ClientRequest:
    transcript: Transcript
    message: str
    chat_id: str | None = None
    is_retry: bool = False
    idempotency_key: str | None = None

    @property
    def place(self) -> Json:
        """Where in the client's chat the message stands. It is stored with the turn."""
        return {"chat": self.chat_id, "history": self.transcript.digest(), "end": self.transcript.digest(last=2)}


def complete(services: Services, pair: Pair, request: ClientRequest, listener: Listener) -> Json:
    with services.database.transaction() as db:
        newest_on_arrival = db.scalar(turns.latest(pair.id).with_only_columns(TurnRow.seq).limit(1)) or 0
    instructions = request.transcript.instructions
    chat = ChatRequest(request.message, None, None, request.idempotency_key, instructions, request.place)
    with exchange_lock(services.database, pair.id):
        exchange = Exchange(services, pair, listener)
        with services.database.transaction() as db:
            last = None if request.idempotency_key else turns.last_user_turn(db, pair.id)
            reply = turns.reply_to(db, last.id) if last else None
            if last and not _stands_in_place_of(db, last, reply, request):
                _keep_chosen_reply(services, db, pair, last, reply, request.transcript)
                last = None
        if last and last.content != request.message:
            return exchange.chat(replace(chat, replaces=last.id))
        if last is None or reply is None:
            return exchange.chat(chat)
        # Nobody can ask to regenerate a reply that did not exist yet when they asked.
        if request.is_retry or reply.seq > newest_on_arrival:
            return exchange.repeat(reply)
        return exchange.regenerate(reply.id, instructions)


def _stands_in_place_of(db: Session, last: TurnRow, reply: TurnRow | None, request: ClientRequest) -> bool:
    then, now, transcript = last.client_place or {}, request.place, request.transcript
    if not then or then["chat"] != now["chat"]:
        return False
    if not transcript.opens_a_chat:
        # A client that trims its history may drop another old message for the edited one.
        trimmed = then["end"] == now["end"] and transcript.last_by("user") != last.content
        return bool(then["history"] == now["history"] or trimmed)
    if then["history"] != now["history"]:
        return False
    fresh = db.scalar(select(func.now() - (reply or last).received_at < _REGENERATE_OPENING_WITHIN))
    return request.chat_id is not None or (last.content == request.message and bool(fresh or request.is_retry))


def _keep_chosen_reply(
    services: Services, db: Session, pair: Pair, last: TurnRow, reply: TurnRow | None, transcript: Transcript
) -> None:
    """The user swiped back to an earlier version of the last reply, and went on from that one."""
    chosen = (transcript.last_by("assistant") or "").strip()

    def is_chosen(version: TurnRow) -> bool:
        return (version.content + listed_sources(version.answer, pair.language)).strip() == chosen

    if reply is None or is_chosen(reply):
        return
    versions = select(TurnRow).where(TurnRow.reply_to == last.id, TurnRow.origin == "chat", TurnRow.superseded)
    kept = next(filter(is_chosen, db.scalars(versions)), None)
    if kept:
        lock_user(db, pair.user_id)
        supersede(services, db, [reply.id])
        columns = {"reply_to": last.id, "answer": kept.answer, "outside": kept.outside}
        jobs.owe_her_path(db, turns.add_turn(db, pair, "assistant", kept.content, kept.at, **columns))
