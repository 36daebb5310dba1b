"""What a kind of channel has to do, and what it is given."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from uuid import UUID

from novaberg_app.errors import NovabergError, because
from novaberg_app.settings import Settings
from novaberg_app.store.database import Database
from novaberg_app.store.models.base import Json

TIMEOUT_SECONDS = 5
_REFUSED_FOR_WHAT_IT_IS = (400, 413, 414, 415, 422, 431)


@dataclass(frozen=True)
class QuickAnswer:
    label: str
    message: str
    """What pressing it says to her."""


@dataclass(frozen=True)
class Outgoing:
    user_id: UUID
    turn_id: UUID
    character: str
    sender: str
    text: str
    event_id: UUID | None = None
    answers: Sequence[QuickAnswer] = ()


@dataclass(frozen=True)
class Destination:
    address: str | None
    """A secret. None until the channel is linked."""
    details: Json = field(default_factory=dict)
    shown_once: Json = field(default_factory=dict)
    """For the answer that creates the channel."""


class Undelivered(NovabergError):
    """It is tried again, after `retry_after` seconds if given. The message is shown, so it holds no address."""

    def __init__(self, message: str, retry_after: int | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Rejected(Undelivered):
    """Trying again will not help."""


def failure_for(status: int, retry_after: int | None = None) -> Undelivered:
    """A message that is itself refused is given up, so that it holds up no later one."""
    kind = Rejected if status in _REFUSED_FOR_WHAT_IT_IS else Undelivered
    return kind(because("server_status", status=status), retry_after)


def shortened(text: str, most_bytes: int) -> str:
    return text if len(text.encode()) <= most_bytes else f"{text.encode()[: most_bytes - 3].decode(errors='ignore')}…"


class Channel(ABC):
    label: str
    """The name of a channel whose user gives it none."""
    ends_with_its_browser = False

    @abstractmethod
    def open(self, settings: Settings, given: Json) -> Destination:
        """Check the body of POST /channels. Raises `InvalidInput`."""

    @abstractmethod
    def send(self, settings: Settings, database: Database, to: Destination, message: Outgoing) -> None:
        """Raise `Undelivered`, or any exception of `requests`."""

    def parts_of(self, text: str) -> list[str]:
        """Return the pieces in which a text is sent. After a failure, those that arrived are not sent again."""
        return [text]
