"""Words what was remembered or forgotten."""

import re

from novaberg_app import packs
from novaberg_app.agents.context import AgentContext
from novaberg_app.nlp.patterns import as_title, has, main_clause
from novaberg_app.store.models.facts import FactRow
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.store.models.work import PendingWriteRow


def confirm_fact(context: AgentContext, write: PendingWriteRow) -> str:
    fact = context.db.get(FactRow, write.target_id)
    if fact is None:
        return context.words.say("general.undone")
    if write.action == "end":
        return context.words.say("life.updated")
    quote = write.payload.get("text") or fact.quote
    if has(
        f"(?:{packs.words('fact_words.verb_last_after')}) {re.escape(quote[:20])}\\w*",
        context.db.get_one(TurnRow, write.turn_id).content,
    ):
        quote = main_clause(quote)
    return context.words.say("memory.remembered", text=as_title(quote))


def confirm_forgetting(context: AgentContext, write: PendingWriteRow) -> str:
    return context.words.say("memory.forgotten")
