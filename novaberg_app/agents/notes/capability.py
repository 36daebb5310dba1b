"""Declares notes and lists."""

from novaberg_app.agents.capability import Capability
from novaberg_app.agents.notes import agent, archive
from novaberg_app.agents.notes.confirmations import confirm_note
from novaberg_app.agents.notes.offers import offer_note
from novaberg_app.agents.notes.store import NoteStore
from novaberg_app.language.understanding import intents
from novaberg_app.store.models.notes import NoteRow
from novaberg_app.store.note_members import visible_to
from novaberg_app.store.sections import Section

NOTES = Capability(
    name="notes",
    stores=lambda index: [NoteStore(index)],
    intents=(
        intents.AddItems,
        intents.NeedItems,
        intents.AddTodos,
        intents.AddNote,
        intents.RemoveItems,
        intents.TickItems,
        intents.ClearList,
        intents.ReadList,
    ),
    handle=agent.resolve,
    offer=offer_note,
    confirmations={NoteStore.name: confirm_note},
    sections={"notes": Section(NoteRow, ("created_at",), whose=visible_to, exported=archive.exported_note)},
    restored=archive.document_of,
    tools=("novaberg_app.clients.mcp_tools.notes:NOTES",),
    routes=("novaberg_app.routes.notes:blueprint", "novaberg_app.routes.invitations:blueprint"),
)
