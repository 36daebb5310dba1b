"""Facts as pending writes."""

import re
from uuid import UUID

from novaberg_app import packs
from novaberg_app.domain.turn import Turn
from novaberg_app.domain.write import Source, Write
from novaberg_app.facts.kinds import REMEMBERED
from novaberg_app.store.models.facts import USER

STORE = "facts"
_THAT = re.compile(rf"^\W*(?:{packs.words('fact_words.that')})\b[ ,]*", re.I)


def remember_write(statement: str, turn: Turn) -> Write:
    """For "remember that ...". It is stored word for word, and restated later."""
    said = _THAT.sub("", statement).strip()
    fact = {"subject": USER, "attribute": REMEMBERED, "value": said, "quote": said}
    return Write(STORE, "create", fact | {"at": turn.at, "seq": turn.seq})


def ending_write(fact_id: UUID, quote: str, turn: Turn, source: Source = "implicit") -> Write:
    """Make a fact history. `quote` is what ended it."""
    return Write(STORE, "end", {"quote": quote, "at": turn.at, "seq": turn.seq}, source, fact_id)


def mention_write(text: str) -> Write:
    """Point the write's turn at the people whom `text` names."""
    return Write(STORE, "mention", {"text": text}, "implicit")
