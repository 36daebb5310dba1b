"""A node's view of the world: a session to read from, and a list of changes to commit for it."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import Any
from uuid import UUID

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from novaberg_app.chain.state import State
from novaberg_app.domain.turn import Pair
from novaberg_app.domain.write import Write
from novaberg_app.errors import Postponed
from novaberg_app.llm.model import Call, Message, Outcome
from novaberg_app.services import Services
from novaberg_app.store import jobs
from novaberg_app.store.characters import pair_by_id
from novaberg_app.store.dispatcher import propose
from novaberg_app.store.exchange_lock import exchange_is_running, someone_is_waiting
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.store.models.work import JobRow
from novaberg_app.store.totals import Timing
from novaberg_app.store.turns import chat_turns_within

Change = Callable[[Session], object]
Node = Callable[["Run", State], None]

# How long background calls give way before they insist, where the server has one slot and where it has several.
_PATIENCE_ONE_SLOT = timedelta(minutes=10)
_PATIENCE_MANY_SLOTS = timedelta(seconds=20)


class Listener:
    """Hears a reply while it is made. This one ignores it all, so nothing is released early."""

    streams = False

    def stage(self, node: str) -> None:
        """A node begins."""

    def delta(self, text: str) -> None:
        """A checked piece of the reply."""


class Run:
    def __init__(self, services: Services, job: JobRow | None = None, listener: Listener | None = None) -> None:
        self.services = services
        self.job = job
        self.listener = listener or Listener()
        self.db = services.database.session()
        self.timings: list[Timing] = []
        self.flaw: str | None = None
        """Set by a node that made do with a fallback: the job runs on, and ends as failed."""
        self.again = False
        """Set by a chore that has more to do: its step is queued once more, behind other work."""
        self._changes: list[Change] = []
        self._outcomes: list[Outcome] = []

    def on_commit(self, change: Change) -> None:
        """Runs under the user's lock, in the transaction that ends the step, or not at all."""
        self._changes.append(change)

    def propose(self, state: State, write: Write) -> None:
        pair, turn_id = state.pair, state.turn.id
        self.on_commit(lambda db: propose(db, write, pair.user_id, pair.id, turn_id))

    def update_turn(self, turn_id: UUID, **columns: Any) -> None:
        self.on_commit(lambda db: db.execute(update(TurnRow).where(TurnRow.id == turn_id).values(**columns)))

    def apply_changes(self, db: Session) -> None:
        changes, self._changes = self._changes, []
        for change in changes:
            change(db)

    @property
    def is_last_try(self) -> bool:
        return self.job is None or self.job.failures >= jobs.MAX_TRIES - 1

    def outcome(self) -> Outcome:
        """For one model call, which is then counted in the trace. No connection is held while it runs."""
        self.db.close()
        self._outcomes.append(Outcome())
        return self._outcomes[-1]

    def call(self, messages: Sequence[Message], max_tokens: int, temperature: float = 0.0, **more: Any) -> Call:
        """In a job, the call gives way to a waiting person: this and the call itself may raise `Postponed`."""
        if self.job is None:
            return Call(messages, max_tokens, temperature, **more)
        one_slot = self.services.settings.pause_before_background_calls > 0
        waited = self.db.scalar(select(func.now() - self.job.created_at)) or timedelta(0)
        if waited > (_PATIENCE_ONE_SLOT if one_slot else _PATIENCE_MANY_SLOTS):
            return Call(messages, max_tokens, temperature, background=True, **more)
        if self._someone_is_talking():
            raise Postponed(3.0 if one_slot else 0.3)
        abandon_if = self._someone_is_talking if one_slot else None
        return Call(messages, max_tokens, temperature, background=True, abandon_if=abandon_if, **more)

    def pair_of_job(self) -> Pair:
        assert self.job is not None and self.job.character_id is not None
        return pair_by_id(self.db, self.job.character_id)

    def through(self, state: State, nodes: Sequence[Node]) -> None:
        for node in nodes:
            with self.timed(node.__name__):
                node(self, state)

    @contextmanager
    def timed(self, node: str) -> Iterator[None]:
        self.listener.stage(node)
        started = time.perf_counter()
        try:
            yield
        finally:
            calls = sum(outcome.requests for outcome in self._outcomes)
            self._outcomes = []
            self.timings.append(Timing(node, time.perf_counter() - started, calls))

    def _someone_is_talking(self) -> bool:
        assert self.job is not None
        pause = timedelta(seconds=self.services.settings.pause_before_background_calls)
        with self.services.database.transaction() as db:
            if not pause:
                return self.job.character_id is not None and exchange_is_running(db, self.job.character_id)
            just_spoke = self.job.user_id is not None and chat_turns_within(db, self.job.user_id, pause) > 0
            return just_spoke or someone_is_waiting(db)
