"""The language and the form of address that a conversation has settled on, and the writers that use them.

The system message is worded by them, and changing it costs the model's whole cache. So one stray message changes
neither, and a real change takes effect after the reply, when nobody is waiting.
"""

from collections.abc import Iterable
from itertools import groupby
from typing import TypeVar

from novaberg_app import clock
from novaberg_app.agents.date_words import Words
from novaberg_app.answers.inquiry import AnswerWriter
from novaberg_app.answers.notes import NoteWriter
from novaberg_app.domain.reading import Address, Reading
from novaberg_app.store.accounts import LANGUAGES
from novaberg_app.work.state import State

_T = TypeVar("_T")
_MESSAGES_IN_A_ROW = 2


def settled_language(state: State) -> str:
    spoken = (reading.language for reading in _readings(state) if reading.language in LANGUAGES)
    return _settled(spoken) or state.pair.language


def settled_address(state: State) -> Address:
    return _settled(reading.address for reading in _readings(state) if reading.address) or "du"


def _readings(state: State) -> list[Reading]:
    """Return the user's, oldest first. The message being answered counts only if it is the first."""
    earlier = [turn.reading for turn in state.history if turn.role == "user" and turn.reading]
    return earlier or ([state.turn.reading] if state.turn.reading else [])


def _settled(values: Iterable[_T]) -> _T | None:
    """Return the last value that came several times in a row, or else the first."""
    runs = [(value, len(list(run))) for value, run in groupby(values)]
    lasting = [value for value, length in runs if length >= _MESSAGES_IN_A_ROW]
    return lasting[-1] if lasting else runs[0][0] if runs else None


def note_writer(state: State) -> NoteWriter:
    return NoteWriter(state.language, state.vector.address or settled_address(state), state.at, state.pair.timezone)


def answer_writer(state: State) -> AnswerWriter:
    words = Words(state.language, state.pair.timezone, state.at)
    return AnswerWriter(note_writer(state), lambda moment: words.dated(clock.to_local(moment, words.zone).date()))
