"""Carries out "remember that" and "forget ...". The memory package does the storing and the finding."""

import re
from dataclasses import replace
from uuid import UUID

from novaberg_app import packs
from novaberg_app.agents.context import AgentContext, Result
from novaberg_app.domain.turn import Turn
from novaberg_app.domain.write import Write
from novaberg_app.facts.writes import ending_write, remember_write
from novaberg_app.language.requests import Request
from novaberg_app.memory.echoes import echoes_of
from novaberg_app.memory.forgetting import find_forgettable, forget_plan, forget_write
from novaberg_app.nlp.verifier import Verifier
from novaberg_app.nlp.yes_or_no import leading_answer
from novaberg_app.recall.index import Index
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.facts import FactRow
from novaberg_app.store.models.work import PendingWriteRow

_LONGEST_STATEMENT = 1000
_LONGEST_QUOTE = 160
_BOTH = re.compile(rf"\b(?:{packs.words('agents_remembering.both')})\b", re.I)
_A_SLIP = re.compile(rf"\b(?:{packs.words('agents_remembering.a_slip')})\b", re.I)


def handle(context: AgentContext, request: Request, turn: Turn, index: Index, verifier: Verifier) -> Result | None:
    """None if the words turn out to be no request."""
    if is_disputed(request):
        return _as_it_is_now(context, request.target or {}, turn)
    if request.verb == "remember":
        if len(request.text) > _LONGEST_STATEMENT:
            return context.tell("general.too_long", count=_LONGEST_STATEMENT)
        return (
            Result([remember_write(request.text, turn)]) if request.text else context.ask("text", request, "remember")
        )
    if request.agreed and request.target:
        return Result([forget_write(request.target)], target="named")
    hits = find_forgettable(context.db, index, context.pair, request.text, turn.seq)
    if not hits:
        return context.tell("memory.nothing") if request.sure else None
    echoes = echoes_of(context.db, verifier, [id for hit in hits for id in hit.turn_ids])
    texts = [*(hit.text for hit in hits), *(f"{context.pair.name}: {reply.content}" for reply in echoes)]
    quotes = dict.fromkeys(" ".join(text.split()) for text in texts)
    things = "\n".join(f"- {quote[:_LONGEST_QUOTE]}{'…' if len(quote) > _LONGEST_QUOTE else ''}" for quote in quotes)
    return context.ask("yes_or_no", replace(request, target=forget_plan(hits, turn.id)), "forget", things=things)


def is_disputed(request: Request) -> bool:
    """Return whether it settles a claim that went against what she knew, or a fact that was doubtful."""
    return not {"disputed", "doubtful"}.isdisjoint(request.target or {})


def settled(request: Request, text: str) -> Request | bool | None:
    """Read the answer to "Has that changed?", as `pending.answered` does."""
    answer = leading_answer(text)
    if _BOTH.search(text):
        return replace(request, agreed=True, target=(request.target or {}) | {"beside": True})
    if _A_SLIP.search(text) or (answer and not answer.yes):
        return False
    return replace(request, agreed=True) if answer else None


def _as_it_is_now(context: AgentContext, target: Json, turn: Turn) -> Result:
    """The old fact ends at once. The new one comes when the message has been read again."""
    if "doubtful" in target:
        write = context.db.get(PendingWriteRow, UUID(target["doubtful"]))
        if write is None or not write.payload:
            return context.tell("memory.nothing")
        said = {"doubtful": False, "at": turn.at, "seq": turn.seq, "leans_on": write.turn_id}
        return Result([Write(write.store, write.action, write.payload | said)], target="named")
    old = None if target.get("beside") else context.db.get(FactRow, UUID(target["against"]))
    if old is None:
        return context.tell("life.both" if target.get("beside") else "life.updated")
    return Result([ending_write(old.id, turn.content[:_LONGEST_QUOTE], turn, "explicit")], target="named")
