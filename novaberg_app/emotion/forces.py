"""What moves Nova before she answers: empathy, recalled memories and her goals."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from novaberg_app.domain.reading import Emotion, Reading
from novaberg_app.emotion.canon import distance
from novaberg_app.emotion.history import Feeling, ranked

ForceSource = Literal["empathy", "memory", "goal"]

_FAINTEST_AMOUNT = 0.05
# By distance from her lead: the further the user is from her, the harder they pull.
_EMPATHY = (0.20, 0.30, 0.45, 0.70, 0.85)
_EMPATHY_FROM_NEUTRAL = 0.30
_MEMORIES_FELT = 2


@dataclass(frozen=True)
class Force:
    """`id` names the memory or goal. Amounts are rounded, so that the listed forces add up to the shown result."""

    source: ForceSource
    emotion: Emotion
    amount: float
    id: str | None = None


def empathy(lead: Emotion, user: Reading) -> Force:
    steps = distance(lead, user.emotion)
    share = _EMPATHY_FROM_NEUTRAL if steps is None else _EMPATHY[steps]
    return Force("empathy", user.emotion, round(share * user.arousal, 2))


def memory_force(id: str, emotion: Emotion, cosine: float, strength: float, age_days: float) -> Force:
    vividness = cosine * strength * 0.5 ** (age_days / 180)
    return Force("memory", emotion, round(min(0.5, 0.25 * vividness), 2), id)


def goal_force(id: str, emotion: Emotion, activation: float) -> Force:
    return Force("goal", emotion, round(0.5 * activation, 2), id)


def felt(forces: Iterable[Force]) -> list[Force]:
    """Return the forces that count: strong enough, with an emotion, and of the memories only the strongest."""
    counted = [force for force in forces if force.amount > _FAINTEST_AMOUNT and force.emotion != "neutral"]
    memories = sorted((force for force in counted if force.source == "memory"), key=lambda force: -force.amount)
    return [force for force in counted if force not in memories[_MEMORIES_FELT:]]


def moved_by(feelings: Iterable[Feeling], forces: Iterable[Force]) -> list[Feeling]:
    result = {feeling.emotion: feeling for feeling in feelings}
    for force in forces:
        before = result.get(force.emotion, Feeling(force.emotion, 0.0, 0.0))
        result[force.emotion] = Feeling(
            force.emotion, min(1.0, before.weight + force.amount), max(before.arousal, force.amount)
        )
    return ranked(result.values())


def in_conflict(lead: Feeling, user: Reading) -> bool:
    return (distance(lead.emotion, user.emotion) or 0) >= 3 and min(lead.arousal, user.arousal) >= 0.4
