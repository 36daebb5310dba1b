"""Which notes a request means."""

from collections.abc import Sequence

from novaberg_app.agents.context import TALK_IN_BETWEEN, AgentContext
from novaberg_app.agents.notes.choices import as_chosen
from novaberg_app.language.names import best_matches, is_generic, same_name
from novaberg_app.language.requests import Request
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.notes import NoteRow

GOOD_MATCH = 0.6


def notes_meant(context: AgentContext, request: Request, notes: Sequence[NoteRow], least: float = 0.4) -> list[NoteRow]:
    found = _fitting(context, request, notes, least)
    # With no name, an item may say which list it is about.
    by_item = is_generic(request.title) and request.verb not in ("create", "read")
    return found if by_item else without_namesakes(context, request, found)


def without_namesakes(context: AgentContext, request: Request, notes: list[NoteRow]) -> list[NoteRow]:
    """Go by the user's earlier choice among notes of one name, unless a whole note would be deleted on that ground."""
    is_for_good = request.verb == "delete" and not request.items
    return notes if request.target or is_for_good else as_chosen(context.db, context.pair.user_id, notes)


def _fitting(context: AgentContext, request: Request, notes: Sequence[NoteRow], least: float) -> list[NoteRow]:
    if request.target:
        ids = {row["id"] for row in request.target.get("rows") or [request.target]}
        return [note for note in notes if str(note.id) in ids]
    if not is_generic(request.title):
        if by_title := best_matches(request.title, notes, lambda note: note.title, least):
            return by_title
        if is_shopping(request.title) and request.verb in ("create", "read"):
            return [note for note in notes if is_list(note) and is_generic(note.title)]
        return [] if request.is_list else best_matches(request.title, notes, lambda note: note.text[:2000], GOOD_MATCH)
    focus = context.focus_on("notes")
    in_focus = [note for note in notes if focus and note.id == focus.id and (is_list(note) or not request.is_list)]
    if focus and in_focus and (request.sure or focus.age <= (TALK_IN_BETWEEN if request.items or request.text else 0)):
        return in_focus
    if not request.sure or not (request.title or request.items):
        return []
    wants_list = request.is_list or bool(request.items) or "list" in request.title.lower()
    return [note for note in notes if is_list(note) == wants_list]


def usual_list(notes: list[NoteRow]) -> list[NoteRow]:
    """Among several lists, "the list" is the shopping list."""
    return [note for note in notes if is_shopping(note.title)] or notes


def is_shopping(title: str) -> bool:
    return same_name(title, "shopping list")


def is_list(note: NoteRow) -> bool:
    return bool(note.items) or not note.text


def focus_of(note: NoteRow) -> Json:
    return {"store": "notes", "id": str(note.id)}
