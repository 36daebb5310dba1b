"""What moves Nova from within: the memories that were recalled, and the goals that the message touches."""

from novaberg_app import clock
from novaberg_app.chain.run import Run
from novaberg_app.chain.state import State
from novaberg_app.emotion.forces import Force, goal_force, memory_force
from novaberg_app.inner_life.goals import Activated, activated_by, active_goals
from novaberg_app.inner_life.topics import topics_of, without_small_talk


def activated_goals(run: Run, state: State) -> list[Activated]:
    goals, encoder = active_goals(run.db, state.pair.id, state.at), run.services.encoder
    if not goals:
        return []
    settings = run.services.settings
    if state.embedding and settings.embedder == encoder.name and not settings.embedder_url:
        topics = without_small_talk(encoder, state.embedding.vector[None])
    else:
        topics = topics_of(encoder, [state.turn.content])
    return activated_by(encoder, goals, topics[0], state.at)


def inner_forces(state: State) -> list[Force]:
    memories = [
        memory_force(str(hit.id), hit.emotion, hit.cosine, hit.strength, clock.days_since(hit.at, state.at))
        for hit in state.recalled
        if hit.emotion
    ]
    return [*memories, *(goal_force(str(each.goal.id), each.goal.emotion, each.strength) for each in state.goals)]
