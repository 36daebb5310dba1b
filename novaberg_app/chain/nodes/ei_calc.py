"""EI-Calc: both emotion streams, from the readings of this conversation."""

from collections.abc import Sequence
from datetime import datetime

from novaberg_app.chain.inner_forces import inner_forces
from novaberg_app.chain.run import Run
from novaberg_app.chain.state import State
from novaberg_app.domain.reading import Reading
from novaberg_app.domain.turn import Role, Turn
from novaberg_app.emotion.damping import has_moved_on, is_bad_news
from novaberg_app.emotion.streams import nova_stream, user_stream
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.store.turns import conversation_until


def feel_with_user(run: Run, state: State) -> None:
    """Work out both streams. What the user has just said moves her."""
    _feel(state, has_heard=True)


def feel_alone(run: Run, state: State) -> None:
    _feel(state, has_heard=False)


def feel_after_speaking(run: Run, state: State) -> None:
    """Store how her own words have left her."""
    _feel(state, has_heard=False)
    run.update_turn(state.turn.id, answer=TurnRow.answer.concat({"nova_afterwards": state.nova.to_json()}))
    state.carried.pop("history_turns", None)


def _feel(state: State, *, has_heard: bool) -> None:
    turns = [*state.history, state.turn]
    theirs = readings_of("user", turns, state.at)
    state.user = user_stream(theirs)
    heard = state.user.reading if has_heard else None
    state.nova = nova_stream(
        readings_of("assistant", turns, state.at),
        heard,
        inner_forces(state),
        pressure=state.user.pressure,
        moved_on=heard is not None and has_moved_on([reading for reading in theirs if reading]),
        before_bad_news=_replies_before_bad_news(conversation_until(turns, state.at)[:-1]),
    )


def _replies_before_bad_news(earlier: Sequence[Turn]) -> int:
    bad = [at for at, turn in enumerate(earlier) if turn.role == "user" and turn.reading and is_bad_news(turn.reading)]
    return sum(turn.role == "assistant" for turn in earlier[: max(bad, default=0)])


def readings_of(role: Role, turns: Sequence[Turn], at: datetime) -> list[Reading | None]:
    return [turn.reading for turn in conversation_until(turns, at) if turn.role == role]
