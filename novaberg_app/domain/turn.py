"""One utterance by one speaker, as the nodes see it."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal
from uuid import UUID

from novaberg_app.domain.reading import Reading
from novaberg_app.domain.route import Route

Role = Literal["user", "assistant"]
Origin = Literal["chat", "impulse", "reminder", "research", "import"]

MAX_MESSAGE_CHARACTERS = 32_000
# The place of a turn that is not stored.
AFTER_EVERY_TURN = 2**62
CONVERSATION_GAP = timedelta(hours=4)


@dataclass(frozen=True)
class Turn:
    id: UUID
    seq: int
    role: Role
    content: str
    at: datetime
    timezone: str
    origin: Origin = "chat"
    reply_to: UUID | None = None
    reading: Reading | None = None
    route: Route | None = None
    speaker: str | None = None
    gist: str | None = None
    attachments: tuple[UUID, ...] = ()


@dataclass(frozen=True)
class Pair:
    """A user and one of their characters. `id` is the character's row, `slug` its name in the API."""

    id: UUID
    user_id: UUID
    slug: str
    name: str
    persona: str
    shares_data: bool
    user_name: str
    timezone: str
    language: str
