"""What a write to a note did, worded from the stored note."""

from novaberg_app.agents.context import AgentContext
from novaberg_app.agents.notes.store import items_added_by
from novaberg_app.store.models.notes import NoteRow
from novaberg_app.store.models.work import PendingWriteRow

_LONGEST_QUOTE = 200


def confirm_note(context: AgentContext, write: PendingWriteRow) -> str:
    words, before = context.words, write.before or {}
    if write.action == "delete":
        return words.say("note.deleted", title=before["title"])
    note = context.db.get(NoteRow, write.target_id, populate_existing=True)
    if note is None:
        return words.say("general.undone")
    text = note.text if len(note.text) <= _LONGEST_QUOTE else f"{note.text[:_LONGEST_QUOTE]}…"
    items = [item["text"] for item in note.items]
    if write.action == "create":
        key = "list_created" if items else "created" if text else "empty_created"
        return words.say(f"note.{key}", title=note.title, text=text, items=items and words.listed(items))
    if changes := write.payload.get("item_changes"):
        were_there = all(any(item["text"] == each["text"] for item in before["items"]) for each in changes)
        key = {None: "removed", True: "ticked", False: "unticked" if were_there else "added"}[changes[0]["done"]]
        return words.say(f"note.{key}", title=note.title, items=words.listed(each["text"] for each in changes))
    gone, new = [item["text"] for item in before["items"] if item not in note.items], items_added_by(write)
    if len(gone) == len(new) == 1:
        return words.say("note.reworded", title=note.title, old=gone[0], new=new[0])
    if "title" in write.payload and "text" not in write.payload:
        return words.say("note.renamed", old=before["title"], title=note.title)
    return words.say("note.changed", title=note.title, text=text or ", ".join(items))
