"""Perception: reads one speaker's text."""

import logging
from dataclasses import replace

from novaberg_app.domain.reading import Reading
from novaberg_app.errors import ModelError
from novaberg_app.llm.perception import read_and_route
from novaberg_app.store.turns import turns_before
from novaberg_app.work.run import Run
from novaberg_app.work.state import State

log = logging.getLogger(__name__)

_TURNS_SEEN = 6


def perceive_text(run: Run, state: State) -> None:
    """Read a turn with the encoder. Her own chain may have to run inside a request, and so makes no model call."""
    if state.turn.reading is None:
        _keep(run, state, run.services.readers.read(state.turn.content))


def perceive_message(run: Run, state: State) -> None:
    """Read the message that is being answered, with the chat model too if the settings ask for that."""
    if state.turn.reading is None:
        reading = run.services.readers.read(state.turn.content)
        _keep(run, state, _read_by_model(run, state, reading) if run.services.settings.perception == "llm" else reading)


def _keep(run: Run, state: State, reading: Reading) -> None:
    state.amend_turn(reading=reading)
    run.update_turn(state.turn.id, reading=reading.to_json())


def _read_by_model(run: Run, state: State, by_encoder: Reading) -> Reading:
    """The encoder stands in if the model fails, and a sign of self-harm counts whichever of them saw it."""
    earlier, services = turns_before(run.db, state.pair.id, state.turn.seq, _TURNS_SEEN), run.services
    try:
        reading, route = read_and_route(
            services.model, state.turn.content, earlier, run.outcome(), services.settings.llm_context
        )
    except ModelError as error:
        log.warning("The model did not read the message: %s", error)
        return by_encoder
    state.amend_turn(route=route)
    self_harm = reading.self_harm or by_encoder.self_harm
    return replace(reading, self_harm=self_harm, worry_for_other=by_encoder.worry_for_other and not self_harm)
