"""Taking back a turn that was edited or regenerated."""

from collections.abc import Sequence
from uuid import UUID

from sqlalchemy import update
from sqlalchemy.orm import Session

from novaberg_app.recall.index import drop_turns
from novaberg_app.services import Services
from novaberg_app.store.dispatcher import writes_of
from novaberg_app.store.jobs import drop_jobs_of
from novaberg_app.store.models.turns import TurnRow


def supersede(services: Services, db: Session, turn_ids: Sequence[UUID]) -> None:
    """Undo all that came from the turns, and all that still would. The caller holds the user's lock."""
    drop_jobs_of(db, turn_ids)
    db.execute(update(TurnRow).where(TurnRow.id.in_(turn_ids)).values(superseded=True))
    drop_turns(db, turn_ids)
    services.dispatcher.undo(db, writes_of(db, turn_ids))
