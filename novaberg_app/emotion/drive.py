"""How much a goal still matters, and when a message touches it."""

from datetime import timedelta

from novaberg_app.domain.inner_life import Horizon

INACTIVE_BELOW = 0.15
# Set by benchmarks/goals.py for the readers' encoder.
ACTIVATION_THRESHOLD = 0.21

_HALF_LIFE: dict[Horizon, timedelta] = {"short": timedelta(hours=3), "mid": timedelta(days=14)}


def motivation_after(motivation: float, horizon: Horizon, age: timedelta) -> float:
    return motivation if horizon == "long" else motivation * float(0.5 ** (age / _HALF_LIFE[horizon]))


def activation(cosine: float, motivation: float) -> float:
    """0 unless the goal is activated."""
    strength = cosine * motivation
    return strength if motivation >= INACTIVE_BELOW and strength >= ACTIVATION_THRESHOLD else 0.0
