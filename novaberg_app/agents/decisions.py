"""Puts `decide` between an agent's writes and the Dispatcher."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from novaberg_app.agents.context import TALK_IN_BETWEEN, AgentContext, Question, Result
from novaberg_app.domain.write import Write
from novaberg_app.language.requests import Request
from novaberg_app.language.understanding import Evidence, Proposal, Target, decide
from novaberg_app.language.understanding.kinds import KINDS, kind_of

Resolve = Callable[[AgentContext, Request], Result | None]
"""Finds what a request would come to. It changes nothing."""
Offer = Callable[[AgentContext, Request, Sequence[Write]], str]
"""Words the question whether these writes shall be made."""


def decided(context: AgentContext, proposal: Proposal, resolve: Resolve, offer: Offer) -> Result | None:
    """Return the result if it may be carried out, a question if it needs a yes, and None if the words are talk."""
    request = replace(proposal.request, confirm=False)
    result = resolve(context, request)
    if result is None:
        return None
    effect = KINDS[kind_of(request)].effect
    evidence = replace(proposal.evidence, in_thread=_names_the_last_row(context, result))
    decision = decide(evidence, effect, _target(result, creates=effect == "create"))
    if decision != "ask":
        return result if decision == "act" else None
    result = resolve(context, replace(request, confirm=True, agreed=False))
    if result is None or not (result.writes or result.undoes):
        return result
    pinned = replace(request, target={"writes": result.undoes}) if result.undoes else _pinned(request, result.writes)
    return Result(question=Question("yes_or_no", pinned, offer(context, pinned, result.writes)))


def as_ordered(request: Request) -> Proposal:
    """For a request that comes from a program: its own flags are all the evidence."""
    return Proposal(
        request, Evidence(user=request.sure or request.agreed, command=True, tagger=1.0, hint=request.confirm)
    )


def _names_the_last_row(context: AgentContext, result: Result) -> bool:
    focus = context.focus
    if not (focus and focus.id) or focus.reminded or focus.age > TALK_IN_BETWEEN:
        return False
    return result.target == "named" and {write.target_id for write in result.writes} == {focus.id}


def _target(result: Result, creates: bool) -> Target:
    if result.question:
        return "unclear"
    if result.writes or result.undoes:
        return "new" if creates else result.target
    return "named" if result.read else "missing"


def _pinned(request: Request, writes: Sequence[Write]) -> Request:
    """Tie the request to the rows and items of these writes, so that a yes reaches no others."""
    if request.scope == "later":
        # The writes name the series, and only the request says from which date on.
        return replace(request, sure=True)
    rows = [{"id": str(w.target_id), "key": w.payload.get("occurrence")} for w in writes if w.target_id]
    if not rows or (request.verb == "create" and request.store != "notes"):
        return request
    request = replace(request, store=writes[0].store, target=rows[0] | {"rows": rows}, sure=True)
    items = tuple(change["text"] for write in writes for change in write.payload.get("item_changes", ()))
    if items and request.verb != "create":
        verb = "delete" if request.verb == "clear" else request.verb
        return replace(request, verb=verb, items=items, everything=False, spared=())
    return replace(request, scope="one" if rows[0]["key"] else "series") if request.store == "timeline" else request
