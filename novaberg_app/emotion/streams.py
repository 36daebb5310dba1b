"""The state of each speaker: one function per role."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from novaberg_app.domain.reading import Emotion, Reading
from novaberg_app.emotion.canon import NEUTRAL_AROUSAL
from novaberg_app.emotion.direction import Direction, direction_of, in_crisis, under_pressure
from novaberg_app.emotion.forces import Force, empathy, felt, in_conflict, moved_by
from novaberg_app.emotion.history import Feeling, feelings_from, radar


@dataclass(frozen=True)
class Stream:
    feelings: Sequence[Feeling] = ()
    direction: Direction = "plateau"

    @property
    def emotion(self) -> Emotion:
        return self.feelings[0].emotion if self.feelings else "neutral"

    @property
    def arousal(self) -> float:
        return self.feelings[0].arousal if self.feelings else NEUTRAL_AROUSAL

    def to_json(self) -> dict[str, Any]:
        return {
            "emotion": self.emotion,
            "arousal": self.arousal,
            "direction": self.direction,
            "history": [asdict(feeling) for feeling in self.feelings],
            "sectors": radar(self.feelings),
        }


@dataclass(frozen=True)
class UserStream(Stream):
    reading: Reading | None = None
    pressure: bool = False
    crisis: bool = False

    def to_json(self) -> dict[str, Any]:
        reading = self.reading.to_json() if self.reading else None
        return super().to_json() | {"reading": reading, "pressure": self.pressure, "crisis": self.crisis}


@dataclass(frozen=True)
class NovaStream(Stream):
    """`baseline` is what her own words left her with; `feelings` is that plus the `forces`."""

    baseline: Sequence[Feeling] = ()
    forces: Sequence[Force] = ()
    conflict: bool = False

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {
            "baseline": [asdict(feeling) for feeling in self.baseline],
            "forces": [asdict(force) for force in self.forces],
            "conflict": self.conflict,
        }


def user_stream(readings: Sequence[Reading | None]) -> UserStream:
    """Takes the user's readings oldest first. A turn that could not be read counts for nothing."""
    measured = [reading for reading in readings if reading]
    current = readings[-1] if readings else None
    direction = direction_of(measured)
    return UserStream(
        feelings=feelings_from(measured),
        direction=direction,
        reading=current,
        pressure=current is not None and under_pressure(current, direction),
        crisis=current is not None and in_crisis(current),
    )


def nova_stream(
    readings: Sequence[Reading | None], user: Reading | None = None, inner_forces: Sequence[Force] = ()
) -> NovaStream:
    """Takes her own readings oldest first, and the user's reading if the user has just spoken."""
    measured = [reading for reading in readings if reading]
    own = Stream(feelings_from(measured))
    forces = felt([*([empathy(own.emotion, user)] if user else []), *inner_forces])
    return NovaStream(
        feelings=moved_by(own.feelings, forces),
        direction=direction_of(measured),
        baseline=own.feelings,
        forces=forces,
        conflict=user is not None and bool(own.feelings) and in_conflict(own.feelings[0], user),
    )
