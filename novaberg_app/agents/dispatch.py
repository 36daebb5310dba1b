"""Hands a request to the agent of its store."""

from collections.abc import Sequence
from dataclasses import replace

from novaberg_app.agents.capabilities import CAPABILITIES
from novaberg_app.agents.context import AgentContext, Result
from novaberg_app.domain.write import Write
from novaberg_app.language.requests import Request

_AGENTS = {name: capability.handle for name, capability in CAPABILITIES.items() if capability.handle}


def offer(context: AgentContext, request: Request, writes: Sequence[Write]) -> str:
    if request.verb == "undo":
        return context.words.say("ask.undo")
    return CAPABILITIES[request.store or writes[0].store].offer(context, request, writes)


def resolve(context: AgentContext, request: Request) -> Result | None:
    """Find what the request would come to in its store, or in the first store that has a row for it."""
    if (not request.store or CAPABILITIES[request.store].is_shared) and not context.pair.shares_data:
        return context.tell("general.no_access") if request.sure else None
    if request.store:
        return _AGENTS[request.store](context, request)
    name = request.title or " ".join(request.items)
    in_focus = [context.focus.store] if context.focus and context.focus.store != "directives" else []
    tried = replace(request, sure=False)
    if not name:
        # "It" is what was spoken of last, or else an event that the talk names.
        return _AGENTS[context.focus.store if context.focus else "timeline"](context, tried)
    for store in dict.fromkeys([*in_focus, "notes", "timeline"]):
        if result := _AGENTS[store](
            context, replace(tried, title=name, store="timeline") if store == "timeline" else tried
        ):
            return result
    return context.tell("general.not_found", title=name) if request.sure else None
