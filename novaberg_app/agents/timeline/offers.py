"""The question before events are changed, which names those that a yes will reach."""

from collections.abc import Sequence
from dataclasses import replace

from novaberg_app import clock
from novaberg_app.agents.context import AgentContext
from novaberg_app.agents.timeline.lookup import find_events
from novaberg_app.domain.write import Write
from novaberg_app.language.requests import Request

_MOST_NAMED = 8


def offer_event(context: AgentContext, request: Request, writes: Sequence[Write]) -> str:
    words, payload = context.words, writes[0].payload
    if len(writes) > _MOST_NAMED:
        return words.say("ask.delete_all", count=len(writes))
    rows = [{"id": str(write.target_id), "key": write.payload.get("occurrence")} for write in writes]
    named = find_events(context, Request("read", target={"rows": rows})).matches
    if writes[0].action == "delete":
        entries = (each if row["key"] else replace(each, key=None) for each, row in zip(named, rows, strict=True))
        return words.say("ask.delete", entries=words.listed(map(words.entry, entries)))
    title = named[0].title
    if moment := payload.get("starts_at") or payload.get("snoozed_until"):
        return words.say("ask.move", title=title, when=words.moment(clock.to_local(moment, context.zone)))
    key = {"tick": "done", "alarm": "alarm", "delete": "alarm_off"}.get(request.verb, "rename")
    return words.say(f"ask.{key}", title=title, text=request.text)
