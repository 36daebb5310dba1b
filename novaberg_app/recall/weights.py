"""How long a memory lives and how it fades."""

import math
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, and_, func, literal, or_

from novaberg_app import clock
from novaberg_app.store.models.memory import MemoryRow

PROMOTED_FROM = 0.7
INACTIVE_UNDER = 0.1
FADING_PER_DAY = 0.0015
GAIN = {"kzg": 0.03, "lzg": 0.1}
_DAYS_OF_LIFE = ((PROMOTED_FROM, 30), (0.5, 14), (0.0, 7))


def life_of(salience: float) -> timedelta:
    return timedelta(days=next(days for least, days in _DAYS_OF_LIFE if salience >= least))


def weight_of(memory: MemoryRow, now: datetime) -> float:
    if memory.layer == "kzg":
        return memory.weight
    return memory.weight * math.exp(-FADING_PER_DAY * clock.days_since(memory.reinforced_at, now))


def is_active(memory: MemoryRow, now: datetime) -> bool:
    return memory.expires_at > now if memory.expires_at else weight_of(memory, now) >= INACTIVE_UNDER


def active_at(now: datetime) -> ColumnElement[bool]:
    """`is_active` as a condition."""
    days = func.greatest(func.extract("epoch", literal(now) - MemoryRow.reinforced_at), 0) / 86_400
    strong_enough = MemoryRow.weight * func.exp(-FADING_PER_DAY * days) >= INACTIVE_UNDER
    return or_(MemoryRow.expires_at > now, and_(MemoryRow.layer == "lzg", strong_enough))


def reinforce(memory: MemoryRow, now: datetime, at_least: float = 0.0) -> None:
    memory.weight = round(min(1.0, max(weight_of(memory, now) + GAIN[memory.layer], at_least)), 6)
    memory.reinforced_at = now
    if memory.layer == "kzg":
        memory.expires_at = now + life_of(memory.weight)
