"""Conversation vector: the stance and length of the reply."""

from novaberg_app.chain.run import Run
from novaberg_app.chain.state import State
from novaberg_app.emotion import vector


def conversation_vector(run: Run, state: State) -> None:
    state.vector = vector.conversation_vector(state.user, state.nova, [*state.history[-8:], state.turn])
