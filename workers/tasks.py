"""One task for each step of each job, and one for each periodic duty. Tasks take and return ids only."""

import logging
import threading
from collections.abc import Callable
from datetime import datetime
from functools import partial
from pkgutil import resolve_name
from typing import Any
from uuid import UUID

from celery import Task, signals

from novaberg_app import clock
from novaberg_app.channels.kinds.webpush import server_key
from novaberg_app.nlp.unloading import unload_when_idle
from novaberg_app.pipeline.jobs import run_step
from novaberg_app.pipeline.paths import JOBS, tasks_of
from novaberg_app.services import Services, build
from novaberg_app.store.database import DATABASE_AWAY
from novaberg_app.telegram.polling import poll_forever
from workers.app import app, settings
from workers.duties import DUTIES
from workers.schedule import SCHEDULE, Duty
from workers.waking import run_when_due

log = logging.getLogger(__name__)
# Nobody waits for a worker, so it gives the memory of its networks back between conversations.
_SECONDS_UNTIL_MODELS_UNLOAD = 30
services = build(settings)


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

    # Without events, or they would crowd the chains out of Flower.
    @app.task(name=name, send_events=False)
    def task() -> None:
        # A slow round must not take a further thread with each tick.
        if running.acquire(blocking=False):
            try:
                _guarded(name, lambda: duty(services))
            finally:
                running.release()


def _do_once(duty: Duty, next_due: Callable[[Services], datetime | None]) -> datetime | None:
    """Do a duty, and return when it is due next. After a failure, that is at once."""
    due: list[datetime | None] = [clock.now()]
    _guarded(duty.name, lambda: DUTIES[duty.name](services))
    _guarded(duty.name, lambda: due.append(next_due(services)))
    return due[-1]


for kind in JOBS:
    for index, step_task in enumerate(tasks_of(kind)):
        _register_step(step_task.name, index)
for duty_name, duty_function in DUTIES.items():
    _register_duty(f"novaberg.{duty_name}", duty_function)


@signals.worker_ready.connect
def _start_threads(**_: Any) -> None:
    unload_when_idle(_SECONDS_UNTIL_MODELS_UNLOAD)
    if "timely" in app.amqp.queues.consume_from:
        _guarded("Making the key for Web Push", lambda: server_key(services.database))
        for duty in SCHEDULE:
            if duty.next_due:
                watch = (services.database.notices, duty.woken_by, partial(_do_once, duty, resolve_name(duty.next_due)))
                threading.Thread(target=run_when_due, args=watch, name=duty.name, daemon=True).start()
        if settings.telegram_token:
            threading.Thread(target=poll_forever, args=(services,), name="telegram", daemon=True).start()
