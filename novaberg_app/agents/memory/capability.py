"""Declares memories and facts."""

from novaberg_app.agents.capability import Capability
from novaberg_app.agents.memory.confirmations import confirm_fact, confirm_forgetting
from novaberg_app.facts.edits import PeopleStore
from novaberg_app.facts.store import FactStore
from novaberg_app.language.understanding import intents
from novaberg_app.memory.amendments import AmendmentStore
from novaberg_app.memory.forgetting import ForgettingStore
from novaberg_app.memory.long_term import MemoryStore
from novaberg_app.memory.short_term import ShortTermStore
from novaberg_app.recall.index import Document
from novaberg_app.store.models.base import Row
from novaberg_app.store.models.facts import FactRow, FactSourceRow, MentionRow, PersonRow
from novaberg_app.store.models.memory import AmendmentRow, MemoryRow, MemorySourceRow
from novaberg_app.store.sections import Section


def _restored(row: Row) -> Document | None:
    if isinstance(row, MemoryRow):
        return Document.of_memory(row)
    return Document.of_fact(row) if isinstance(row, FactRow) and row.text else None


MEMORY = Capability(
    name="memory",
    stores=lambda index: [
        ShortTermStore(index),
        MemoryStore(index),
        FactStore(index),
        PeopleStore(index),
        AmendmentStore(index),
    ],
    intents=(intents.Remember, intents.Forget),
    offer=lambda context, request, _: context.words.say("ask.remember_that", text=request.text),
    confirmations={FactStore.name: confirm_fact, ForgettingStore.name: confirm_forgetting},
    # Forgetting withdraws a turn from every memory and fact that names it as a source, whoever wrote them.
    forgets=(),
    sections={
        "memories": Section(MemoryRow, ("-layer", "created_at")),
        "memory_sources": Section(MemorySourceRow, ("at",)),
        "people": Section(PersonRow, ("first_at",)),
        "facts": Section(FactRow, ("learned_at",)),
        "fact_sources": Section(FactSourceRow, ("seq",)),
        "mentions": Section(MentionRow, ("person_id",)),
        "amendments": Section(AmendmentRow, ("created_at",)),
    },
    restored=_restored,
    tools=("novaberg_app.clients.mcp_tools.memory:RECALL", "novaberg_app.clients.mcp_tools.memory:REMEMBER"),
)
