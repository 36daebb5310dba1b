"""Declares the periodic duties. Each is quick and safe to repeat.

Functions are named, not imported, since loading them would double the memory of beat.
"""

import time
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from celery.schedules import schedule


@dataclass(frozen=True)
class Duty:
    """`function` takes the services, and beat sends it every so many `seconds`.

    With `next_due`, which returns the time of its next piece of work, a worker also runs it at that time and
    whenever Postgres tells of a change in `woken_by`. Beat is then only the safety net.
    """

    name: str
    function: str
    seconds: float
    next_due: str | None = None
    woken_by: tuple[str, ...] = ()


_PIPELINE = "novaberg_app.pipeline"
_SYNC = "novaberg_app.caldav.rounds"

SCHEDULE = (
    Duty("sweep", f"{_PIPELINE}.sweeper:sweep", 60, f"{_PIPELINE}.sweeper:next_sweep", ("jobs",)),
    Duty("remind", f"{_PIPELINE}.duties:remind", 60, f"{_PIPELINE}.duties:next_reminder", ("events",)),
    Duty("notify", "workers.sending:notify", 60, "workers.sending:next_delivery", ("channels", "arrivals")),
    Duty("consolidate", f"{_PIPELINE}.duties:consolidate", 10),
    Duty("notice_embedder", f"{_PIPELINE}.duties:notice_embedder", 60),
    Duty("look_for_reflections", f"{_PIPELINE}.chores.reflection:look_for_reflections", 30),
    Duty("look_for_impulses", f"{_PIPELINE}.chores.impulse:look_for_impulses", 60),
    Duty("refresh_calendars", "novaberg_app.formats.subscriptions:refresh_due", 30),
    Duty("sync_calendars", f"{_SYNC}:sync_due", 60, f"{_SYNC}:next_sending", ("calendar_entries",)),
    Duty("tidy", f"{_PIPELINE}.chores.cleanup:tidy", 600),
)
SECONDS_BETWEEN = {duty.name: duty.seconds for duty in SCHEDULE}


def beat_schedule() -> dict[str, dict[str, Any]]:
    # Ticks that piled up while the workers were down expire, instead of all running.
    return {
        name: {
            "task": f"novaberg.{name}",
            "schedule": schedule(seconds, nowfun=_steady_time),
            "options": {"queue": "timely", "expires": seconds * 5},
        }
        for name, seconds in SECONDS_BETWEEN.items()
    }


def _steady_time() -> datetime:
    """By the wall clock, beat would wait until a time that was set back has come again."""
    return datetime.fromtimestamp(time.monotonic(), UTC)
