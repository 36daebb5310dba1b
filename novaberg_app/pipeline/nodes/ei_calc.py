"""EI-Calc: both emotion streams, from the readings of this conversation."""

from collections.abc import Sequence
from datetime import datetime

from novaberg_app import clock
from novaberg_app.domain.reading import Reading
from novaberg_app.domain.turn import Role, Turn
from novaberg_app.emotion.damping import has_moved_on, is_bad_news
from novaberg_app.emotion.forces import Force, goal_force, memory_force
from novaberg_app.emotion.streams import nova_stream, user_stream
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.store.turns import conversation_until
from novaberg_app.work.run import Run
from novaberg_app.work.state import Emotions, State


def compute_emotions(run: Run, state: State) -> Emotions:
    """Work out both streams. What the user has just said moves her."""
    return _feel(state, has_heard=True)


def compute_own_emotion(run: Run, state: State) -> Emotions:
    return _feel(state, has_heard=False)


def update_own_emotion(run: Run, state: State) -> Emotions:
    """Store how her own words have left her."""
    emotions = _feel(state, has_heard=False)
    run.update_turn(state.turn.id, answer=TurnRow.answer.concat({"nova_afterwards": emotions.nova.to_json()}))
    state.carried.pop("history_turns", None)
    return emotions


def _feel(state: State, *, has_heard: bool) -> Emotions:
    turns = [*state.history, state.turn]
    theirs = readings_of("user", turns, state.at)
    user = user_stream(theirs)
    heard = user.reading if has_heard else None
    nova = nova_stream(
        readings_of("assistant", turns, state.at),
        heard,
        _inner_forces(state),
        pressure=user.pressure,
        moved_on=heard is not None and has_moved_on([reading for reading in theirs if reading]),
        before_bad_news=_replies_before_bad_news(conversation_until(turns, state.at)[:-1]),
    )
    return Emotions(user, nova)


def _replies_before_bad_news(earlier: Sequence[Turn]) -> int:
    bad = [at for at, turn in enumerate(earlier) if turn.role == "user" and turn.reading and is_bad_news(turn.reading)]
    return sum(turn.role == "assistant" for turn in earlier[: max(bad, default=0)])


def readings_of(role: Role, turns: Sequence[Turn], at: datetime) -> list[Reading | None]:
    return [turn.reading for turn in conversation_until(turns, at) if turn.role == role]


def _inner_forces(state: State) -> list[Force]:
    """Return what moves her from within: the memories that were recalled, and the goals that are touched."""
    memories = [
        memory_force(str(hit.id), hit.emotion, hit.cosine, hit.strength, clock.days_since(hit.at, state.at))
        for hit in state.recalled
        if hit.emotion
    ]
    return [
        *memories,
        *(goal_force(str(each.goal.id), each.goal.emotion, each.strength) for each in state.recall.goals),
    ]
