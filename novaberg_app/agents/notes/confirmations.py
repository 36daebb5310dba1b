"""What a write to a note did, worded from the stored note."""

from novaberg_app.agents.context import AgentContext
from novaberg_app.agents.notes.wording import as_text, title_of
from novaberg_app.answers.notes import without_brackets
from novaberg_app.store.models.notes import NoteRow
from novaberg_app.store.models.work import PendingWriteRow
from novaberg_app.store.note_members import find_note

_LONGEST_QUOTE = 200


def confirm_note(context: AgentContext, write: PendingWriteRow) -> str:
    words, before = context.words, write.before or {}
    if before.get("left"):
        return without_brackets(words.say("sharing.left", title=before["title"]))
    if write.action == "delete":
        return words.say("note.deleted", title=before["title"])
    # A reply may be worded again after its user has left the note.
    note = find_note(context.db, write.user_id, write.target_id)
    if note is None:
        return words.say("general.undone")
    lines = [_what_changed(context, write, note)] if write.payload.keys() - {"preferred", "steps"} else []
    if write.payload.get("preferred"):
        lines.append(words.say("sharing.chosen", title=title_of(context, note, among_namesakes=True)))
    return as_text(note, " ".join(lines))


def _what_changed(context: AgentContext, write: PendingWriteRow, note: NoteRow) -> str:
    words, before = context.words, write.before or {}
    text = note.text if len(note.text) <= _LONGEST_QUOTE else f"{note.text[:_LONGEST_QUOTE]}…"
    items = [item["text"] for item in note.items]
    if write.action == "create":
        key = "list_created" if items else "created" if text else "empty_created"
        return words.say(f"note.{key}", title=note.title, text=text, items=items and words.listed(items))
    if changes := write.payload.get("item_changes"):
        named = words.listed(dict.fromkeys(each["text"] for each in changes))
        if "new" in changes[0]:
            return words.say("note.reworded", title=note.title, old=named, new=changes[0]["new"])
        ticked = {item["text"] for item in before["items"] if item["done"]}
        reopened = all(each["text"] in ticked or "id" in each for each in changes)
        key = {None: "removed", True: "ticked", False: "unticked" if reopened else "added"}[changes[0]["done"]]
        return words.say(f"note.{key}", title=note.title, items=named)
    if "title" in write.payload and "text" not in write.payload:
        return words.say("note.renamed", old=before["title"], title=note.title)
    return words.say("note.changed", title=note.title, text=text or ", ".join(items))
