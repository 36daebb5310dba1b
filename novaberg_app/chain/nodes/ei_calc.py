"""EI-Calc: both emotion streams, from the readings of this conversation."""

from collections.abc import Sequence
from datetime import datetime

from novaberg_app.chain.inner_forces import inner_forces
from novaberg_app.chain.run import Run
from novaberg_app.chain.state import State
from novaberg_app.domain.reading import Reading
from novaberg_app.domain.turn import Role, Turn
from novaberg_app.emotion.streams import nova_stream, user_stream
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.store.turns import conversation_until


def ei_calc(run: Run, state: State) -> None:
    turns = [*state.history, state.turn]
    state.user = user_stream(readings_of("user", turns, state.at))
    user_spoke = state.turn.role == "user"
    own = readings_of("assistant", turns, state.at)
    state.nova = nova_stream(own, state.user.reading if user_spoke else None, inner_forces(state))
    if not user_spoke and not state.cue:
        run.update_turn(state.turn.id, answer=TurnRow.answer.concat({"nova_afterwards": state.nova.to_json()}))
        state.carried.pop("history_turns", None)


def readings_of(role: Role, turns: Sequence[Turn], at: datetime) -> list[Reading | None]:
    return [turn.reading for turn in conversation_until(turns, at) if turn.role == role]
