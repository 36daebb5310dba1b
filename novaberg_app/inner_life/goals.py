"""A character's goals, and which of them a message touches."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from uuid import UUID

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from novaberg_app import clock
from novaberg_app.emotion.drive import INACTIVE_BELOW, activation, motivation_after
from novaberg_app.errors import Conflict, because
from novaberg_app.inner_life.topics import Vectors, topics_of
from novaberg_app.nlp.encoder import Encoder
from novaberg_app.store.models.inner_life import GoalRow
from novaberg_app.store.stores import RowStore

MAX_GOALS = 50
MAX_GOAL_CHARACTERS = 500


class GoalStore(RowStore[GoalRow]):
    name = "goals"
    table = GoalRow
    editable = ("text",)

    def saved(self, db: Session, row: GoalRow) -> None:
        if (db.scalar(select(func.count()).where(GoalRow.character_id == row.character_id)) or 0) > MAX_GOALS:
            raise Conflict(because("too_many_goals", most=MAX_GOALS))


@dataclass(frozen=True)
class Activated:
    goal: GoalRow
    strength: float


def motivation_of(goal: GoalRow, at: datetime) -> float:
    return motivation_after(goal.motivation, goal.horizon, clock.age(goal.motivated_at, at))


def goals_of(db: Session, character_id: UUID) -> Sequence[GoalRow]:
    return db.scalars(select(GoalRow).where(GoalRow.character_id == character_id).order_by(GoalRow.id)).all()


def active_goals(db: Session, character_id: UUID, at: datetime) -> list[GoalRow]:
    """The most motivating first."""
    active = [goal for goal in goals_of(db, character_id) if motivation_of(goal, at) >= INACTIVE_BELOW]
    return sorted(active, key=lambda goal: -motivation_of(goal, at))


def activated_by(encoder: Encoder, goals: Sequence[GoalRow], message: Vectors, at: datetime) -> list[Activated]:
    """The strongest first. `message` is the topic of what was said."""
    strengths = (activation(float(topic_of(encoder, goal.text) @ message), motivation_of(goal, at)) for goal in goals)
    found = [Activated(goal, strength) for goal, strength in zip(goals, strengths, strict=True) if strength]
    return sorted(found, key=lambda each: -each.strength)


@lru_cache(maxsize=4096)
def topic_of(encoder: Encoder, goal: str) -> Vectors:
    vector: Vectors = topics_of(encoder, [goal])[0]
    return vector
