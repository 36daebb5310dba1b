"""What the nodes that deal with actions share."""

from dataclasses import replace

from novaberg_app.agents.confirmations import confirmation, undo_confirmation
from novaberg_app.agents.context import AgentContext
from novaberg_app.agents.pending import focus_before
from novaberg_app.agents.plan import Plan
from novaberg_app.agents.timeline.implicit_events import implicit_requests, offer_in
from novaberg_app.domain.route import reaches_a_store
from novaberg_app.language.requests import MessageContext
from novaberg_app.language.understanding import Evidence, Proposal, Understanding
from novaberg_app.planning.contradictions import earlier_words
from novaberg_app.planning.plans import outcomes_of, plan_of
from novaberg_app.planning.proposals import read_message
from novaberg_app.store.dispatcher import writes_of
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.work import PendingWriteRow
from novaberg_app.store.turns import conversation_until
from novaberg_app.work.run import Run
from novaberg_app.work.state import Report, State


def agent_context(run: Run, state: State, *, with_focus: bool = False) -> AgentContext:
    focus = focus_before(run.db, state.pair.id, state.turn.seq) if with_focus else None
    return AgentContext(
        run.db,
        state.pair,
        state.at,
        state.language,
        focus,
        next(iter(recent_user_messages(state)), ""),
        state.turn.content[:2000],
    )


def recent_user_messages(state: State) -> list[str]:
    """Return their last two messages before this turn, the latest first.

    A command has been dealt with, and ends the list.
    """
    said = []
    for turn in reversed(conversation_until(state.history[-4:], state.at)):
        if turn.role == "user":
            if reaches_a_store(turn.route):
                break
            said.append(turn.content)
    return said


def ordered_writes(run: Run, state: State) -> list[PendingWriteRow]:
    return [write for write in writes_of(run.db, [state.turn.id]) if write.source == "explicit"]


def report_of(run: Run, state: State) -> Report:
    """Return what came of the plan, once its writes are applied."""
    plan, context, writes = state.plan or Plan(), agent_context(run, state), ordered_writes(run, state)
    question = plan.question
    lines = [
        earlier_words(run, state),
        undo_confirmation(context, plan.undoes),
        *(confirmation(context, write) for write in writes),
        *plan.lines,
        question.text if question else "",
    ]
    actions: list[Json] = [
        {
            "store": write.store,
            "action": write.action,
            "status": "done" if write.status == "applied" else write.status,
            "id": write.target_id,
            "write_id": write.id,
        }
        for write in writes
        if write.action != "dismiss"
    ]
    actions += [{"store": name, "action": "read", "status": "done", "id": None, "write_id": None} for name in plan.read]
    text = "\n".join(line for line in lines if line) or context.words.say("general.declined")
    return Report(text, plan.bare, actions, question.shown() if question else None)


def offer_for_missed(run: Run, state: State) -> str | None:
    """Return an offer to do what the model only claimed to have done, or None if the message names nothing to do.

    The offer is stored with the turn, so that a yes carries it out.
    """
    if state.user.pressure and not reaches_a_store(run.services.readers.route(state.turn.content)):
        return None
    context = agent_context(run, state, with_focus=True)
    found = state.understanding or read_message(run, state, context)
    claimed = Evidence(model=True)
    own = [Proposal(each.request, claimed) for each in found.proposals if each.request.verb != "read"]
    told = [Proposal(request, claimed) for request in implicit_requests(context, state.turn.content)]
    outcomes = outcomes_of(run, state, context, Understanding(told or own))
    offers = [result for _, result in outcomes if result.question and not result.writes]
    if not (question := plan_of(context, offers, bare=False).question):
        return None
    state.plan = Plan(bare=False, question=replace(question, is_offer=True))
    run.update_turn(state.turn.id, plan=state.plan.to_json())
    return question.text


def awaiting_after(run: Run, state: State) -> Json | None:
    """Return the open question, or the offer in this very reply, which Nova's path will find there too."""
    if state.findings:
        return state.findings.question.shown() if state.findings.question else None
    if state.report:
        return state.report.awaiting
    if state.plan and state.plan.question:
        return state.plan.question.shown()
    said = [*([] if state.cue else [state.turn.content]), *recent_user_messages(state)][:2]
    message_context = MessageContext(state.at, state.pair.timezone, state.language)
    offer = offer_in(state.draft.reply, said, message_context, run.services.tagger) if state.pair.shares_data else None
    return offer.shown() if offer else None
