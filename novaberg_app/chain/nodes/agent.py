"""Agent: turns the Planner's proposals into pending writes, something read out, or a question back."""

from collections.abc import Sequence
from uuid import UUID

from sqlalchemy import select

from novaberg_app.agents.context import AgentContext, Question, Result
from novaberg_app.agents.remembering import is_disputed
from novaberg_app.agents.timeline.unasked import commitment_of, dismissal_of, offer_in
from novaberg_app.answers.standing import size_of
from novaberg_app.chain.abilities import plan_of_abilities
from novaberg_app.chain.acting import desk_of, users_words
from novaberg_app.chain.deciding import Outcome, outcomes_of, plan_of
from novaberg_app.chain.doubting import plan_of_doubt
from novaberg_app.chain.run import Run
from novaberg_app.chain.state import State
from novaberg_app.domain.route import ROUTES, Route
from novaberg_app.language.acts import find_acts
from novaberg_app.language.understanding import Proposal
from novaberg_app.language.understanding.decision import SURE
from novaberg_app.store.jobs import add_job
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.store.models.work import PendingWriteRow

_MEMORY_ROUTES: dict[str, Route] = {"facts": "remember", "forgetting": "forget"}
_SURELY_INQUIRES = 0.9


def act_for_user(run: Run, state: State) -> None:
    _carry_out(run, state)
    if state.plan is None:
        state.plan = plan_of_abilities(run, state) or plan_of_doubt(run, state)
        # The stored route says what came of a turn, since later turns go by it.
        state.amend_turn(route="lookup" if state.turn.route == "lookup" else "chat")
        run.update_turn(state.turn.id, route=state.turn.route, **({"plan": state.plan} if state.plan else {}))


def _carry_out(run: Run, state: State) -> None:
    found, declined = state.understanding, (state.plan or {}).get("declined", {})
    if not (declined or (found and found.proposals)):
        return
    desk, is_talk = desk_of(run, state, with_focus=True), False
    if found:
        outcomes = [each for each in outcomes_of(run, state, desk, found) if not _needs_no_offer(state, each[1])]
        outcomes = [] if _was_only_told(run, state, outcomes) else outcomes
        if state.turn.route == "lookup":
            outcomes = [
                (each, result) for each, result in outcomes if result.read != "timeline" and not each.evidence.hint
            ]
        results = [_within_room(run, state, desk, result) for _, result in outcomes]
        for proposal, _ in outcomes:
            if "disputed" in (target := proposal.request.target or {}):
                _learn_after_all(run, state, UUID(target["disputed"]), beside=target.get("beside", False))
        is_talk = bool(found.talk) or any(_may_be_talk(proposal) for proposal, _ in outcomes)
    else:
        request = Question.from_json(declined).request
        writes = dismissal_of(desk, request) if desk.pair.shares_data else []
        results = [Result(writes, [desk.words.say("life.stands" if is_disputed(request) else "general.declined")])]
    if not results:
        return
    for result in results:
        for write in result.writes:
            run.propose(state, write)
        if result.undoes:
            _undo(run, result.undoes)
    state.plan = plan_of(desk, results, bare=not is_talk)
    # Talk that only got an offer is remembered like any other.
    acted = not is_talk or any(result.writes or result.read or result.undoes for result in results)
    route = _route_taken(results[0]) or state.turn.route
    state.amend_turn(route=route if acted or route == "forget" else "chat")
    run.update_turn(state.turn.id, plan=state.plan, acted=acted or route == "forget", route=state.turn.route)


def _was_only_told(run: Run, state: State, outcomes: Sequence[Outcome]) -> bool:
    """Return whether a store is asked for something that it lacks, and that came up in talk."""
    inquiry, asked = state.inquiry, {(each.request.verb, each.request.store) for each, _ in outcomes}
    if inquiry is None or not inquiry.cited or {verb for verb, _ in asked} != {"read"}:
        return False
    found_rows = any(len(result.lines) > 1 for _, result in outcomes)
    if inquiry.kind == "hers" or asked != {("read", "timeline")}:
        return inquiry.kind == "hers" and not found_rows
    if inquiry.kind == "upcoming":
        return inquiry.by_code and state.pair.shares_data
    ordered = (TurnRow.id.in_([id for hit in inquiry.cited for id in hit.turn_ids]), TurnRow.acted)
    return inquiry.held and not found_rows and run.db.scalar(select(TurnRow.id).where(*ordered).limit(1)) is None


def _needs_no_offer(state: State, result: Result) -> bool:
    """What a message tells is learned anyway, and a question about their life is answered, not remembered."""
    asked, purpose = result.question, state.purpose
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


def _within_room(run: Run, state: State, desk: AgentContext, result: Result) -> Result:
    """Refuse a directive that would not fit into every prompt."""
    given = [
        write.payload["text"] for write in result.writes if (write.store, write.action) == ("directives", "create")
    ]
    fits = state.standing.tokens + sum(map(size_of, given)) <= run.services.settings.llm_context // 2
    return result if fits or not given else desk.tell("directive.no_room")


def _learn_after_all(run: Run, state: State, turn_id: UUID, *, beside: bool) -> None:
    """Have the message that she asked about read again, now that it holds."""
    pair = state.pair
    run.update_turn(turn_id, plan={"bare": True, "beside": beside})
    if run.db.get(TurnRow, turn_id):
        run.on_commit(lambda db: add_job(db, "user", pair.user_id, pair.id, turn_id))


def _may_be_talk(proposal: Proposal) -> bool:
    """Then the model answers it too, and the code's lines follow."""
    evidence = proposal.evidence
    if evidence.user or evidence.rules:
        return False
    return (evidence.tagger or 0) < SURE or (evidence.hint and proposal.request.store == "timeline")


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


def keep_her_word(run: Run, state: State) -> None:
    """Book what Nova promised in her reply, and store what she offered."""
    desk, said = desk_of(run, state), users_words(state)
    promises = [act for act in find_acts(state.turn.content) if act.kind == "promise"]
    for write in (commitment_of(desk, act, said) for act in promises):
        if write:
            run.propose(state, write)
    # An offer of the code's own is stored with the user's turn, and is not read again from its wording.
    asked = (run.db.scalar(select(TurnRow.plan).where(TurnRow.id == state.turn.reply_to)) or {}).get("question")
    offer = offer_in(state.turn.content, said, desk.setting) if state.pair.shares_data and not asked else None
    state.plan = {"question": offer.to_json() if offer else None}
    run.update_turn(state.turn.id, plan=state.plan)
