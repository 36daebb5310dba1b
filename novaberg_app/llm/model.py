"""What the rest of Novaberg knows about a chat model."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

Lane = Literal["chat", "background", "planner"]


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True)
class Call:
    """One request. `abandon_if` is polled while waiting; once it is true the call is dropped with `Postponed`."""

    messages: Sequence[Message]
    max_tokens: int
    temperature: float = 0.7
    schema: dict[str, Any] | None = None
    background: bool = False
    abandon_if: Callable[[], bool] | None = None
    lane: Lane | None = None
    """Calls of one lane start alike and share a cache. By default `background` tells which."""


@dataclass
class Outcome:
    """Filled in while a call runs. `cut` means that the token limit ended the text."""

    requests: int = 0
    cut: bool = False
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class ChatModel(Protocol):
    def stream(self, call: Call, outcome: Outcome) -> Generator[str, None, None]:
        """Yield the visible text: no thinking, storable in Postgres, never empty. Raises a `ModelError`."""

    def check(self) -> None:
        """Raise `ModelUnavailable`, naming the cause, unless the server answers and has the model."""
