"""The declaration of one thing that Nova can keep. `capabilities.py` lists them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from novaberg_app.agents.context import AgentContext
from novaberg_app.agents.decisions import Offer, Resolve
from novaberg_app.domain.write import Source
from novaberg_app.language.requests import Request
from novaberg_app.language.understanding.intents import Intent
from novaberg_app.recall.index import Document, Index
from novaberg_app.store.models.base import Row
from novaberg_app.store.models.work import PendingWriteRow
from novaberg_app.store.sections import Section
from novaberg_app.store.stores import Store


@dataclass(frozen=True, kw_only=True)
class Capability:
    name: str
    stores: Callable[[Index], Sequence[Store]] = lambda _: ()
    """Builds its stores. Each applies and undoes its own writes."""
    is_shared: bool = True
    """Its rows are the user's, and only characters with `shares_data` reach them. If not, each has its own."""
    intents: tuple[type[Intent], ...] = ()
    """One dataclass for each thing that can be asked of it."""
    read: Callable[[AgentContext, str], Request | None] | None = None
    """Reads a message that is a command of its own, ahead of the trained readers. Its request counts as ordered."""
    handle: Resolve | None = None
    """Turns a request into writes, lines or a question; gives None if the words are no request after all."""
    offer: Offer = lambda context, request, writes: context.words.say("general.go_ahead")
    """Words the question that comes before a write which needs a yes."""
    confirmations: Mapping[str, Callable[[AgentContext, PendingWriteRow], str]] = field(default_factory=dict)
    """By store: words an applied write from the stored row."""
    forgets: tuple[Source, ...] = ("implicit", "commitment")
    """Writes from these sources are undone when their turn is forgotten. What was asked for stays."""
    sections: Mapping[str, Section] = field(default_factory=dict)
    """Its parts of the archive, by name."""
    restored: Callable[[Row], Document | None] = lambda _: None
    """Rebuilds what is derived from a row that came out of an archive, and gives its entry for recall."""
    tools: tuple[str, ...] = ()
    """Its MCP tools as "module:name". They are named and not imported, since they belong to the API above."""
    routes: tuple[str, ...] = ()
    """Its blueprints, named in the same way."""
