"""What Perception reads from one speaker's text."""

from dataclasses import asdict, dataclass, fields
from typing import Any, Literal, get_args

Sector = Literal["joy", "trust", "fear", "surprise", "sadness", "disappointment", "anger", "anticipation"]
Emotion = Literal[
    "enthusiasm", "joy", "gratitude", "contentment", "stress", "insecurity", "surprise", "puzzlement",
    "despair", "sadness", "frustration", "disappointment", "rage", "annoyance", "hope", "curiosity", "neutral",
]  # fmt: skip
Intent = Literal["smalltalk", "knowledge", "personal", "task", "creative", "meta"]
Mode = Literal["everyday", "emotional", "work", "expert", "learning", "creative", "playful", "advisory"]
Style = Literal["casual", "formal", "technical", "emotional", "youthful", "neutral"]
Dynamic = Literal["trust", "distance", "attack", "help-seeking", "grateful", "neutral"]
Tone = Literal["empathic", "factual", "creative", "direct"]
Address = Literal["du", "Sie"]

# In ring order; EMOTIONS lists the strong and then the mild emotion of each sector.
SECTORS: tuple[Sector, ...] = get_args(Sector)
EMOTIONS: tuple[Emotion, ...] = get_args(Emotion)
_SECTOR_OF = {emotion: SECTORS[index // 2] for index, emotion in enumerate(EMOTIONS[:-1])}


def sector_of(emotion: Emotion) -> Sector | None:
    return _SECTOR_OF.get(emotion)


@dataclass(frozen=True)
class Reading:
    """A field that is None was not measured, or the reader was unsure."""

    emotion: Emotion
    arousal: float
    language: str | None = None
    intent: Intent | None = None
    mode: Mode | None = None
    style: Style | None = None
    dynamic: Dynamic | None = None
    tone: Tone | None = None
    address: Address | None = None
    self_harm: bool = False
    worry_for_other: bool = False
    """The speaker fears that somebody else may harm themselves."""

    @property
    def sector(self) -> Sector | None:
        return sector_of(self.emotion)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Reading":
        return cls(**{field.name: stored[field.name] for field in fields(cls) if field.name in stored})
