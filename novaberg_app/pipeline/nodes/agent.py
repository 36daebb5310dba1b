"""Agent: turns the Planner's proposals into pending writes, something read out, or a question back."""

from collections.abc import Sequence
from dataclasses import replace
from uuid import UUID

from sqlalchemy import select

from novaberg_app.agents.context import AgentContext, Result
from novaberg_app.agents.memory.agent import is_disputed
from novaberg_app.agents.plan import Plan
from novaberg_app.agents.timeline.implicit_events import commitment_of, dismissal_of, offer_in
from novaberg_app.answers.pins import size_of
from novaberg_app.domain.look_up import LookUp
from novaberg_app.domain.route import ROUTES, Route
from novaberg_app.language.understanding import Proposal
from novaberg_app.language.understanding.decision import SURE
from novaberg_app.nlp.acts import find_acts
from novaberg_app.planning.abilities import plan_of_abilities
from novaberg_app.planning.contradictions import plan_for_contradiction
from novaberg_app.planning.plans import Outcome, outcomes_of, plan_of
from novaberg_app.planning.reports import agent_context, recent_user_messages
from novaberg_app.store.jobs import add_job
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.store.models.work import PendingWriteRow
from novaberg_app.tools.catalogue import TOOLS
from novaberg_app.tools.choice import brings_its_own, look_up_for
from novaberg_app.tools.consent import plan_for
from novaberg_app.tools.forget_document import FORGET_DOCUMENT
from novaberg_app.tools.others import call_for
from novaberg_app.tools.research import book_research
from novaberg_app.work.run import Run
from novaberg_app.work.state import State

_MEMORY_ROUTES: dict[str, Route] = {"facts": "remember", "forgetting": "forget"}
_SURELY_INQUIRES = 0.9


def act_for_user(run: Run, state: State) -> Plan | None:
    if plan := _carry_out(run, state):
        return plan
    is_an_answer = state.plan is not None and state.plan.declined is None
    of_a_tool = state.plan if is_an_answer else _plan_of_a_tool(run, state)
    plan = of_a_tool or plan_of_abilities(run, state) or plan_for_contradiction(run, state)
    # The stored route says what came of a turn, since later turns go by it.
    state.amend_turn(route="lookup" if of_a_tool else "chat")
    if of_a_tool and not (state.recall.purpose and state.recall.purpose.tells > 0.5):
        # A mere request is nothing to remember.
        run.update_turn(state.turn.id, acted=True)
    run.update_turn(state.turn.id, route=state.turn.route, **({"plan": plan.to_json()} if plan else {}))
    return plan


def _plan_of_a_tool(run: Run, state: State) -> Plan | None:
    """A tool that the user has added knows better than a search."""
    asked = state.look_up
    if (asked is None or asked.tool in ("search", "weather")) and not (brings_its_own(state) or state.user.crisis):
        asked = call_for(run, state) or asked
    return plan_for(run, state, asked) if asked else None


def _gives_way(asked: LookUp, proposal: Proposal, result: Result) -> bool:
    """Return whether the request that was read in a message is less likely than its look-up."""
    if asked.tool == FORGET_DOCUMENT.name:
        return True
    is_about_a_text = bool(asked.documents or asked.urls) and asked.asks != "other" and not asked.is_a_guess
    if result.writes or result.undoes:
        return is_about_a_text and not (proposal.evidence.command or proposal.evidence.anchored)
    if result.question:
        return is_about_a_text or proposal.evidence.hint or _may_be_talk(proposal) or asked.tool == "research"
    found_rows = bool(result.focus) or len(result.lines) > 1
    if asked.is_a_guess:
        return not found_rows
    is_for_the_store = result.read == "notes" or proposal.evidence.tagger >= SURE
    return not (is_for_the_store and found_rows) or is_about_a_text


def _with_look_up(run: Run, state: State, plan: Plan, talk: str) -> Plan:
    """Beside an errand that is done, the rest of the message may ask for a look-up that needs no yes."""
    asked = look_up_for(run, state, talk) if talk and not plan.question else None
    if asked and (asked.asks == "other" or TOOLS[asked.tool].writes):
        return plan
    return replace(plan, look_up=plan_for(run, state, asked).look_up) if asked else plan


def _carry_out(run: Run, state: State) -> Plan | None:
    found, declined = state.understanding, state.plan.declined if state.plan else None
    if not (declined or (found and found.proposals)):
        return None
    context, is_talk = agent_context(run, state, with_focus=True), False
    if found:
        outcomes = [each for each in outcomes_of(run, state, context, found) if not _needs_no_offer(state, each[1])]
        outcomes = [] if _was_only_told(run, state, outcomes) else outcomes
        if state.look_up:
            outcomes = [each for each in outcomes if not _gives_way(state.look_up, *each)]
        results = [_within_room(run, state, context, result) for _, result in outcomes]
        for proposal, _ in outcomes:
            if "disputed" in (target := proposal.request.target or {}):
                _learn_after_all(run, state, UUID(target["disputed"]), beside=target.get("beside", False))
        is_talk = bool(found.talk) or any(_may_be_talk(proposal) for proposal, _ in outcomes)
    elif declined:
        request = declined.request
        writes = dismissal_of(context, request) if context.pair.shares_data else []
        results = [Result(writes, [context.words.say("life.stands" if is_disputed(request) else "general.declined")])]
    if not results:
        return None
    for result in results:
        for write in result.writes:
            run.propose(state, write)
        if result.undoes:
            _undo(run, result.undoes)
    plan = plan_of(context, results, bare=not is_talk)
    if found and any(result.writes for result in results):
        plan = replace(
            plan, corrects=any(each.request.verb == "create" and each.request.old_when for each, _ in outcomes)
        )
        plan = _with_look_up(run, state, plan, found.talk)
    # Talk that only got an offer is remembered like any other.
    acted = not is_talk or any(result.writes or result.read or result.undoes for result in results)
    route = _route_taken(results[0]) or state.turn.route
    state.amend_turn(route=route if acted or route == "forget" else "chat")
    run.update_turn(state.turn.id, plan=plan.to_json(), acted=acted or route == "forget", route=state.turn.route)
    return plan


