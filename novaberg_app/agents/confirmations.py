"""What a write or an undo did, worded from the rows as they are stored."""

from collections.abc import Sequence
from uuid import UUID

from sqlalchemy import select

from novaberg_app.agents.capabilities import CAPABILITIES
from novaberg_app.agents.context import AgentContext
from novaberg_app.store.models.work import PendingWriteRow

_BY_STORE = {store: confirm for each in CAPABILITIES.values() for store, confirm in each.confirmations.items()}


def confirmation(context: AgentContext, write: PendingWriteRow) -> str:
    if write.status == "undone":
        return context.words.say("general.undone")
    if write.status != "applied":
        return context.words.say("general.failed")
    return "" if write.action == "dismiss" else _BY_STORE[write.store](context, write)


def undo_confirmation(context: AgentContext, write_ids: Sequence[str]) -> str:
    """Says whether the writes that were to be taken back are: all, some or none. Empty without any."""
    if not write_ids:
        return ""
    named = PendingWriteRow.id.in_([UUID(id) for id in write_ids])
    writes = context.db.execute(select(PendingWriteRow.store, PendingWriteRow.status).where(named)).all()
    kept = [store for store, status in writes if status == "applied"]
    if "forgetting" in kept:
        return context.words.say("general.forgotten_for_good")
    key = "undone" if not kept else "not_undone" if len(kept) == len(writes) else "partly_undone"
    return context.words.say(f"general.{key}")
