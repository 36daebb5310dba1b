"""Declares directives: standing orders on how a character talks."""

from novaberg_app.agents.capability import Capability
from novaberg_app.agents.directives import agent
from novaberg_app.agents.directives.confirmations import confirm_directive
from novaberg_app.agents.directives.offers import offer_directive
from novaberg_app.agents.directives.store import DirectiveStore
from novaberg_app.language.understanding import intents
from novaberg_app.store.models.actions import DirectiveRow
from novaberg_app.store.sections import Section

DIRECTIVES = Capability(
    name="directives",
    stores=lambda _: [DirectiveStore()],
    is_shared=False,
    intents=(intents.GiveDirective,),
    handle=agent.handle,
    offer=offer_directive,
    confirmations={DirectiveStore.name: confirm_directive},
    sections={"directives": Section(DirectiveRow, ("created_at",))},
    routes=("novaberg_app.routes.directives:blueprint",),
)
