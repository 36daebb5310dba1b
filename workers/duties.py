"""The periodic duties, by the names in the schedule. Each is quick, and safe to repeat."""

from collections.abc import Callable

from novaberg_app import clock
from novaberg_app.agents.timeline.reminders import deliver_due
from novaberg_app.chain.chores.impulse import look_for_impulses
from novaberg_app.chain.chores.reflection import look_for_reflections
from novaberg_app.chain.chores.tidying import tidy
from novaberg_app.chain.sweeper import sweep
from novaberg_app.channels.outbox import start_sending
from novaberg_app.memory.upkeep import consolidate, notice_embedder
from novaberg_app.services import Services
from novaberg_app.telegram.answering import start_answering

DUTIES: dict[str, Callable[[Services], object]] = {
    "sweep": sweep,
    "remind": lambda wired: deliver_due(wired.database, wired.settings, clock.now()),
    "notify": lambda wired: (start_sending(wired.database, wired.settings), start_answering(wired)),
    "consolidate": lambda wired: consolidate(wired.database, wired.index),
    "notice_embedder": lambda wired: notice_embedder(wired.database, wired.index),
    "look_for_reflections": look_for_reflections,
    "look_for_impulses": look_for_impulses,
    "tidy": tidy,
}
