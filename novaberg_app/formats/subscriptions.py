"""Keeps the events of subscribed calendars the same as at their source. Each calendar has a thread of its own."""

import threading
from collections import Counter, defaultdict
from datetime import timedelta
from functools import partial
from tempfile import TemporaryFile
from typing import IO
from uuid import UUID

from sqlalchemy import or_, select, update
from sqlalchemy.orm import Session

from novaberg_app import clock
from novaberg_app.channels.lanes import Lanes
from novaberg_app.domain.write import Write
from novaberg_app.errors import InvalidInput, NovabergError, because
from novaberg_app.formats.calendar_fetch import fetch
from novaberg_app.formats.event_import import EventImport, subscribed_uid
from novaberg_app.formats.event_versions import COLUMNS, columns_of, digest, digests_of
from novaberg_app.formats.ical_reader import read_calendar
from novaberg_app.formats.recognition import is_calendar
from novaberg_app.formats.records import Batch, Reader, Skipped, merged_reasons
from novaberg_app.services import Services
from novaberg_app.store.database import lock_user
from novaberg_app.store.models.actions import EventRow
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.calendars import CalendarRow
from novaberg_app.store.models.people import UserRow

REFRESH_EVERY = timedelta(minutes=15)

# Chat waits for the user's lock, so one transaction stores only a little.
_EVENTS_PER_TRANSACTION = 20
_lanes = Lanes("Refreshing a calendar")


def refresh_due(services: Services) -> list[threading.Thread]:
    """Start on the calendars that were not looked at for a while, and return at once."""
    now = clock.now()
    due = or_(
        CalendarRow.checked_at.is_(None), ~CalendarRow.checked_at.between(now - REFRESH_EVERY, now + REFRESH_EVERY)
    )
    with services.database.transaction() as db:
        subscriptions = update(CalendarRow).where(due, ~CalendarRow.writable)
        ids = db.scalars(subscriptions.values(checked_at=now).returning(CalendarRow.id)).all()
    return [start_refresh(services, id) for id in ids]


def start_refresh(services: Services, calendar_id: UUID) -> threading.Thread:
    return _lanes.start(calendar_id, partial(_refresh, services, calendar_id))


def _refresh(services: Services, calendar_id: UUID) -> None:
    with services.database.transaction() as db:
        mine = update(CalendarRow).where(CalendarRow.id == calendar_id, ~CalendarRow.writable)
        calendar = db.scalar(mine.values(checked_at=clock.now()).returning(CalendarRow))
        if calendar is None:
            return
        user = db.get_one(UserRow, calendar.user_id)
    outcome: Json = {"error": None}
    try:
        with TemporaryFile() as file:
            if (validators := fetch(calendar, services.vault, services.settings.outbound_hosts, file)) is not None:
                records, skipped = _read(file, Reader(user.id, user.name, user.timezone))
                _Mirror(services, calendar).follow(records)
                outcome |= {"validators": validators, "skipped": skipped}
        outcome["synced_at"] = clock.now()
    except NovabergError as error:
        outcome = {"error": error.reason, "validators": {}}
    with services.database.transaction() as db:
        db.execute(mine.where(CalendarRow.checked_at == calendar.checked_at).values(outcome))


def _read(file: IO[bytes], reader: Reader) -> tuple[list[Json], list[Json]]:
    is_whole = is_calendar(file)
    findings = list(read_calendar(file, reader))
    records = [record for each in findings if isinstance(each, Batch) for record in each.records]
    if not records and not (
        is_whole and not any(isinstance(each, Skipped) and each.what == "event" for each in findings)
    ):
        raise InvalidInput(because("feed_empty"))
    return records, merged_reasons([], (each for each in findings if isinstance(each, Skipped)))


