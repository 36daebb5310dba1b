"""Conversation vector: the stance and length of the reply."""

from novaberg_app.emotion import vector
from novaberg_app.work.run import Run
from novaberg_app.work.state import State


def conversation_vector(run: Run, state: State) -> vector.ConversationVector:
    return vector.conversation_vector(state.user, state.emotions.nova, [*state.history[-8:], state.turn])
