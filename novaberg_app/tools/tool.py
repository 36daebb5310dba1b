"""The declaration of one tool. `catalogue.py` lists them."""

from collections.abc import Callable
from dataclasses import dataclass

from novaberg_app.agents.date_words import Words
from novaberg_app.domain.look_up import LookUp
from novaberg_app.work.run import Run
from novaberg_app.work.state import Findings, State


@dataclass(frozen=True, kw_only=True)
class Tool:
    name: str
    run: Callable[[Run, State, LookUp], Findings | None]
    """Gives None if the message is ordinary talk after all. It may raise `CannotLook`."""
    sends: Callable[[Run, State, LookUp], str] | None = None
    """Says what would leave the machine, and for where. Such a tool runs only once the user has agreed to the web."""
    writes: bool = False
    """It may change something, so it never runs twice for one message."""


def words_for(state: State) -> Words:
    return Words(state.language, state.pair.timezone, state.at)
