"""Makes the model calls of a background job give way to a person who is waiting for a reply."""

from dataclasses import replace
from datetime import timedelta
from functools import partial

from sqlalchemy import func, select

from novaberg_app.errors import Postponed
from novaberg_app.llm.model import Call
from novaberg_app.services import Services
from novaberg_app.store.exchange_lock import exchange_is_running, someone_is_waiting
from novaberg_app.store.models.work import JobRow
from novaberg_app.store.turns import chat_turns_within

# How long background calls give way before they insist, where the server has one slot and where it has several.
_PATIENCE_ONE_SLOT = timedelta(minutes=10)
_PATIENCE_MANY_SLOTS = timedelta(seconds=20)


def in_background(services: Services, job: JobRow, call: Call) -> Call:
    """Return the call as a background call. This and the call itself may raise `Postponed`."""
    one_slot = services.settings.pause_before_background_calls > 0
    with services.database.transaction() as db:
        waited = db.scalar(select(func.now() - job.created_at)) or timedelta(0)
    if waited > (_PATIENCE_ONE_SLOT if one_slot else _PATIENCE_MANY_SLOTS):
        return replace(call, background=True)
    if _someone_is_talking(services, job):
        raise Postponed(3.0 if one_slot else 0.3)
    return replace(call, background=True, abandon_if=partial(_someone_is_talking, services, job) if one_slot else None)


def _someone_is_talking(services: Services, job: JobRow) -> bool:
    pause = timedelta(seconds=services.settings.pause_before_background_calls)
    with services.database.transaction() as db:
        if not pause:
            return job.character_id is not None and exchange_is_running(db, job.character_id)
        just_spoke = job.user_id is not None and chat_turns_within(db, job.user_id, pause) > 0
        return just_spoke or someone_is_waiting(db)
