"""Perception: reads one speaker's text."""

from novaberg_app.chain.run import Run
from novaberg_app.chain.state import State


def perception(run: Run, state: State) -> None:
    if state.turn.reading is not None:
        return
    reading = run.services.readers.read(state.turn.content)
    state.amend_turn(reading=reading)
    run.update_turn(state.turn.id, reading=reading.to_json())
