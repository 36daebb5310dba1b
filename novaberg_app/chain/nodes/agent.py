"""Agent: turns the Planner's requests into pending writes, something read out, or a question back."""

from sqlalchemy.orm import Session

from novaberg_app.agents import remembering
from novaberg_app.agents.assigning import carry_out
from novaberg_app.agents.desk import Desk, Question, Result
from novaberg_app.agents.timeline.unasked import commitment_of, dismissal_of, offer_in
from novaberg_app.chain.acting import desk_of, users_words
from novaberg_app.chain.run import Run
from novaberg_app.chain.state import State
from novaberg_app.domain.route import ROUTES, Route
from novaberg_app.language.acts import find_acts
from novaberg_app.language.requests import Request
from novaberg_app.store.dispatcher import writes_of
from novaberg_app.store.models.work import PendingWriteRow

_MEMORY_ROUTES: dict[str, Route] = {"facts": "remember", "forgetting": "forget"}


def agent(run: Run, state: State) -> None:
    if state.carried.get("spoke_of_acting"):
        _keep_her_word(run, state)
    elif state.turn.role == "user":
        if state.plan:
            _act_for_user(run, state)
        if state.plan is None:
            # The stored route says what came of a turn, since later turns go by it.
            state.amend_turn(route="chat")
            run.update_turn(state.turn.id, route="chat")


def _act_for_user(run: Run, state: State) -> None:
    planned, desk = state.plan or {}, desk_of(run, state, with_focus=True)
    if "declined" in planned:
        writes = dismissal_of(desk, Question.from_json(planned["declined"]).request) if desk.pair.shares_data else []
        results = [Result(writes, [desk.words.say("general.declined")])]
    else:
        requests = [Request.from_json(request) for request in planned["requests"]]
        results = [result for request in requests if (result := _carry_out(run, state, desk, request))]
    if not results:
        state.plan = None
        return
    writes = [write for result in results for write in result.writes]
    for write in writes:
        run.propose(state, write)
    # Only one question can be open; what the others would have asked about is not done.
    questions = [result.question for result in results if result.question]
    undone = [desk.words.say("general.one_at_a_time")] if len(questions) > 1 else []
    state.plan = {
        # What was forgotten must not reach a prompt once more.
        "bare": planned.get("bare", True) or any(write.store == "forgetting" for write in writes),
        "lines": [*(line for result in results for line in result.lines), *undone],
        "question": questions[0].to_json() if questions else None,
        "focus": next((result.focus for result in reversed(results) if result.focus), None),
        "undoes": [id for result in results for id in result.undoes],
        "read": [result.read for result in results if result.read],
    }
    state.amend_turn(route=_route_taken(results[0]) or state.turn.route)
    run.update_turn(state.turn.id, plan=state.plan, acted=True, route=state.turn.route)


def _carry_out(run: Run, state: State, desk: Desk, request: Request) -> Result | None:
    if request.verb == "undo":
        return _undo(run, state)
    if request.store == "memory":
        return remembering.handle(desk, request, state.turn, run.services.index)
    return carry_out(desk, request)


def _undo(run: Run, state: State) -> Result | None:
    last = [turn.id for turn in state.history if turn.role == "user"][-1:]

    def ordered(db: Session) -> list[PendingWriteRow]:
        writes = writes_of(db, last)
        return [w for w in writes if (w.source, w.status) == ("explicit", "applied")]

    if not ordered(run.db):
        return None
    run.on_commit(lambda db: run.services.dispatcher.undo(db, ordered(db)))
    return Result(undoes=[str(write.id) for write in ordered(run.db)])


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


def _keep_her_word(run: Run, state: State) -> None:
    desk, said = desk_of(run, state), users_words(state)
    promises = [act for act in find_acts(state.turn.content) if act.kind == "promise"]
    for write in (commitment_of(desk, act, said) for act in promises):
        if write:
            run.propose(state, write)
    offer = offer_in(state.turn.content, said, desk.setting) if state.pair.shares_data else None
    state.plan = {"question": offer.to_json() if offer else None}
    run.update_turn(state.turn.id, plan=state.plan)
