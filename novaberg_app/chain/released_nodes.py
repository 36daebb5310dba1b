"""The nodes of 0.1.0, which served every speaker. Only the alias table uses them."""

from novaberg_app.chain import paths
from novaberg_app.chain.nodes.conversation_vector import conversation_vector
from novaberg_app.chain.nodes.dispatcher import apply_and_report, apply_writes
from novaberg_app.chain.nodes.perception import perceive_message, perceive_text
from novaberg_app.chain.nodes.responder import responder
from novaberg_app.chain.nodes.thinker import thinker
from novaberg_app.chain.nodes.tribunal import tribunal
from novaberg_app.chain.run import Node, Run
from novaberg_app.chain.runner import Group, NodeStep
from novaberg_app.chain.state import State


def _for_any_speaker(name: str) -> Node:
    """Return a node that runs the step of this name on the path of the turn's speaker."""

    def node(run: Run, state: State) -> None:
        hers = paths.IMPULSE if state.cue else paths.JOBS["nova"]
        path = (*paths.REPLY, *paths.JOBS["user"]) if state.turn.role == "user" else (*hers, *paths.IMPULSE)
        Group([step for step in path if isinstance(step, NodeStep) and step.name == name][:1])(run, state)

    node.__name__ = name
    return node


def perception(run: Run, state: State) -> None:
    (perceive_text if run.job else perceive_message)(run, state)


def dispatcher(run: Run, state: State) -> None:
    (apply_writes if run.job else apply_and_report)(run, state)


enricher, ei_calc, router, planner, agent, salience, corrector = map(
    _for_any_speaker, ("enricher", "ei_calc", "router", "planner", "agent", "salience", "corrector")
)
SENSE = (perception, enricher, ei_calc)
DECIDE = (router, planner, agent)
ACT = (dispatcher,)
SPEAK = (conversation_vector, responder, thinker, tribunal, corrector)