def _was_only_told(run: Run, state: State, outcomes: Sequence[Outcome]) -> bool:
    """Return whether a store is asked for something that it lacks, and that came up in talk."""
    inquiry, asked = state.recall.inquiry, {(each.request.verb, each.request.store) for each, _ in outcomes}
    if inquiry is None or not inquiry.cited or {verb for verb, _ in asked} != {"read"}:
        return False
    found_rows = any(len(result.lines) > 1 for _, result in outcomes)
    if inquiry.kind == "hers" or asked != {("read", "timeline")}:
        return inquiry.kind == "hers" and not found_rows
    if inquiry.kind == "upcoming" and (inquiry.by_code or not state.pair.shares_data):
        return state.pair.shares_data
    ordered = (TurnRow.id.in_([id for hit in inquiry.cited for id in hit.turn_ids]), TurnRow.acted)
    return inquiry.held and not found_rows and run.db.scalar(select(TurnRow.id).where(*ordered).limit(1)) is None


def _needs_no_offer(state: State, result: Result) -> bool:
    """What a message tells is learned anyway, and a question about their life is answered, not remembered."""
    asked, purpose = result.question, state.recall.purpose
    offers = bool(asked and asked.request.verb == "remember" and asked.request.text)
    if asked and asked.request.verb == "rename" and state.is_held and purpose and purpose.inquires > 0.5:
        return True
    stores = any(write.store == "facts" and write.action == "create" for write in result.writes)
    is_a_question = (
        purpose is not None
        and purpose.inquires > (_SURELY_INQUIRES if stores else 0.5)
        and state.turn.content.rstrip().endswith("?")
    )
    return (offers and purpose is not None and (purpose.tells > 0.5 or purpose.inquires > 0.5)) or (
        (offers or stores) and is_a_question
    )


def _within_room(run: Run, state: State, context: AgentContext, result: Result) -> Result:
    """Refuse a directive that would not fit into every prompt."""
    given = [
        write.payload["text"] for write in result.writes if (write.store, write.action) == ("directives", "create")
    ]
    fits = state.conversation.standing.tokens + sum(map(size_of, given)) <= run.services.settings.llm_context // 2
    return result if fits or not given else context.tell("directive.no_room")


def _learn_after_all(run: Run, state: State, turn_id: UUID, *, beside: bool) -> None:
    """Have the message that she asked about read again, now that it holds."""
    pair = state.pair
    run.update_turn(turn_id, plan=Plan(beside=beside).to_json())
    if run.db.get(TurnRow, turn_id):
        run.on_commit(lambda db: add_job(db, "user", pair.user_id, pair.id, turn_id))


def _may_be_talk(proposal: Proposal) -> bool:
    """Then the model answers it too, and the code's lines follow."""
    evidence = proposal.evidence
    if evidence.user or evidence.command:
        return False
    return evidence.tagger < SURE or (evidence.hint and proposal.request.store == "timeline")


def _undo(run: Run, ids: list[str]) -> None:
    named = (PendingWriteRow.id.in_(map(UUID, ids)), PendingWriteRow.status == "applied")
    query = select(PendingWriteRow).where(*named).order_by(PendingWriteRow.serial)
    run.on_commit(lambda db: run.services.dispatcher.undo(db, list(db.scalars(query))))


def _route_taken(result: Result) -> Route | None:
    if result.question:
        asked = result.question.request
        return (
            "forget"
            if asked.verb == "forget"
            else "timeline.create"
            if (asked.store, asked.verb) == ("timeline", "create")
            else None
        )
    taken = [f"{write.store}.{write.action}" for write in result.writes[-1:]] or [f"{result.read}.read"]
    return next((route for route in ROUTES if route == taken[0]), _MEMORY_ROUTES.get(taken[0].partition(".")[0]))


def book_commitments(run: Run, state: State) -> None:
    """Book what Nova promised in her reply, and store what she offered."""
    context, said = agent_context(run, state), recent_user_messages(state)
    if state.carried.get("promised_research") and state.turn.reply_to and said:
        question = said[::-1] if run.services.tool_readers.points_back(said[0]) else said[:1]
        book_research(run, state, state.turn.reply_to, " ".join(question))
    tagger = run.services.tagger
    promises = [act for act in find_acts(state.turn.content) if act.kind == "promise"]
    for write in (commitment_of(context, act, said, tagger) for act in promises):
        if write:
            run.propose(state, write)
    # An offer of the code's own is stored with the user's turn, and is not read again from its wording.
    before = Plan.from_json(run.db.scalar(select(TurnRow.plan).where(TurnRow.id == state.turn.reply_to)))
    asked = before and before.question
    offer = (
        offer_in(state.turn.content, said, context.message, tagger) if state.pair.shares_data and not asked else None
    )
    run.update_turn(state.turn.id, plan=Plan(question=offer).to_json())
