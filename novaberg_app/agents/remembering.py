"""Carries out "remember that" and "forget ...". The memory package does the storing and the finding."""

from dataclasses import replace

from novaberg_app.agents.desk import Desk, Result
from novaberg_app.domain.turn import Turn
from novaberg_app.language.requests import Request
from novaberg_app.memory.echoes import echoes_of
from novaberg_app.memory.facts import remember_write
from novaberg_app.memory.forgetting import find_forgettable, forget_plan, forget_write
from novaberg_app.memory.index import Index

_LONGEST_STATEMENT = 1000
_LONGEST_QUOTE = 160


def handle(desk: Desk, request: Request, turn: Turn, index: Index) -> Result | None:
    """None if the words turn out to be no request."""
    if request.verb == "remember":
        if len(request.text) > _LONGEST_STATEMENT:
            return desk.tell("general.too_long", count=_LONGEST_STATEMENT)
        return Result([remember_write(request.text, turn)]) if request.text else desk.ask("text", request, "remember")
    if request.agreed and request.target:
        return Result([forget_write(request.target)], target="named")
    hits = find_forgettable(desk.db, index, desk.pair, request.text, turn.seq)
    if not hits:
        return desk.tell("memory.nothing") if request.sure else None
    echoes = echoes_of(desk.db, [id for hit in hits for id in hit.turn_ids])
    texts = [*(hit.text for hit in hits), *(f"{desk.pair.name}: {reply.content}" for reply in echoes)]
    quotes = dict.fromkeys(" ".join(text.split()) for text in texts)
    things = "\n".join(f"- {quote[:_LONGEST_QUOTE]}{'…' if len(quote) > _LONGEST_QUOTE else ''}" for quote in quotes)
    return desk.ask("yes_or_no", replace(request, target=forget_plan(hits, turn.id)), "forget", things=things)
