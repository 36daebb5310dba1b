"""What the rest of Novaberg knows about a chat model."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol


@dataclass(frozen=True)
class Abilities:
    sees: bool = False
    calls_tools: bool = False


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
    warms_only: bool = False
    """The server is to read the prompt into its cache. The call yields nothing."""
    is_draft: bool = False
    """With `warms_only`: the same call may soon come in earnest, so the embedded server starts on its answer."""
    conversation: str = ""
    """The embedded server may reuse any stretch that it has read under this name, and not only a prompt's start."""
    pictures: Sequence[str] = ()
    """JPEG files in Base64, which go with the last message."""
    tool: dict[str, Any] | None = None
    """The `name`, `description` and `parameters` of a function that the model may call in place of an answer."""


@dataclass
class Outcome:
    """Filled in while a call runs. `cut` means that the token limit ended the text."""

    requests: int = 0
    cut: bool = False
    prompt_tokens: int | None = None
    cached_tokens: int = 0
    """Those of the prompt that the server did not have to read."""
    completion_tokens: int | None = None
    seconds_waited: float = 0.0
    """For the server to finish reading ahead."""
    thought: bool = False
    logprobs: list[tuple[str, float]] = field(default_factory=list)
    """Each piece of text with the logarithm of its probability. The embedded server gives them with an adapter."""
    tool_arguments: str = ""
    """The JSON with which the model called the tool: one object after the other, if it did so several times."""


@dataclass(frozen=True)
class Text:
    """A piece of the answer: no thinking, storable in Postgres, never empty."""

    text: str


@dataclass(frozen=True)
class Retraction:
    """All text so far has turned out to be a thought. The answer starts anew."""


Event = Text | Retraction


class ChatModel(Protocol):
    def stream(self, call: Call, outcome: Outcome) -> Generator[Event, None, None]:
        """Yield the answer as it is written, and fill in the `outcome`. Raises a `ModelError`."""

    def check(self) -> None:
        """Raise `ModelUnavailable`, naming the cause, unless the server answers and has the model."""

    def abilities(self) -> Abilities:
        """Return what the model can do beyond text. It may ask the server, and never raises."""


def whole_text(model: ChatModel, call: Call, outcome: Outcome) -> str:
    """Return the complete answer, for callers that don't stream."""
    text = ""
    for event in model.stream(call, outcome):
        text = text + event.text if isinstance(event, Text) else ""
    return text
