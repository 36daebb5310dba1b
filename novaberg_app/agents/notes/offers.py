"""The question before a note is written or changed, which names what a yes will reach."""

from collections.abc import Sequence

from novaberg_app.agents.context import AgentContext
from novaberg_app.agents.notes.wording import as_text, names_of_others, quoted, title_of
from novaberg_app.domain.write import Write
from novaberg_app.language.requests import Request
from novaberg_app.store.models.notes import NoteRow

_MOST_NAMED = 8
_LONGEST_QUOTE = 200


def offer_note(context: AgentContext, request: Request, writes: Sequence[Write]) -> str:
    words, payload = context.words, writes[0].payload
    notes = [context.db.get_one(NoteRow, write.target_id) for write in writes if write.target_id]
    if writes[0].action == "delete":
        return _offer_to_delete(context, notes)
    title = title_of(context, notes[0]) if notes else payload["title"]
    if request.verb in ("rename", "change"):
        old = request.items[0] if "item_changes" in payload else title
        return words.say("ask.rename", title=old, text=request.text)
    texts = (item["text"] for item in payload.get("item_changes") or payload.get("items", ()))
    items = [quoted(context, notes[0], text) if notes else text for text in dict.fromkeys(texts)]
    if not items:
        key = "note" if request.text else "new_list"
        return words.say(f"ask.{key}", text=request.text[:_LONGEST_QUOTE], title=title)
    key = {"delete": "remove_items", "tick": "tick_items"}.get(request.verb, "add_items")
    return words.say(f"ask.{key}", items=words.listed(items), title=title)


def _offer_to_delete(context: AgentContext, notes: Sequence[NoteRow]) -> str:
    words, own, lines = context.words, [], []
    for note in notes:
        if names := names_of_others(context, note):
            lines.append(as_text(note, words.say("sharing.ask_leave", title=note.title, names=names)))
        else:
            own.append(as_text(note, words.say("note.name", title=note.title)))
    if len(own) > _MOST_NAMED:
        lines.insert(0, words.say("ask.delete_all", count=len(own)))
    elif own:
        lines.insert(0, words.say("ask.delete", entries=words.listed(own)))
    return "\n".join(lines)
