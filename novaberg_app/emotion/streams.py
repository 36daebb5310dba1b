"""The state of each speaker: one function per role."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from novaberg_app.domain.reading import Emotion, Reading
from novaberg_app.emotion.canon import NEUTRAL_AROUSAL, valence
from novaberg_app.emotion.damping import Damping, at_bad_news, damped, is_bad_news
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
    """`crisis` and `worried` (that somebody else may harm themselves) are about this message.

    `careful` is set by a crisis earlier in the conversation, and lasts until it ends.
    """

    reading: Reading | None = None
    pressure: bool = False
    crisis: bool = False
    careful: bool = False
    worried: bool = False

    def to_json(self) -> dict[str, Any]:
        reading = self.reading.to_json() if self.reading else None
        flags = {"pressure": self.pressure, "crisis": self.crisis, "careful": self.careful, "worried": self.worried}
        return super().to_json() | {"reading": reading} | flags


@dataclass(frozen=True)
class NovaStream(Stream):
    """`baseline` is what her own words left her with, after any `damping`; `feelings` is that plus the `forces`."""

    baseline: Sequence[Feeling] = ()
    forces: Sequence[Force] = ()
    conflict: bool = False
    damping: Damping | None = None

    @property
    def shown(self) -> Sequence[Feeling]:
        """Her leading feeling and a second one, unless that is what bad news left of a good mood."""
        sobered = self.damping is not None and self.damping.cause == "bad_news"
        return [*self.feelings[:1], *(f for f in self.feelings[1:2] if not sobered or valence(f.emotion) != "positive")]

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {
            "baseline": [asdict(feeling) for feeling in self.baseline],
            "forces": [asdict(force) for force in self.forces],
            "conflict": self.conflict,
            "damping": asdict(self.damping) if self.damping else None,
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
        careful=any(in_crisis(reading) for reading in readings[:-1] if reading),
        worried=current is not None and current.worry_for_other and not current.self_harm,
    )


def nova_stream(
    readings: Sequence[Reading | None],
    user: Reading | None = None,
    inner_forces: Sequence[Force] = (),
    *,
    pressure: bool = False,
    moved_on: bool = False,
    before_bad_news: int = 0,
) -> NovaStream:
    """Takes her own readings oldest first, and the user's reading if the user has just spoken.

    The first `before_bad_news` of her readings precede earlier bad news, so a good mood in them does not echo.
    """
    measured = [reading for reading in readings if reading]
    echoing = [
        replace(reading, emotion="neutral")
        if at < before_bad_news and valence(reading.emotion) == "positive"
        else reading
        for at, reading in enumerate(readings)
        if reading
    ]
    own = Stream(feelings_from(echoing))
    pulls = [empathy(own.emotion, user)] if user else []
    damping = None
    if user and is_bad_news(user, pressure):
        damping = at_bad_news(own.feelings, user, pulls[0])
        inner_forces = [force for force in inner_forces if valence(force.emotion) != "positive"]
    elif moved_on and any(valence(feeling.emotion) == "negative" for feeling in own.feelings):
        damping = Damping("moved_on", 0.0)
    baseline = damped(own.feelings, damping) if damping else own.feelings
    forces = felt([*pulls, *inner_forces])
    feelings = moved_by(baseline, forces)
    now = [Reading(each.emotion, each.arousal) for each in feelings[:1] if forces or damping]
    return NovaStream(
        feelings=feelings,
        direction=direction_of([*measured, *now]),
        baseline=baseline,
        forces=forces,
        conflict=user is not None and bool(baseline) and in_conflict(baseline[0], user),
        damping=damping,
    )
