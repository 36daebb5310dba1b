"""Perception: reads one speaker's text."""

import logging
from dataclasses import replace

from novaberg_app.chain.run import Run
from novaberg_app.chain.state import State
from novaberg_app.domain.reading import Reading
from novaberg_app.errors import ModelError
from novaberg_app.llm.perception import read_and_route
from novaberg_app.store.turns import turns_before

log = logging.getLogger(__name__)

_TURNS_SEEN = 6


def perception(run: Run, state: State) -> None:
    if state.turn.reading is not None:
        return
    reading = run.services.readers.read(state.turn.content)
    # Only for a message that is being answered: her own chain may have to run inline, and so makes no call.
    if run.services.settings.perception == "llm" and run.job is None:
        reading = _read_by_model(run, state, reading)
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
