"""Runs the periodic work of the timeline and the memory with the services."""

import time
from datetime import datetime

from sqlalchemy import func, select

from novaberg_app import clock
from novaberg_app.agents.timeline.reminders import start_delivering
from novaberg_app.memory import upkeep
from novaberg_app.services import Services
from novaberg_app.store.models.actions import EventRow

_SECONDS_TO_WAIT_FOR_DELIVERY = 0.5


def remind(services: Services) -> None:
    """Start on the reminders that are due, and wait a moment for them."""
    deadline = time.monotonic() + _SECONDS_TO_WAIT_FOR_DELIVERY
    for thread in start_delivering(services.database, services.settings, clock.now()):
        thread.join(max(deadline - time.monotonic(), 0))


def next_reminder(services: Services) -> datetime | None:
    with services.database.transaction() as db:
        return db.scalar(select(func.min(EventRow.next_alarm_at)))


def consolidate(services: Services) -> None:
    upkeep.consolidate(services.database, services.index)


def notice_embedder(services: Services) -> None:
    upkeep.notice_embedder(services.database, services.index)
