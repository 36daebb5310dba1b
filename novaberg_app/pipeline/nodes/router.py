"""Router: chat, an action or a look-up? On Nova's path it routes what she has offered or promised."""

from sqlalchemy import select

from novaberg_app.domain.route import Route, changes_a_store
from novaberg_app.language.requests.promises import as_command
from novaberg_app.nlp.acts import find_acts
from novaberg_app.planning.abilities import needs_no_look_up
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.work.run import Run
from novaberg_app.work.state import State

TURNS_SEEN = 6


def route_message(run: Run, state: State) -> None:
    route = state.turn.route or _route(run, state, state.turn.content)
    if state.recall.purpose and not needs_no_look_up(state):
        route = state.recall.purpose.routed(route)
    _keep(run, state, route)


def route_reply(run: Run, state: State) -> None:
    """Route her offer or promise as the command that would ask for the same."""
    acts = [act for act in find_acts(state.turn.content) if act.kind != "claim"]
    # After a request, all that she says about acting is the code's own confirmation or question.
    if not acts or run.db.scalar(select(TurnRow.acted).where(TurnRow.id == state.turn.reply_to)):
        _keep(run, state, "chat")
        return
    route = _route(run, state, as_command(acts[-1].text))
    # It was sent because it can be booked, so the store that it names outranks the network.
    named: Route = "notes.create" if acts[-1].topic == "notes" else "timeline.create"
    _keep(run, state, route if changes_a_store(route) else named)


def _route(run: Run, state: State, text: str) -> Route:
    return run.services.readers.route(text, state.history[-TURNS_SEEN:])


def _keep(run: Run, state: State, route: Route) -> None:
    state.amend_turn(route=route)
    run.update_turn(state.turn.id, route=route)
