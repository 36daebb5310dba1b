"""Takes a message's proposals through the agents and `decide`, and gathers what comes of them in a plan."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy.orm import Session

from novaberg_app.agents import dispatch
from novaberg_app.agents.context import AgentContext, Question, Result
from novaberg_app.agents.decisions import decided
from novaberg_app.agents.memory import agent
from novaberg_app.agents.plan import Plan
from novaberg_app.agents.todos import with_todos
from novaberg_app.language.requests import Request
from novaberg_app.language.understanding import Proposal, Understanding
from novaberg_app.store.dispatcher import writes_of
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.store.models.work import PendingWriteRow
from novaberg_app.work.run import Run
from novaberg_app.work.state import State

Outcome = tuple[Proposal, Result]

_READS_PASSED_OVER = 2


def outcomes_of(run: Run, state: State, context: AgentContext, found: Understanding) -> list[Outcome]:
    """Return the proposals that come to something. Nothing is written yet."""

    def resolve(context: AgentContext, request: Request) -> Result | None:
        if request.verb == "undo":
            ids = request.target["writes"] if request.target else [str(w.id) for w in _last_writes(run.db, state)]
            return Result(undoes=ids, target="just_mentioned") if ids else None
        if request.store == "memory":
            return agent.handle(context, request, state.turn, run.services.index, run.services.verifier)
        return with_todos(context, request, dispatch.resolve(context, request))

    return [(each, result) for each in found.proposals if (result := decided(context, each, resolve, dispatch.offer))]


def plan_of(context: AgentContext, results: Sequence[Result], bare: bool) -> Plan:
    questions = [result.question for result in results if result.question]
    question, left_out = _one_question(questions) if questions else (None, False)
    lines = [line for result in results for line in result.lines]
    writes = [write for result in results for write in result.writes]
    stores = {*(w.store for w in writes), *(r.read for r in results), *(q.request.store for q in questions)}
    return Plan(
        # What was forgotten must not reach a prompt once more.
        bare=bare or "forgetting" in stores,
        lines=[*lines, context.words.say("general.one_at_a_time")] if left_out else lines,
        question=question,
        focus=next((result.focus for result in reversed(results) if result.focus), None),
        undoes=[id for result in results for id in result.undoes],
        read=[result.read for result in results if result.read],
        on_timeline="timeline" in stores,
    )


def _one_question(questions: Sequence[Question]) -> tuple[Question, bool]:
    """Only one question can be open. Several that need a yes become one; what the others ask about is not done."""
    first = questions[0]
    alike = [each for each in questions if each.asks == first.asks == "yes_or_no"] or [first]
    text = "\n".join(dict.fromkeys(each.text for each in alike))
    left_out = any(each not in alike and each.text != first.text for each in questions)
    return replace(first, text=text, also=[each.request for each in alike[1:]]), left_out


def _last_writes(db: Session, state: State) -> list[PendingWriteRow]:
    """Return what the user's last message wrote. Messages that only had something read out are passed over."""
    said = [turn.id for turn in state.history if turn.role == "user"]
    for turn_id in reversed(said[-_READS_PASSED_OVER - 1 :]):
        writes = [write for write in writes_of(db, [turn_id]) if write.source == "explicit"]
        if writes or not (db.get_one(TurnRow, turn_id).plan or {}).get("read"):
            return [write for write in writes if write.status == "applied"]
    return []
