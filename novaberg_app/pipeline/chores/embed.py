"""Gives vectors to index entries that have none, or have them from another embedder."""

from sqlalchemy.orm import Session

from novaberg_app.recall.index import lacking_vectors, owe_vectors, set_vectors
from novaberg_app.work.run import Run

# About two seconds of work. Each batch is committed by itself, so a restart goes on where this stopped.
_BATCH = 384


def embed(run: Run) -> None:
    assert run.job is not None and run.job.user_id is not None
    user_id, embedder = run.job.user_id, run.services.index.embedder
    texts = lacking_vectors(run.db, user_id, embedder.space(), _BATCH)
    run.db.close()
    embeddings = embedder.embed(list(texts.values()))
    space, run.again = embedder.space(), len(texts) == _BATCH

    def store(db: Session) -> None:
        set_vectors(db, list(texts), embeddings)
        # Entries that came meanwhile counted on this job, which was still running then.
        if not run.again and lacking_vectors(db, user_id, space, 1):
            owe_vectors(db, user_id)

    run.on_commit(store)
