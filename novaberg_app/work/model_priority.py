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

# After this long, a call no longer waits for a pause. With one slot, it still gives way to a message.
_PATIENCE_ONE_SLOT = timedelta(minutes=3)
_PATIENCE_MANY_SLOTS = timedelta(seconds=20)


def as_background_call(services: Services, job: JobRow, call: Call) -> Call:
    """Return the call as a background call. This and the call itself may raise `Postponed`.

    The server keeps what it has read of a dropped call, so each try gets further than the last.
    """
    one_slot = services.settings.pause_before_background_calls > 0
    with services.database.transaction() as db:
        waited = db.scalar(select(func.now() - job.created_at)) or timedelta(0)
    is_overdue = waited > (_PATIENCE_ONE_SLOT if one_slot else _PATIENCE_MANY_SLOTS)
    if not one_slot and is_overdue:
        return replace(call, background=True)
    is_in_the_way = partial(_is_in_the_way, services, job, is_overdue)
    if is_in_the_way():
        raise Postponed(3.0 if one_slot else 0.3)
    return replace(call, background=True, abandon_if=is_in_the_way if one_slot else None)


def _is_in_the_way(services: Services, job: JobRow, is_overdue: bool) -> bool:
    pause = timedelta(seconds=services.settings.pause_before_background_calls)
    with services.database.transaction() as db:
        if not pause:
            return job.character_id is not None and exchange_is_running(db, job.character_id)
        just_spoke = not is_overdue and job.user_id is not None and chat_turns_within(db, job.user_id, pause) > 0
        return just_spoke or someone_is_waiting(db)
