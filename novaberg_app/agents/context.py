"""What an agent works with, and what it hands back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal
from uuid import UUID

from sqlalchemy.orm import Session

from novaberg_app import clock
from novaberg_app.agents.date_words import Words
from novaberg_app.domain.turn import Pair
from novaberg_app.domain.write import Write
from novaberg_app.language.requests import MessageContext, Request
from novaberg_app.language.understanding import Target
from novaberg_app.store.models.base import Json

# So many messages of talk may stand between a write and a follow-up to it, which is then asked about.
TALK_IN_BETWEEN = 2

Asks = Literal["yes_or_no", "time", "title", "text", "items", "choice", "scope"]


@dataclass(frozen=True)
class Focus:
    """What "it" means. `age` counts the user's turns since it was spoken of."""

    store: str
    id: UUID | None
    occurrence: str | None = None
    age: int = 0
    reminded: bool = False
    items: Sequence[str] = ()
    """Those that were just put on a list."""


@dataclass(frozen=True)
class AgentContext:
    db: Session
    pair: Pair
    at: datetime
    language: str
    focus: Focus | None = None
    said_before: str = ""
    """The user's previous message."""
    said: str = ""
    """The message that is being answered."""

    @property
    def zone(self) -> str:
        return self.pair.timezone

    @property
    def now(self) -> datetime:
        return clock.to_local(self.at, self.zone)

    @property
    def words(self) -> Words:
        return Words(self.language, self.zone, self.at)

    @property
    def message(self) -> MessageContext:
        return MessageContext(self.at, self.zone, self.language)

    def focus_on(self, store: str) -> Focus | None:
        return self.focus if self.focus and self.focus.store == store else None

    def tell(self, key: str, **values: object) -> "Result":
        return Result(lines=[self.words.say(key, **values)])

    def ask(self, asks: Asks, request: Request, key: str, **values: object) -> "Result":
        return Result(question=Question(asks, request, self.words.say(f"ask.{key}", **values)))

    def ask_which(self, request: Request, options: Sequence[Json], key: str = "which") -> "Result":
        """Each option has a `label`, and whatever its agent needs to find it again."""
        lines = [self.words.say(f"ask.{key}"), *(f"{n}. {option['label']}" for n, option in enumerate(options, 1))]
        return Result(question=Question("choice", request, "\n".join(lines), options))


@dataclass(frozen=True)
class Question:
    """A question back, or an offer of Nova's, with the request that the answer completes."""

    asks: Asks
    request: Request
    text: str
    options: Sequence[Json] = ()
    is_offer: bool = False
    also: Sequence[Request] = ()
    """Further requests that a yes carries out."""

    def to_json(self) -> Json:
        also = [request.to_json() for request in self.also]
        return vars(self) | {"request": self.request.to_json(), "options": list(self.options), "also": also}

    @classmethod
    def from_json(cls, stored: Json) -> "Question":
        request = Request.from_json(stored["request"])
        also = [Request.from_json(each) for each in stored.get("also", ())]
        return cls(stored["asks"], request, stored["text"], stored["options"], stored["is_offer"], also)

    def shown(self) -> Json:
        """As `awaiting` in the API."""
        return {
            "kind": "offer" if self.is_offer else "question",
            "expects": self.asks,
            "text": self.text,
            "store": self.request.store,
            "action": self.request.verb,
            "title": self.request.title or None,
            "options": [option["label"] for option in self.options],
        }


@dataclass
class Result:
    """`lines` are said as they are. What a write did is worded later, from the stored row."""

    writes: list[Write] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    question: Question | None = None
    focus: Json | None = None
    read: str | None = None
    """The store that was read out."""
    undoes: list[str] = field(default_factory=list)
    """The ids of writes that are being taken back. Whether that worked is worded later, from their rows."""
    target: Target = "guessed"
    """How the rows that `writes` change were found."""
