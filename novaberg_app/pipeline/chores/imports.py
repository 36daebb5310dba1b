"""Storing the next part of a large import."""

from uuid import UUID

from novaberg_app.formats.importing import store_staged
from novaberg_app.work.run import Run

_RECORDS_PER_STEP = 1000


def store_import(run: Run) -> None:
    """Each part is removed from the staged ones in the transaction that stores it, so repeating a step is safe."""
    assert run.job is not None and run.job.user_id is not None
    import_id = UUID(run.job.state["import_id"])
    run.again = store_staged(run.services, run.job.user_id, import_id, _RECORDS_PER_STEP)
