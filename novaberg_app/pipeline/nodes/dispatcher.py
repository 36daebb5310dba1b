"""Dispatcher: applies the pending writes."""

from novaberg_app.planning.reports import report_of
from novaberg_app.work.run import Run
from novaberg_app.work.state import Report, State


def apply_writes(run: Run, state: State) -> None:
    run.db.close()
    run.services.dispatcher.dispatch(state.pair.user_id)


def apply_and_report(run: Run, state: State) -> Report:
    """Apply the writes, and word what came of them from the stored rows."""
    apply_writes(run, state)
    return report_of(run, state)