class _Mirror:
    def __init__(self, services: Services, calendar: CalendarRow) -> None:
        self._services, self._calendar = services, calendar
        self._its_events = select(EventRow).where(EventRow.calendar_id == calendar.id)

    def follow(self, records: list[Json]) -> None:
        """Add, change and delete what differs. Deleting comes last, so a refresh that is cut off loses nothing."""
        with self._services.database.transaction() as db:
            there = {row.uid or "": columns_of(row) for row in db.scalars(self._its_events)}
        wanted = _under_known_uids({self._uid(record): record for record in records}, there)
        steps: list[tuple[str, Json | None]] = [
            (uid, record) for uid, record in wanted.items() if uid not in there or _changes(there[uid], record) != {}
        ]
        steps += [(uid, None) for uid in there.keys() - wanted.keys()]
        for start in range(0, len(steps), _EVENTS_PER_TRANSACTION):
            with self._services.database.transaction() as db:
                lock_user(db, self._calendar.user_id)
                now = db.get(CalendarRow, self._calendar.id, with_for_update={"read": True})
                if now is None or now.writable or now.checked_at != self._calendar.checked_at:
                    return  # It was removed or linked, or a later refresh has taken over.
                for uid, record in steps[start : start + _EVENTS_PER_TRANSACTION]:
                    self._apply(db, uid, record)

    def _uid(self, record: Json) -> str:
        which = f"~{digest(record.get('title'), record.get('starts_at'))}" if record["origin"]["shared"] else ""
        return subscribed_uid(self._calendar.id, record["uid"] + which)

    def _apply(self, db: Session, uid: str, record: Json | None) -> None:
        user_id, dispatcher = self._calendar.user_id, self._services.dispatcher
        row = db.scalar(self._its_events.where(EventRow.user_id == user_id, EventRow.uid == uid))
        imported = EventImport(db, dispatcher, user_id, Counter())
        if row is not None:
            changes = record and _changes(columns_of(row), record)
            action = "delete" if changes is None else "update"
            dispatcher.submit(db, Write("timeline", action, changes or {}, "import", row.id), user_id)
        elif record and imported.knows(record):
            # It was imported from a file before. That copy follows the source, so that nothing rings twice.
            imported.store(record)
        elif record and not record["origin"].get("status") and not imported.is_linked(record):
            payload = {name: record[name] for name in COLUMNS} | {"uid": uid, "calendar_id": self._calendar.id}
            dispatcher.submit(db, Write("timeline", "create", payload, "import"), user_id)


def _under_known_uids(wanted: dict[str, Json], there: dict[str, Json]) -> dict[str, Json]:
    """Some sources make up new UIDs at each fetch. An event that is plainly the same keeps its row, and its alarm."""
    for marks in (("title", "starts_at", "location"), ("title",)):
        gone, new = (
            _by_marks({uid: event for uid, event in one.items() if uid not in other}, marks)
            for one, other in ((there, wanted), (wanted, there))
        )
        alike = (
            zip(new[key], gone[key], strict=False)
            for key in new
            if len(marks) > 1 or len(new[key]) == len(gone[key]) == 1
        )
        known = {uid: old for pairs in alike for uid, old in pairs}
        wanted = {known.get(uid, uid): record for uid, record in wanted.items()}
    return wanted


def _by_marks(events: dict[str, Json], marks: tuple[str, ...]) -> defaultdict[tuple[object, ...], list[str]]:
    found = defaultdict(list)
    for uid, event in events.items():
        found[tuple(event.get(name) for name in marks)].append(uid)
    return found


def _changes(mine: Json, record: Json) -> Json | None:
    """Return the payload that makes a copy like its source, which is None for a cancelled event."""
    if record["origin"].get("status"):
        return None
    # Where the source has no alarm, one that the user asked for stays.
    theirs = {name: record[name] for name in COLUMNS if name != "remind_seconds_before" or record[name] is not None}
    if digests_of(mine | theirs, "") == digests_of(mine, ""):
        return {}
    return theirs | ({"done": False, "snoozed_until": None} if theirs["starts_at"] != mine["starts_at"] else {})
