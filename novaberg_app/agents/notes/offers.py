"""The question before a note is written or changed, which names what a yes will reach."""

from collections.abc import Sequence

from novaberg_app.agents.context import AgentContext
from novaberg_app.domain.write import Write
from novaberg_app.language.requests import Request
from novaberg_app.store.models.notes import NoteRow

_MOST_NAMED = 8
_LONGEST_QUOTE = 200


def offer_note(context: AgentContext, request: Request, writes: Sequence[Write]) -> str:
    words, payload = context.words, writes[0].payload
    titles = [context.db.get_one(NoteRow, w.target_id).title if w.target_id else w.payload["title"] for w in writes]
    if writes[0].action == "delete":
        if len(writes) > _MOST_NAMED:
            return words.say("ask.delete_all", count=len(writes))
        return words.say("ask.delete", entries=words.listed(words.say("note.name", title=title) for title in titles))
    if request.verb in ("rename", "change"):
        return words.say("ask.rename", title=request.items[0] if "items" in payload else titles[0], text=request.text)
    items = [item["text"] for item in payload.get("item_changes") or payload.get("items", ())]
    if not items:
        key = "note" if request.text else "new_list"
        return words.say(f"ask.{key}", text=request.text[:_LONGEST_QUOTE], title=titles[0])
    key = {"delete": "remove_items", "tick": "tick_items"}.get(request.verb, "add_items")
    return words.say(f"ask.{key}", items=words.listed(items), title=titles[0])
