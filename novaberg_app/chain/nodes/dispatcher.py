"""Dispatcher: applies the pending writes."""

from novaberg_app.chain.acting import report_of
from novaberg_app.chain.run import Run
from novaberg_app.chain.state import State


def dispatcher(run: Run, state: State) -> None:
    run.db.close()
    run.services.dispatcher.dispatch(state.pair.user_id)
    if run.job is None:
        state.report = report_of(run, state)
