"""Declares directives: standing orders on how a character talks."""

from novaberg_app.agents.capability import Capability
from novaberg_app.agents.directives import agent
from novaberg_app.agents.directives.confirmations import confirm_directive
from novaberg_app.agents.directives.store import DirectiveStore
from novaberg_app.store.models.actions import DirectiveRow
from novaberg_app.store.sections import Section

DIRECTIVES = Capability(
    name="directives",
    stores=lambda _: [DirectiveStore()],
    handle=agent.handle,
    confirmations={DirectiveStore.name: confirm_directive},
    sections={"directives": Section(DirectiveRow, ("created_at",))},
)
