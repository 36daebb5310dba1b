"""Dispatcher: applies the pending writes."""

from novaberg_app.chain.acting import report_of
from novaberg_app.chain.run import Run
from novaberg_app.chain.state import State


def apply_writes(run: Run, state: State) -> None:
    run.db.close()
    run.services.dispatcher.dispatch(state.pair.user_id)


def apply_and_report(run: Run, state: State) -> None:
    """Apply the writes, and word what came of them from the stored rows."""
    apply_writes(run, state)
    state.report = report_of(run, state)
