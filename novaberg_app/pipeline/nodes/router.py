"""Router: chat, an action or a look-up? On Nova's path it routes what she has offered or promised."""

from novaberg_app.domain.look_up import LookUp
from novaberg_app.domain.route import Route, changes_a_store
from novaberg_app.domain.sentences import sentences
from novaberg_app.language.understanding.promises import as_command
from novaberg_app.nlp.acts import find_acts
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.tools.choice import look_up_for
from novaberg_app.tools.research import promises_research
from novaberg_app.work.run import Run
from novaberg_app.work.state import State

TURNS_SEEN = 6


def route_message(run: Run, state: State) -> LookUp | None:
    route = state.turn.route or _route(run, state, state.turn.content)
    look_up = look_up_for(run, state, state.turn.content)
    # An errand may still be found in it, and goes first.
    _keep(run, state, "lookup" if look_up and not changes_a_store(route) else route)
    return look_up


def route_reply(run: Run, state: State) -> None:
    """Route her offer or promise as the command that would ask for the same."""
    acts = [act for act in find_acts(state.turn.content) if act.kind != "claim"]
    asked = run.db.get(TurnRow, state.turn.reply_to) if state.turn.reply_to else None
    is_talk = asked is not None and asked.plan is None and state.turn.origin == "chat"
    if is_talk and any(promises_research(run, state, each) for each in sentences(state.turn.content)):
        state.carried["promised_research"] = 1
    # After a request, all that she says about acting is the code's own confirmation or question.
    if not acts or (asked and asked.acted):
        _keep(run, state, "lookup" if state.carried.get("promised_research") else "chat")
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
