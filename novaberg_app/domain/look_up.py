"""What a tool is asked to do."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class LookUp:
    """It is made of the user's words alone, apart from the town for the weather."""

    tool: str
    query: str
    asks: str = "question"
    """Of a text: a "question", a "summary", what there is "todo", or something "other"."""
    urls: Sequence[str] = ()
    documents: Sequence[str] = ()
    """Their ids. Without any, all of the user's documents are meant."""
    place: str = ""
    call: dict[str, Any] | None = None
    """Of another's tool: its `server`, `name` and `arguments`, and once it has run its `result`."""
    is_a_guess: bool = False
    """The message does not point to the document; a passage merely fits it."""
