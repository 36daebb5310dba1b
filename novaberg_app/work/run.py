"""Gives a node a session to read from, and collects the changes that are committed for it."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any
from uuid import UUID

from sqlalchemy import update
from sqlalchemy.orm import Session

from novaberg_app.domain.turn import Pair
from novaberg_app.domain.write import Write
from novaberg_app.llm.model import Call, Message, Outcome
from novaberg_app.services import Services
from novaberg_app.store import jobs
from novaberg_app.store.characters import pair_by_id
from novaberg_app.store.dispatcher import propose
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.store.models.work import JobRow
from novaberg_app.work.model_priority import as_background_call
from novaberg_app.work.state import Result, State
from novaberg_app.work.timing import Stopwatch

Change = Callable[[Session], object]
Node = Callable[["Run", State], Result | None]


class Listener:
    """Hears a reply while it is made. This one ignores it all, so nothing is released early."""

    streams = False

    def stage(self, node: str) -> None:
        """A node begins."""

    def delta(self, text: str) -> None:
        """A checked piece of the reply."""


class Run:
    def __init__(
        self,
        services: Services,
        job: JobRow | None = None,
        listener: Listener | None = None,
        retry: jobs.RetryPolicy = jobs.QUICK_RETRIES,
        is_stopped: Callable[[], bool] = lambda: False,
    ) -> None:
        self.is_stopped = is_stopped
        self.services = services
        self.job = job
        self.listener = listener or Listener()
        self.db = services.database.session()
        self._stopwatch, self._retry = Stopwatch(), retry
        self.timings = self._stopwatch.timings
        self.flaw: str | None = None
        """Set by a node that made do with a fallback: the job runs on, and ends as failed."""
        self.again = False
        """Set by a chore that has more to do: its step is queued once more, behind other work."""
        self._changes: list[Change] = []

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
        return self.job is None or self.job.failures >= len(self._retry.waits)

    def outcome(self) -> Outcome:
        """Return the record for one model call. No connection is held while the call runs."""
        self.db.close()
        return self._stopwatch.new_outcome()

    def call(self, messages: Sequence[Message], max_tokens: int, temperature: float = 0.0, **more: Any) -> Call:
        """Build a model call. It raises `Postponed` once it is stopped, or in a job once a person waits."""
        call = Call(messages, max_tokens, temperature, **more)
        return (
            as_background_call(self.services, self.job, call) if self.job else replace(call, abandon_if=self.is_stopped)
        )

    def pair_of_job(self) -> Pair:
        assert self.job is not None and self.job.character_id is not None
        return pair_by_id(self.db, self.job.character_id)

    def timed(self, node: str) -> AbstractContextManager[None]:
        self.listener.stage(node)
        return self._stopwatch.timing(node)
