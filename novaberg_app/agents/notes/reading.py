"""Reads out notes, and the open items of lists."""

from collections.abc import Sequence
from dataclasses import replace

from novaberg_app.agents.context import AgentContext, Result
from novaberg_app.agents.notes.lookup import focus_of, notes_meant
from novaberg_app.agents.notes.wording import as_text, quoted, spoken_items, title_of
from novaberg_app.language.names import is_generic, is_named_in
from novaberg_app.language.requests import Request
from novaberg_app.language.understanding.note_requests import SEVERAL_NOTES
from novaberg_app.nlp.patterns import has
from novaberg_app.store.models.notes import NoteRow

_MOST_SHOWN = 30
_LONGEST_SUMMARY = 120


def read(context: AgentContext, request: Request, notes: Sequence[NoteRow]) -> Result | None:
    words = context.words
    if request.context and not request.title and not request.everything:
        found = [note for note in notes if is_named_in(note.title, request.context)]
    elif request.everything or has(f"(?:{SEVERAL_NOTES})$", request.title):
        found = list(notes)
    else:
        found = notes_meant(context, replace(request, is_list=False), notes)
    if not found:
        key = "note.none" if is_generic(request.title) else "note.none_named"
        return context.tell(key, title=request.title) if request.sure else None
    if len(found) > 1:
        lines = [words.say("note.all"), *(f"- {_summary(context, note)}" for note in found[:_MOST_SHOWN])]
        return Result(lines=lines + ([words.say("event.more")] if len(found) > _MOST_SHOWN else []), read="notes")
    note = found[0]
    lines = [*filter(None, [quoted(context, note, note.text)]), *(f"- {item}" for item in spoken_items(context, note))]
    if not lines:
        lines = [words.say("note.all_done" if note.items else "note.empty", title=as_text(note, note.title))]
    elif not _opens_with_title(note, note.text):
        lines.insert(0, f"{title_of(context, note)}:")
    return Result(lines=lines, focus=focus_of(note), read="notes")


def open_items(note: NoteRow) -> list[str]:
    return [item["text"] for item in note.items if not item["done"]]


def _opens_with_title(note: NoteRow, content: str) -> bool:
    """A shared note always gets its heading, which says that it is shared."""
    return not note.was_shared and content.lower().startswith(note.title.lower())


def _summary(context: AgentContext, note: NoteRow) -> str:
    content = as_text(note, " ".join(note.text.split())) or ", ".join(spoken_items(context, note))
    line = content if _opens_with_title(note, content) else f"{title_of(context, note)}: {content}".rstrip(": ")
    return line if len(line) <= _LONGEST_SUMMARY else f"{line[: _LONGEST_SUMMARY - 1]}…"
