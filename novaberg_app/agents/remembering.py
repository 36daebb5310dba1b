"""Carries out "remember that" and "forget ...". The memory package does the storing and the finding."""

import re
from dataclasses import replace
from uuid import UUID

from novaberg_app import packs
from novaberg_app.agents.context import AgentContext, Result
from novaberg_app.domain.turn import Turn
from novaberg_app.domain.write import Write
from novaberg_app.language.answers import leading_answer
from novaberg_app.language.requests import Request
from novaberg_app.memory.echoes import echoes_of
from novaberg_app.memory.facts import remember_write
from novaberg_app.memory.facts.claims import Claim
from novaberg_app.memory.facts.cues import ALSO, CHANGE
from novaberg_app.memory.facts.writes import fact_write, retraction_write
from novaberg_app.memory.forgetting import find_forgettable, forget_plan, forget_write
from novaberg_app.memory.statements import NEGATION
from novaberg_app.recall.index import Index
from novaberg_app.store.models.memory import FactRow

_LONGEST_STATEMENT = 1000
_LONGEST_QUOTE = 160
_BOTH = re.compile(rf"\b(?:{packs.words('agents_remembering.both')})\b", re.I)
_A_SLIP = re.compile(rf"\b(?:{packs.words('agents_remembering.a_slip')})\b", re.I)


def handle(desk: AgentContext, request: Request, turn: Turn, index: Index) -> Result | None:
    """None if the words turn out to be no request."""
    if is_disputed(request):
        return Result(_as_it_is_now(desk, request, turn), target="named")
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


def is_disputed(request: Request) -> bool:
    """Return whether it would store a claim that went against what she knew."""
    return "disputed" in (request.target or {})


def settled(request: Request, text: str) -> Request | bool | None:
    """Read the answer to "Has that changed?", as `pending.answered` does."""
    answer = leading_answer(text)
    if ALSO.search(text) or _BOTH.search(text):
        return replace(request, agreed=True, target=(request.target or {}) | {"beside": True})
    if _A_SLIP.search(text) or (answer and not answer.yes):
        return False
    is_news = len(text) < _LONGEST_QUOTE and CHANGE.search(text) and not NEGATION.search(text) and "?" not in text
    return replace(request, agreed=True) if answer or is_news else None


def _as_it_is_now(desk: AgentContext, request: Request, turn: Turn) -> list[Write]:
    target = request.target or {}
    beside, old = target.get("beside", False), desk.db.get(FactRow, UUID(target["against"]))
    writes = [remember_write(request.text, turn)]
    if "value" in target:
        claim = Claim(target["subject"], target["attribute"], target["value"], request.text, beside)
        writes = [fact_write(claim, turn, "explicit")]
    if old and not beside:
        writes.insert(0, retraction_write(Claim(old.subject, old.attribute, old.value, request.text), turn))
    return writes
