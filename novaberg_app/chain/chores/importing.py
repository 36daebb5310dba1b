"""Storing the next part of a large import."""

from uuid import UUID

from novaberg_app.chain.run import Run
from novaberg_app.formats.importing import store_next
from novaberg_app.store.database import lock_user

_TRANSACTIONS_PER_STEP = 10


def store_import(run: Run) -> None:
    """Each part is removed from the staged ones in the transaction that stores it, so repeating a step is safe."""
    assert run.job is not None and run.job.user_id is not None
    import_id = UUID(run.job.state["import_id"])
    for _ in range(_TRANSACTIONS_PER_STEP):
        with run.services.database.transaction() as db:
            lock_user(db, run.job.user_id)
            run.again = store_next(db, run.services, import_id)
        if not run.again:
            return
