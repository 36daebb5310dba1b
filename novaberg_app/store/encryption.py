"""Encrypts the secrets that an earlier release, or a backup of one, holds in clear. A migration lacks the key."""

from sqlalchemy import select

from novaberg_app.store.database import Database
from novaberg_app.store.models.calendars import CalendarRow
from novaberg_app.store.models.channels import ChannelRow
from novaberg_app.vault import SEALED, Vault


def seal_all(database: Database, vault: Vault) -> None:
    with database.transaction() as db:
        for calendar in db.scalars(select(CalendarRow).where(~CalendarRow.url.startswith(SEALED)).with_for_update()):
            calendar.url, calendar.password = (
                vault.seal(calendar.url),
                calendar.password and vault.seal(calendar.password),
            )
        for channel in db.scalars(select(ChannelRow).where(ChannelRow.address.contains("://")).with_for_update()):
            channel.address = vault.seal(channel.address or "")
