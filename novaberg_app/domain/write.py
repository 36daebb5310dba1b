"""A change that a decider proposes and the Dispatcher applies."""

from dataclasses import dataclass, field
from typing import Any, Literal
from uuid import UUID

Source = Literal["explicit", "commitment", "implicit", "import"]
WriteStatus = Literal["pending", "applied", "suppressed", "failed", "undone"]

# Who wins where a store has several writers. What a person imports, they asked for.
PRECEDENCE: dict[Source, int] = {"explicit": 2, "import": 2, "commitment": 1, "implicit": 0}


@dataclass(frozen=True)
class Write:
    """`payload` is plain JSON. `target_id` names the row to change; the store fills it in on a create."""

    store: str
    action: str
    payload: dict[str, Any] = field(default_factory=dict)
    source: Source = "explicit"
    target_id: UUID | None = None
