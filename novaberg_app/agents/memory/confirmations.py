"""Words what was remembered or forgotten."""

import re

from novaberg_app.agents.context import AgentContext
from novaberg_app.language.requests.words import as_title, has, main_clause
from novaberg_app.store.models.facts import FactRow
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.store.models.work import PendingWriteRow


def confirm_fact(desk: AgentContext, write: PendingWriteRow) -> str:
    fact = desk.db.get(FactRow, write.target_id)
    if fact is None:
        return desk.words.say("general.undone")
    if write.action == "end":
        return desk.words.say("life.updated")
    quote = write.payload.get("text") or fact.quote
    if has(f"dass {re.escape(quote[:20])}\\w*", desk.db.get_one(TurnRow, write.turn_id).content):
        quote = main_clause(quote)
    return desk.words.say("memory.remembered", text=as_title(quote))


def confirm_forgetting(desk: AgentContext, write: PendingWriteRow) -> str:
    return desk.words.say("memory.forgotten")
