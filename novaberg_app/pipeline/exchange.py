"""The reply path: from a message to a stored reply, exactly once."""

import hashlib
import json
import logging
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from uuid import UUID

from sqlalchemy import select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from novaberg_app import clock
from novaberg_app.agents.plan import Plan
from novaberg_app.documents.search import documents_of
from novaberg_app.domain.turn import Pair
from novaberg_app.drafts.safe_replies import reply_without_model
from novaberg_app.errors import Conflict, Forbidden, NotFound, Postponed, TooManyRequests, because
from novaberg_app.logs import about_turn
from novaberg_app.pipeline import paths
from novaberg_app.pipeline.answer import answer_of, record_of
from novaberg_app.pipeline.cache_warming import read_history_ahead
from novaberg_app.pipeline.jobs import finish_reply_jobs, publish_jobs_of
from novaberg_app.pipeline.replaced_turns import supersede
from novaberg_app.pipeline.runner import run_path
from novaberg_app.services import Services
from novaberg_app.store import jobs, turns
from novaberg_app.store.database import DATABASE_AWAY, lock_user
from novaberg_app.store.exchange_lock import exchange_lock, is_asked_to_stop
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.store.totals import add_to_totals
from novaberg_app.work.run import Listener, Run
from novaberg_app.work.state import State

log = logging.getLogger(__name__)

MESSAGES_PER_MINUTE = 600


@dataclass(frozen=True)
class ChatRequest:
    message: str
    sent_at: datetime | None = None
    replaces: UUID | None = None
    idempotency_key: str | None = None
    client_instructions: str = ""
    client_place: Json | None = None
    event_id: UUID | None = None
    attachments: tuple[UUID, ...] = ()


