"""Running one step of a job: claim it, run it, and commit its changes together with the job's progress."""

import logging
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from uuid import UUID

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from novaberg_app.agents.plan import Plan
from novaberg_app.errors import NovabergError, Postponed
from novaberg_app.logs import about_turn
from novaberg_app.pipeline.cache_warming import read_history_ahead
from novaberg_app.pipeline.paths import JOBS, retry_policy_of, tasks_of
from novaberg_app.pipeline.runner import ChoreStep, run_path
from novaberg_app.services import Services
from novaberg_app.store import jobs
from novaberg_app.store.characters import pair_by_id
from novaberg_app.store.database import DATABASE_AWAY, cause_of, lock_user
from novaberg_app.store.dispatcher import writes_of
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.store.models.work import JobRow
from novaberg_app.store.totals import add_to_totals
from novaberg_app.store.turns import turns_before
from novaberg_app.work.run import Run
from novaberg_app.work.state import Conversation, State

log = logging.getLogger(__name__)

# Enough for the nodes after the Enricher, which look back only a little.
_TURNS_OF_CONTEXT = 8
_JOBS_THAT_CHANGE_THE_PROMPT = ("summary", "reflection", "restate")


def run_step(services: Services, job_id: UUID, step: int, *, urgent: bool = False) -> bool:
    """Return whether the job is past this step, so that its chain should go on."""
    with services.database.transaction() as db:
        job = jobs.claim(db, job_id, step, urgent=urgent)
        if job is None:
            return (db.scalar(select(JobRow.step).where(JobRow.id == job_id)) or 0) > step
    run = Run(services, job, retry=retry_policy_of(job.kind))
    with about_turn(job.turn_id), closing(run.db):
        try:
            with _heartbeat(services, job):
                state = _work(run, job)
            return _commit(run, job, state)
        except Postponed as postponed:
            with services.database.transaction() as db:
                jobs.postpone(db, job, postponed.seconds)
        except DATABASE_AWAY:
            log.warning("Postgres went away during a step; it is taken up again", extra={"job_id": job.id})
            raise
        except Exception as error:
            # Whatever a node raises becomes a counted, visible failure of its job.
            known = error.reason if isinstance(error, NovabergError) else None
            cause = known or cause_of(error)
            log.warning("A step failed: %s", cause, exc_info=not known, extra={"job_id": job.id})
            with services.database.transaction() as db:
                jobs.fail(db, job, cause, retry_policy_of(job.kind))
    return False


def finish_reply_jobs(services: Services, character_id: UUID) -> None:
    """Do what the workers still owe on her earlier replies, so that nothing depends on their timing."""
    owed = select(JobRow.id, JobRow.step).where(
        JobRow.character_id == character_id, JobRow.kind == "nova", JobRow.status != "failed"
    )
    with services.database.transaction() as db:
        unfinished = db.execute(owed.order_by(JobRow.created_at)).all()
    for job_id, first in unfinished:
        for step in range(first, len(JOBS["nova"])):
            if not run_step(services, job_id, step, urgent=True):
                break


def publish_jobs_of(services: Services, turn_ids: list[UUID]) -> None:
    """Send the turns' jobs off at once. What goes wrong here, the sweeper mends."""
    _publish(services, JobRow.turn_id.in_(turn_ids))


def publish_jobs_of_user(services: Services, user_id: UUID, kind: str) -> None:
    _publish(services, JobRow.user_id == user_id, JobRow.kind == kind)


def _publish(services: Services, *which: ColumnElement[bool]) -> None:
    with suppress(*DATABASE_AWAY):
        with services.database.transaction() as db:
            due = jobs.take_for_publishing(db, *which, JobRow.published_at.is_(None))
        for job in due:
            services.broker.publish_soon(job.id, tasks_of(job.kind, job.step))


def _work(run: Run, job: JobRow) -> Json:
    step = JOBS[job.kind][job.step]
    if isinstance(step, ChoreStep):
        with run.timed(step.name):
            step.function(run)
        return job.state
    state = _restore(run.db, job)
    run_path(run, state, [step])
    return state.carried


def _restore(db: Session, job: JobRow) -> State:
    row = db.get_one(TurnRow, job.turn_id)
    return State(
        pair=pair_by_id(db, row.character_id),
        turn=row.to_turn(),
        conversation=Conversation(
            turns_before(db, row.character_id, row.seq, job.state.get("history_turns", _TURNS_OF_CONTEXT))
        ),
        plan=Plan.from_json(row.plan),
        carried=dict(job.state),
    )


def _commit(run: Run, job: JobRow, state: Json) -> bool:
    run.db.close()
    last = job.step == len(JOBS[job.kind]) - 1
    with run.services.database.transaction() as db:
        if job.user_id:
            lock_user(db, job.user_id)
        if not jobs.advance(db, job, state, last=last, again=run.again, flaw=run.flaw):
            return False
        run.apply_changes(db)
        add_to_totals(db, job.kind, run.timings)
        # A new fact may be a pinned one, and those stand at the start of the prompt.
        written = writes_of(db, [job.turn_id]) if last and job.turn_id and job.kind == "user" else []
        has_learned = any(write.store == "facts" for write in written)
    for timing in run.timings[-1:]:
        facts = {"node": timing.node, "ms": round(timing.seconds * 1000), "llm_calls": timing.model_calls}
        log.info("Step done", extra={"job_id": job.id, **facts})
    if last and job.character_id and (has_learned or job.kind in _JOBS_THAT_CHANGE_THE_PROMPT):
        read_history_ahead(run.services, job.character_id)
    if run.again:
        run.services.broker.publish_soon(job.id, tasks_of(job.kind, job.step))
    return not run.again


@contextmanager
def _heartbeat(services: Services, job: JobRow) -> Iterator[None]:
    """A short lease that is kept alive: a dead worker is noticed quickly, and a slow step is not run twice."""
    done = threading.Event()

    def beat() -> None:
        while not done.wait(jobs.LEASE.total_seconds() / 4):
            with suppress(*DATABASE_AWAY), services.database.transaction() as db:
                jobs.extend_lease(db, job)

    threading.Thread(target=beat, name="heartbeat", daemon=True).start()
    try:
        yield
    finally:
        done.set()
