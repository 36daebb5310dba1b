"""Finds jobs that nobody is working on, and publishes them. Safe to run at any time, also twice at once."""

from datetime import datetime, timedelta
from typing import get_args

from sqlalchemy import ColumnElement, func, or_, select, tuple_
from sqlalchemy.orm import Session

from novaberg_app import clock
from novaberg_app.errors import because
from novaberg_app.pipeline.paths import JOBS, retry_policy_of, tasks_of
from novaberg_app.services import Services
from novaberg_app.store import jobs
from novaberg_app.store.broker import QueueName
from novaberg_app.store.exchange_lock import exchange_is_running
from novaberg_app.store.models.work import JobRow

# An empty queue means that the message is gone. Behind a full one, a job is most likely just waiting its turn.
_LOST_FROM_EMPTY_QUEUE = timedelta(seconds=5)
_LOST_FROM_BUSY_QUEUE = timedelta(minutes=5)


def sweep(services: Services) -> None:
    idle = [queue for queue in get_args(QueueName) if services.broker.waiting(queue) == 0]
    with services.database.transaction() as db:
        _recover_expired_leases(db)
        _release_abandoned(db)
        lost = jobs.not_published_within(_LOST_FROM_EMPTY_QUEUE) & _next_step_is_on(idle)
        due = jobs.take_for_publishing(db, or_(lost, jobs.not_published_within(_LOST_FROM_BUSY_QUEUE)))
    for job in due:
        if not services.broker.publish(job.id, tasks_of(job.kind, job.step)):
            return


def next_sweep(services: Services) -> datetime | None:
    """Return when a job next needs looking after, which is now while any is under way."""
    with services.database.transaction() as db:
        first, now = db.execute(select(func.min(JobRow.run_after), func.now()).where(JobRow.status != "failed")).one()
    return None if first is None else clock.now() + (first - now)


def _recover_expired_leases(db: Session) -> None:
    """Counts as a failure, or a step that kills its worker would do so for ever."""
    expired = select(JobRow).where(JobRow.status == "running", JobRow.lease_until < func.now())
    for job in db.scalars(expired.with_for_update(skip_locked=True)).all():
        jobs.fail(db, job, because("worker_stopped"), retry_policy_of(job.kind))


def _release_abandoned(db: Session) -> None:
    """The API process died during the exchange; what the user said is worth keeping all the same."""
    for job in db.scalars(select(JobRow).where(JobRow.status == "held").with_for_update(skip_locked=True)).all():
        if job.character_id and not exchange_is_running(db, job.character_id):
            job.status = "queued"
    db.flush()


def _next_step_is_on(queues: list[QueueName]) -> ColumnElement[bool]:
    steps = [(kind, index) for kind, path in JOBS.items() for index, step in enumerate(path) if step.queue in queues]
    return tuple_(JobRow.kind, JobRow.step).in_(steps)