class Exchange:
    """One request to one pair. Use it inside `exchange_lock`, as `chat` and `regenerate` do."""

    def __init__(self, services: Services, pair: Pair, listener: Listener | None = None) -> None:
        self._services = services
        self._pair = pair
        self._listener = listener or Listener()

    def chat(self, request: ChatRequest) -> Json:
        finish_reply_jobs(self._services, self._pair.id)
        try:
            with self._services.database.transaction() as db:
                turn = self._known_turn(db, request) or self._new_turn(db, request)
                reply = turns.reply_to(db, turn.id)
        except IntegrityError as error:
            raise Conflict("This Idempotency-Key is in use for another request.") from error
        return self.repeat(reply) if reply else self._answer(turn, request.client_instructions)

    def regenerate(self, reply_id: UUID, client_instructions: str = "") -> Json:
        with self._services.database.transaction() as db:
            turn = turns.last_user_turn(db, self._pair.id)
            reply = turns.reply_to(db, turn.id) if turn else None
        if turn is None or reply is None or reply.id != reply_id:
            raise Conflict(because("not_the_last_reply"))
        return self._answer(turn, client_instructions, instead_of=reply.id)

    def repeat(self, reply: TurnRow) -> Json:
        self._listener.stage("stored")
        self._listener.delta(reply.content)
        return answer_of(reply, self._pair)

    def _known_turn(self, db: Session, request: ChatRequest) -> TurnRow | None:
        if request.idempotency_key is None:
            # Sending an unanswered message again, as people do after an error, is no second message.
            last = turns.last_user_turn(db, self._pair.id)
            same = last and last.content == request.message and not (request.replaces or request.sent_at)
            same = last and same and request.event_id in (None, last.event_id)
            same = last and same and tuple(last.attachments) == request.attachments
            return last if last and same and not turns.reply_to(db, last.id) else None
        mine = TurnRow.user_id == self._pair.user_id
        known = db.scalar(select(TurnRow).where(mine, TurnRow.idempotency_key == request.idempotency_key))
        if known and known.request_digest != self._digest(request):
            raise Conflict("This Idempotency-Key was already used with another request.")
        if known and known.superseded:
            raise Conflict(because("message_gone", "The message with this Idempotency-Key has since been edited."))
        return known

    def _new_turn(self, db: Session, request: ChatRequest) -> TurnRow:
        pair = self._pair
        lock_user(db, pair.user_id)
        if turns.chat_turns_within(db, pair.user_id, timedelta(minutes=1), "user") >= MESSAGES_PER_MINUTE:
            raise TooManyRequests(f"More than {MESSAGES_PER_MINUTE} messages in a minute.", retry_after=30)
        if request.attachments and not pair.shares_data:
            raise Forbidden("This character has no access to your documents.")
        if request.attachments and len(documents_of(db, pair.user_id, request.attachments)) < len(request.attachments):
            raise NotFound("There is no document with an id in `attachments`.")
        if request.replaces:
            self._withdraw(db, request.replaces)
        columns: Json = {"client_place": request.client_place, "event_id": request.event_id}
        columns["attachments"] = list(request.attachments)
        if request.idempotency_key:
            columns |= {"idempotency_key": request.idempotency_key, "request_digest": self._digest(request)}
        at = request.sent_at or clock.now()
        turn = turns.add_turn(db, pair, "user", request.message, at, **columns)
        jobs.add_job(db, "user", pair.user_id, pair.id, turn.id, status="held")
        return turn

    def _withdraw(self, db: Session, turn_id: UUID) -> None:
        named = db.get(TurnRow, turn_id)
        if named is None or named.user_id != self._pair.user_id:
            raise NotFound("There is no turn with the id in `replaces`.")
        if named is not turns.last_user_turn(db, self._pair.id):
            raise Conflict(because("not_the_last_message"))
        reply = turns.reply_to(db, turn_id)
        supersede(self._services, db, [turn_id, reply.id] if reply else [turn_id])

    def _digest(self, request: ChatRequest) -> str:
        asked = [self._pair.id, request.message, request.sent_at, request.replaces]
        asked += [request.event_id] if request.event_id else []
        asked += request.attachments
        return hashlib.sha256(json.dumps(asked, default=str).encode()).hexdigest()

    def _answer(self, turn: TurnRow, client_instructions: str, instead_of: UUID | None = None) -> Json:
        is_stopped = partial(is_asked_to_stop, self._services.database, self._pair.id)
        run = Run(self._services, listener=self._listener, is_stopped=is_stopped)
        state = State(
            self._pair,
            turn.to_turn(),
            client_instructions,
            plan=Plan.from_json(turn.plan),
            was_decided=turn.route is not None,
        )
        replies: list[TurnRow] = []
        commits = {
            "decision": lambda: self._store_decision(run, state),
            "reply": lambda: replies.append(self._store_reply(run, state, turn, instead_of)),
        }
        with about_turn(turn.id), closing(run.db):
            try:
                _run_until_stopped(run, state, commits)
            except BaseException:
                with suppress(*DATABASE_AWAY), self._services.database.transaction() as db:
                    jobs.release(db, turn.id, state.carried)
                raise
            if state.draft.text:
                self._listener.delta(state.draft.text)
            publish_jobs_of(self._services, [turn.id, replies[0].id])
            read_history_ahead(self._services, self._pair.id, client_instructions)
            log.info("Answered", extra={"ms": round(sum(timing.seconds for timing in run.timings) * 1000)})
        return answer_of(replies[0], self._pair)

    def _store_decision(self, run: Run, state: State) -> None:
        """The route is committed with the turn's writes, so a turn that has one must not act again."""
        with self._services.database.transaction() as db:
            row = self._lock_turn(db, state.turn.id)
            if not state.was_decided and row.route is not None:
                raise Conflict(because("being_answered"))
            run.apply_changes(db)

    def _store_reply(self, run: Run, state: State, turn: TurnRow, instead_of: UUID | None) -> TurnRow:
        pair = self._pair
        state.draft.put_confirmation_first()
        with self._services.database.transaction() as db:
            self._lock_turn(db, turn.id)
            if instead_of:
                supersede(self._services, db, [instead_of])
            if turns.reply_to(db, turn.id):
                raise Conflict(because("being_answered", "This message was answered by another request."))
            run.apply_changes(db)
            record = record_of(run, state, run.timings)
            columns = {"reply_to": turn.id, "answer": record, "outside": state.findings is not None}
            reply = turns.add_turn(db, pair, "assistant", state.draft.reply, state.at, **columns)
            jobs.release(db, turn.id, state.carried)
            jobs.owe_her_path(db, reply)
            add_to_totals(db, "reply", run.timings)
        return reply

    def _lock_turn(self, db: Session, turn_id: UUID) -> TurnRow:
        lock_user(db, self._pair.user_id)
        row = db.get(TurnRow, turn_id)
        if row is None or row.superseded:
            raise Conflict(because("message_gone"))
        return row


def _run_until_stopped(run: Run, state: State, commits: Mapping[str, Callable[[], None]]) -> None:
    """Of a reply that is stopped, what was sent is stored, with what code has to say: a confirmation, or help."""
    try:
        run_path(run, state, paths.REPLY, commits)
    except Postponed:
        state.draft.stopped = True
        state.draft.replace(reply_without_model(state) or ("" if state.draft.released else "…"))
        commits["reply"]()


def chat(services: Services, pair: Pair, request: ChatRequest, listener: Listener | None = None) -> Json:
    with exchange_lock(services.database, pair.id):
        return Exchange(services, pair, listener).chat(request)


def regenerate(services: Services, pair: Pair, reply_id: UUID, listener: Listener | None = None) -> Json:
    with exchange_lock(services.database, pair.id):
        return Exchange(services, pair, listener).regenerate(reply_id)
