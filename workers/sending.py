"""The duty that sends what is owed to channels, and answers what has arrived through them."""

from datetime import datetime

from sqlalchemy import func, select

from novaberg_app import clock
from novaberg_app.channels.outbox import is_owed, start_sending
from novaberg_app.services import Services
from novaberg_app.store.models.actions import NotificationRow
from novaberg_app.store.models.channels import ArrivalRow
from novaberg_app.telegram.replies import start_answering


def notify(services: Services) -> None:
    start_sending(services.database, services.settings)
    start_answering(services)


def next_delivery(services: Services) -> datetime | None:
    owed = [select(func.min(NotificationRow.try_after)).where(is_owed(services.settings))]
    if services.settings.telegram_token:
        owed.append(select(func.min(ArrivalRow.try_after)).where(ArrivalRow.content.is_not(None)))
    with services.database.transaction() as db:
        wait = db.scalar(select(func.least(*(each.scalar_subquery() for each in owed)) - func.now()))
    return None if wait is None else clock.now() + wait
