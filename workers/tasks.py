"""One task for each step of each job, and one for each periodic duty. Tasks take and return ids only."""

import logging
import threading
from collections.abc import Callable
from typing import Any
from uuid import UUID

from celery import Task, signals

from novaberg_app import clock
from novaberg_app.agents.notifications import send_queued
from novaberg_app.agents.timeline.reminders import deliver_due
from novaberg_app.chain.background import run_step
from novaberg_app.chain.paths import JOBS, tasks_of
from novaberg_app.chain.sweeper import sweep
from novaberg_app.memory.upkeep import consolidate, notice_embedder
from novaberg_app.services import Services, build
from novaberg_app.store.database import DATABASE_AWAY
from workers.app import app, settings

log = logging.getLogger(__name__)
services = build(settings)

DUTIES: dict[str, Callable[[Services], object]] = {
    "sweep": sweep,
    "consolidate": lambda wired: consolidate(wired.database, wired.index),
    "notice_embedder": lambda wired: notice_embedder(wired.database, wired.index),
    "remind": lambda wired: deliver_due(wired.database, wired.settings, clock.now()),
    "notify": lambda wired: send_queued(wired.database, wired.settings),
}


def _guarded(name: str, work: Callable[[], object]) -> bool:
    """No exception reaches Celery, whose events would carry its message, and so perhaps chat text, to Flower."""
    try:
        return bool(work())
    except DATABASE_AWAY:
        log.warning("%s found Postgres away", name)
    except Exception:
        log.exception("%s failed", name)
    return False


def _register_step(name: str, step: int) -> None:
    @app.task(name=name, bind=True)
    def task(self: Task, job_id: str) -> None:
        if not _guarded(name, lambda: run_step(services, UUID(job_id), step)):
            self.request.chain = None


def _register_duty(name: str, duty: Callable[[Services], object]) -> None:
    running = threading.Lock()

    @app.task(name=name)
    def task() -> None:
        # A slow round must not take a further thread with each tick.
        if running.acquire(blocking=False):
            try:
                _guarded(name, lambda: duty(services))
            finally:
                running.release()


for kind in JOBS:
    for index, step_task in enumerate(tasks_of(kind)):
        _register_step(step_task.name, index)
for duty_name, duty_function in DUTIES.items():
    _register_duty(f"novaberg.{duty_name}", duty_function)


@signals.worker_ready.connect
def _warm_up(**_: Any) -> None:
    threading.Thread(target=_guarded, args=("Warming up", services.warm_up), daemon=True).start()
