"""Router: chat or an action?"""

from novaberg_app.chain.run import Run
from novaberg_app.chain.state import State

TURNS_SEEN = 6


def route_message(run: Run, state: State) -> None:
    route = state.turn.route or run.services.readers.route(state.turn.content, state.history[-TURNS_SEEN:])
    state.amend_turn(route=route)
    run.update_turn(state.turn.id, route=route)
