"""When Nova lets go of her own mood: at the user's bad news, and once the user has moved on from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from novaberg_app.domain.reading import Reading
from novaberg_app.emotion.canon import Valence, valence
from novaberg_app.emotion.forces import Force
from novaberg_app.emotion.history import Feeling, ranked

DampingCause = Literal["bad_news", "moved_on"]

_AROUSAL_OF_BAD_NEWS = 0.6
# The most that is left of a good mood, as a share of her empathy. Any more and it would still lead.
_BELOW_EMPATHY = 0.8
_FAINTEST_WEIGHT = 0.05


@dataclass(frozen=True)
class Damping:
    """`factor` multiplies the weight and arousal of her positive feelings, or after `moved_on` her negative ones."""

    cause: DampingCause
    factor: float

    @property
    def valence(self) -> Valence:
        return "positive" if self.cause == "bad_news" else "negative"


def is_bad_news(user: Reading, pressure: bool = False) -> bool:
    return valence(user.emotion) == "negative" and (user.arousal >= _AROUSAL_OF_BAD_NEWS or pressure)


def at_bad_news(feelings: Sequence[Feeling], user: Reading, empathy: Force) -> Damping | None:
    """None if she had no good mood to end."""
    strongest = max((max(each.weight, each.arousal) for each in feelings if _is(each, "positive")), default=0.0)
    if not strongest:
        return None
    return Damping("bad_news", round(min(1 - user.arousal, _BELOW_EMPATHY * empathy.amount / strongest), 2))


def has_moved_on(theirs: Sequence[Reading]) -> bool:
    """Return whether the user's last reading leaves her condolences behind, which read as her own sadness."""
    *earlier, current = theirs
    troubled = [valence(reading.emotion) == "negative" for reading in earlier]
    if valence(current.emotion) == "positive":
        return any(troubled)
    # "He was fourteen." right after the news is still about it.
    lingers = any(troubled[-1:]) and current.intent == "personal"
    return valence(current.emotion) == "neutral" and not lingers


def damped(feelings: Sequence[Feeling], damping: Damping) -> list[Feeling]:
    factor = damping.factor
    scaled = (
        Feeling(each.emotion, each.weight * factor, each.arousal * factor) if _is(each, damping.valence) else each
        for each in feelings
    )
    return ranked(each for each in scaled if each.weight >= _FAINTEST_WEIGHT)


def _is(feeling: Feeling, wanted: Valence) -> bool:
    return valence(feeling.emotion) == wanted
