"""One result of recall."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal
from uuid import UUID

from novaberg_app.domain.reading import Emotion
from novaberg_app.domain.turn import Role

# The last three are passages of a text from outside.
HitKind = Literal["turn", "kzg", "lzg", "fact", "note", "document", "web", "tool"]


@dataclass(frozen=True)
class Hit:
    """`emotion`, `strength` (0 to 1) and `cosine` decide how much a memory moves Nova."""

    kind: HitKind
    id: UUID
    text: str
    at: datetime
    score: float
    turn_ids: Sequence[UUID] = ()
    outdated: bool = False
    external_id: str | None = None
    role: Role | None = None
    speaker: str | None = None
    emotion: Emotion | None = None
    strength: float = 0.0
    cosine: float = 0.0
    in_play: bool = False
    title: str | None = None
    page: int | None = None
    url: str | None = None
