"""The list of capabilities. The wiring, confirmations, forgetting, the archive and the MCP tools derive from it."""

from novaberg_app.agents.directives.capability import DIRECTIVES
from novaberg_app.agents.documents.capability import DOCUMENTS
from novaberg_app.agents.memory.capability import MEMORY
from novaberg_app.agents.notes.capability import NOTES
from novaberg_app.agents.timeline.capability import TIMELINE

# In the archive's order.
CAPABILITIES = {capability.name: capability for capability in (MEMORY, NOTES, TIMELINE, DIRECTIVES, DOCUMENTS)}
