"""A job's life in Postgres. Each change is a compare-and-set, so a second copy of a task does nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any
from uuid import UUID, uuid4

from sqlalchemy import ColumnElement, SQLColumnExpression, and_, delete, exists, func, or_, select, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from novaberg_app.store.models.base import Json
from novaberg_app.store.models.documents import DocumentRow
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.store.models.work import JobRow, JobStatus
from novaberg_app.store.snapshots import plain

LEASE = timedelta(seconds=15)


@dataclass(frozen=True)
class RetryPolicy:
    """The seconds to wait before each further try of a step that failed. After the last, the job stays as failed."""

    waits: tuple[float, ...]


QUICK_RETRIES = RetryPolicy((1, 3, 8))
MAX_TRIES = len(QUICK_RETRIES.waits) + 1


def add_job(
    db: Session,
    kind: str,
    user_id: UUID | None = None,
    character_id: UUID | None = None,
    turn_id: UUID | None = None,
    *,
    state: Json | None = None,
    key: str | None = None,
    status: JobStatus = "queued",
) -> UUID | None:
    """Add a job row, which the sweeper publishes within a second. Return None if a job has this `key` already."""
    owner = {"user_id": user_id, "character_id": character_id, "turn_id": turn_id}
    statement = insert(JobRow).values(id=uuid4(), kind=kind, key=key, status=status, state=plain(state or {}), **owner)
    return db.scalar(statement.on_conflict_do_nothing().returning(JobRow.id))


def owe_her_path(db: Session, reply: TurnRow) -> None:
    """What she has read outside gives her no feeling, memory or commitment, so her path leaves such a reply alone."""
    if not reply.outside:
        add_job(db, "nova", reply.user_id, reply.character_id, reply.id)


def owe_reading(db: Session, document: DocumentRow) -> None:
    add_job(db, "document", document.user_id, state={"document_id": document.id}, key=f"document:{document.id}")


def learning_is_owed(character_id: UUID) -> ColumnElement[bool]:
    """Select the jobs that have yet to learn from a message to this character."""
    return and_(JobRow.character_id == character_id, JobRow.kind == "user", JobRow.status.in_(("queued", "running")))


def claim(db: Session, job_id: UUID, step: int, *, urgent: bool = False) -> JobRow | None:
    """Take a step. An `urgent` claim also takes it from a worker, whose result then no longer counts."""
    ready = and_(JobRow.status == "queued", JobRow.run_after <= func.now())
    claimable = JobRow.status.in_(("queued", "running")) if urgent else ready
    taken = _change(JobRow.id == job_id, JobRow.step == step, claimable).values(
        status="running", attempt=JobRow.attempt + 1, lease_until=func.now() + LEASE
    )
    job: JobRow | None = db.scalar(taken.returning(JobRow))
    return job


def extend_lease(db: Session, job: JobRow) -> None:
    _settle(db, job, lease_until=func.now() + LEASE)


def advance(db: Session, job: JobRow, state: Json, *, last: bool, again: bool = False, flaw: str | None = None) -> bool:
    """End the claimed step, or queue it `again`. A job with a `flaw` runs on, and stays as failed at its end."""
    flaw = flaw or (job.error if job.failures == 0 else None)
    if last and not again:
        if flaw:
            return _settle(db, job, status="failed", step=0, state=state, error=flaw)
        return db.scalar(delete(JobRow).where(_still_mine(job)).returning(JobRow.id)) is not None
    step = job.step if again else job.step + 1
    return _settle(db, job, status="queued", step=step, state=state, failures=0, error=flaw, published_at=func.now())


def postpone(db: Session, job: JobRow, seconds: float) -> None:
    _settle(db, job, status="queued", published_at=None, run_after=func.now() + timedelta(seconds=seconds))


def fail(db: Session, job: JobRow, error: str, policy: RetryPolicy = QUICK_RETRIES) -> None:
    """Count a failure: try again after a while, or give up."""
    failures = job.failures + 1
    if failures > len(policy.waits):
        _settle(db, job, status="failed", failures=failures, error=error)
        return
    wait = timedelta(seconds=policy.waits[job.failures])
    _settle(db, job, status="queued", failures=failures, error=error, published_at=None, run_after=func.now() + wait)


def retry(db: Session, job: JobRow) -> None:
    """Give a failed job a fresh start at the step where it stopped."""
    job.status, job.failures, job.error, job.published_at, job.key = "queued", 0, None, None, None
    db.flush()


def release(db: Session, turn_id: UUID, state: Json) -> None:
    db.execute(_change(JobRow.turn_id == turn_id, JobRow.status == "held").values(status="queued", state=state))


def drop_jobs_of(db: Session, turn_ids: Sequence[UUID]) -> None:
    db.execute(delete(JobRow).where(JobRow.turn_id.in_(turn_ids)))


def take_for_publishing(db: Session, *conditions: ColumnElement[bool]) -> Sequence[JobRow]:
    """Return the queued jobs that are due, oldest first, marked as published."""
    due = select(JobRow.id).where(JobRow.status == "queued", JobRow.run_after <= func.now(), *conditions)
    chosen = due.order_by(JobRow.created_at).limit(500).with_for_update(skip_locked=True)
    marked = _change(JobRow.id.in_(chosen)).values(published_at=func.now()).returning(JobRow)
    return sorted(db.scalars(marked), key=lambda job: job.created_at)


def not_published_within(span: timedelta) -> ColumnElement[bool]:
    return or_(JobRow.published_at.is_(None), JobRow.published_at < func.now() - span)


def import_under_way(user_id: SQLColumnExpression[UUID]) -> ColumnElement[bool]:
    """A file is stored in parts, so until its end a memory may lack its sources and a history its latest turns."""
    return exists().where(JobRow.user_id == user_id, JobRow.kind == "import", JobRow.status != "failed")


def count_pending(db: Session, user_id: UUID) -> int:
    return db.scalar(select(func.count()).where(JobRow.user_id == user_id, JobRow.status != "failed")) or 0


def _change(*conditions: ColumnElement[bool]) -> Any:
    return update(JobRow).where(*conditions).execution_options(synchronize_session=False)


def _still_mine(job: JobRow) -> ColumnElement[bool]:
    return and_(JobRow.id == job.id, JobRow.status == "running", JobRow.step == job.step, JobRow.attempt == job.attempt)


def _settle(db: Session, job: JobRow, **values: Any) -> bool:
    return db.scalar(_change(_still_mine(job)).values(**values).returning(JobRow.id)) is not None
