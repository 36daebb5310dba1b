"""Planner: reads what is asked for. On Nova's path, what she offered or promised."""

import logging

from sqlalchemy import select

from novaberg_app.agents.capabilities import CAPABILITIES
from novaberg_app.agents.context import AgentContext
from novaberg_app.agents.pending import open_question
from novaberg_app.agents.plan import Plan
from novaberg_app.domain.route import reaches_a_store
from novaberg_app.errors import ModelError
from novaberg_app.language.understanding import Evidence, Proposal, Understanding, decide
from novaberg_app.language.understanding.intent_requests import requests_of
from novaberg_app.llm.planner import plan
from novaberg_app.nlp.acts import find_acts
from novaberg_app.planning.proposals import as_answer, is_sure, read_message, with_proposals
from novaberg_app.planning.reports import agent_context
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.tools.catalogue import TOOLS
from novaberg_app.tools.consent import plan_after
from novaberg_app.work.run import Run
from novaberg_app.work.state import State

log = logging.getLogger(__name__)

_LONGEST_PLANNED = 200
_SUSPECTED = 0.15


def plan_for_nova(run: Run, state: State) -> None:
    """Note whether her reply offers or promises something that is not done yet."""
    if any(act.kind != "claim" for act in find_acts(state.turn.content)):
        confirms = run.db.scalar(select(TurnRow.acted).where(TurnRow.id == state.turn.reply_to))
        state.carried["spoke_of_acting"] = int(not confirms)


def plan_for_user(run: Run, state: State) -> Understanding | Plan:
    context, question = agent_context(run, state), open_question(run.db, state.pair.id, state.turn.seq)
    if question and question.request.store in TOOLS:
        # Any few words would pass for the town that she asked for, and be sent to the weather service.
        is_a_request = question.asks == "text" and any(map(is_sure, read_message(run, state, context).proposals))
        if not is_a_request and (answered := plan_after(run, state, question)):
            return answered
        question = None
    found = read_message(run, state, context, question)
    answer = as_answer(question, state.turn.content, found, context.message) if question else True
    if question and answer is False:
        return Plan(declined=question)
    if not isinstance(answer, bool):
        return answer
    asks_the_model = run.services.settings.planner == "model" and needs_the_model(state, found)
    return (_read_by_model(run, state, context) if asks_the_model else None) or found


def needs_the_model(state: State, found: Understanding) -> bool:
    """Return whether the tagger or the Router suspects a request, and neither enough to ask about it."""
    text, evidence = state.turn.content, [each.evidence for each in found.proposals]
    if len(text) > _LONGEST_PLANNED or state.look_up or state.user.crisis or not state.pair.shares_data:
        return False
    if any(decide(each, "create", "new") != "ignore" for each in evidence):
        return False
    # The wait is long, and a question that the Router takes for talk nearly always is.
    suspected = "?" not in text and any(each.tagger >= _SUSPECTED and not each.hint for each in evidence)
    return reaches_a_store(state.turn.route) or suspected


def _read_by_model(run: Run, state: State, context: AgentContext) -> Understanding | None:
    intents = [intent for capability in CAPABILITIES.values() for intent in capability.intents]
    try:
        intent = plan(run.services.model, state.turn.content, intents, run.outcome())
    except ModelError as error:
        log.warning("The model did not plan: %s", error)
        return None
    proposals = (
        [Proposal(each, Evidence(model=True)) for each in requests_of(intent, context.message)] if intent else []
    )
    return with_proposals(Understanding(proposals), state, context, None) if proposals else None
