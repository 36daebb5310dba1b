"""One thing that a reply may rest on."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

Source = Literal["fact", "memory", "turn", "reply", "note", "event"]


@dataclass(frozen=True)
class Evidence:
    """`text` is in its speaker's own person. `locator` finds it again in its source, as the id of a row does."""

    text: str
    source: Source
    locator: str
    date: datetime
    outdated: bool = False
    speaker: str | None = None
    """Somebody in an imported history who is neither the user nor Nova."""
