"""Declares the periodic duties. Each is quick and safe to repeat.

Functions are named, not imported, since loading them would double the memory of beat.
"""

from dataclasses import dataclass
from typing import Any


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


_CHAIN = "novaberg_app.chain"

SCHEDULE = (
    Duty("sweep", f"{_CHAIN}.sweeper:sweep", 60, f"{_CHAIN}.sweeper:next_sweep", ("jobs",)),
    Duty("remind", f"{_CHAIN}.duties:remind", 60, f"{_CHAIN}.duties:next_reminder", ("events",)),
    Duty("notify", "workers.sending:notify", 60, "workers.sending:next_delivery", ("channels", "arrivals")),
    Duty("consolidate", f"{_CHAIN}.duties:consolidate", 10),
    Duty("notice_embedder", f"{_CHAIN}.duties:notice_embedder", 60),
    Duty("look_for_reflections", f"{_CHAIN}.chores.reflection:look_for_reflections", 30),
    Duty("look_for_impulses", f"{_CHAIN}.chores.impulse:look_for_impulses", 60),
    Duty("refresh_calendars", "novaberg_app.formats.subscriptions:refresh_due", 30),
    Duty("tidy", f"{_CHAIN}.chores.tidying:tidy", 600),
)
SECONDS_BETWEEN = {duty.name: duty.seconds for duty in SCHEDULE}


def beat_schedule() -> dict[str, dict[str, Any]]:
    # Ticks that piled up while the workers were down expire, instead of all running.
    return {
        name: {"task": f"novaberg.{name}", "schedule": seconds, "options": {"queue": "timely", "expires": seconds * 5}}
        for name, seconds in SECONDS_BETWEEN.items()
    }
