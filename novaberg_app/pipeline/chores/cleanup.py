"""Removing bookkeeping that nobody needs any more."""

from datetime import timedelta

from sqlalchemy import delete, func

from novaberg_app import clock
from novaberg_app.channels.kinds.telegram import CODE_LASTS
from novaberg_app.services import Services
from novaberg_app.store.models.actions import NotificationRow
from novaberg_app.store.models.channels import ArrivalRow, ChannelRow
from novaberg_app.store.models.imports import ImportRow
from novaberg_app.store.models.people import KeyRow
from novaberg_app.store.models.work import PendingWriteRow


def tidy(services: Services) -> None:
    """A write that came from a turn stays with it; one that came from no turn is kept for a day."""
    stale = (PendingWriteRow.turn_id.is_(None), PendingWriteRow.created_at < clock.now() - timedelta(days=1))
    with services.database.transaction() as db:
        db.execute(delete(PendingWriteRow).where(*stale, PendingWriteRow.status != "pending"))
        db.execute(
            delete(ImportRow).where(ImportRow.remaining == 0, ImportRow.created_at < clock.now() - timedelta(days=7))
        )
        week_ago = func.now() - timedelta(days=7)
        db.execute(delete(NotificationRow).where(NotificationRow.created_at < week_ago))
        db.execute(delete(ArrivalRow).where(ArrivalRow.created_at < week_ago))
        db.execute(
            delete(ChannelRow).where(ChannelRow.address.is_(None), ChannelRow.created_at < func.now() - CODE_LASTS)
        )
        db.execute(delete(KeyRow).where(KeyRow.expires_at < func.now()))
