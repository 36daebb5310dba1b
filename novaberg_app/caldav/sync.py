"""One round with one calendar: take in what has changed on the server, then send what is owed.

No request is made while the user's lock is held, and a round can end at any point without loss.
"""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from uuid import UUID

from sqlalchemy import ColumnElement, delete, exists, func, select
from sqlalchemy.orm import Session

from novaberg_app import clock
from novaberg_app.caldav.collection import Collection, File
from novaberg_app.caldav.entries import Entries
from novaberg_app.caldav.errors import (
    CalendarError,
    ChangedMeanwhile,
    EmptyListing,
    LoginRefused,
    ServerAway,
    ServerFault,
)
from novaberg_app.caldav.telling import tell_of_conflicts, tell_of_trouble
from novaberg_app.caldav.webdav import Server
from novaberg_app.errors import NotFound, NovabergError, because
from novaberg_app.formats.ical_reader import MAX_EVENTS
from novaberg_app.formats.records import Skipped, merged_reasons
from novaberg_app.services import Services
from novaberg_app.store.database import DATABASE_AWAY, lock_user
from novaberg_app.store.models.actions import EventRow
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.calendars import CalendarEntryRow, CalendarRow
from novaberg_app.store.models.people import UserRow
from novaberg_app.store.models.work import PendingWriteRow
from novaberg_app.timeline.outbox import HAS_ENTRY

log = logging.getLogger(__name__)

_FILES_PER_REQUEST = 200
# Chat waits for the user's lock, so one transaction stores only a little.
_FILES_PER_TRANSACTION = 20
_TRIES_IN_A_ROUND = 4
# With the pauses between them, these take about a quarter of an hour.
_TRIES_BEFORE_TELLING = 10
# Where this many files go at once and none is left, the server has more likely lost them than the user deleted them.
_TOO_MANY_TO_LOSE = 10
_FIRST_PAUSE, _LONGEST_PAUSE = timedelta(seconds=2), timedelta(minutes=5)


class Unlinked(NotFound):
    """The calendar was removed, or given another address, during the round."""


class Round:
    def __init__(self, services: Services, calendar: CalendarRow) -> None:
        self._services, self._calendar = services, calendar
        self._its_own = CalendarEntryRow.calendar_id == calendar.id
        self._clashed: list[str] = []
        self._has_news = calendar.synced_at is None

    def run(self, *, everything: bool) -> None:
        """Sync, and store how that went. Raises `NotFound` if the calendar or its user has gone.

        With `everything`, changes that wait for their next try are sent too.
        """
        vault, calendar = self._services.vault, self._calendar
        trouble: NovabergError | None = None
        try:
            server = Server(
                calendar.username, vault.open(calendar.password or ""), self._services.settings.outbound_hosts
            )
            collection = Collection(server, vault.open(calendar.url))
            try:
                self._pull(collection)
            except EmptyListing as error:
                trouble = error
            self._push(collection, everything)
        except (NotFound, *DATABASE_AWAY):
            raise
        except NovabergError as error:
            self._put_off(trouble := error, self._its_own)
        except Exception:
            # What is owed must wait too, or the round would start again at once.
            log.exception("Calendar %s could not be synced", calendar.id)
            self._put_off(trouble := ServerFault(), self._its_own)
        self._finish(trouble)

    @contextmanager
    def _entries(self) -> Iterator[Entries]:
        with self._services.database.transaction() as db:
            lock_user(db, self._calendar.user_id)
            calendar = db.get(CalendarRow, self._calendar.id)
            if calendar is None or calendar.url != self._calendar.url:
                raise Unlinked
            entries = Entries(db, self._services.dispatcher, calendar, db.get_one(UserRow, calendar.user_id))
            yield entries
        self._clashed += entries.clashed

    def _pull(self, collection: Collection) -> None:
        state, last = collection.state(), self._calendar.validators
        marks = {"token": state.token, "tag": "" if state.token else state.tag}
        with self._entries() as entries:
            entries.calendar.read_only = state.read_only
            if any(marks.values()) and marks == last:
                return
            on_server = select(CalendarEntryRow.name, CalendarEntryRow.etag).where(self._its_own)
            known = {name: etag for name, etag in entries.db.execute(on_server) if etag is not None}
            subscribed = (EventRow.calendar_id == self._calendar.id, ~HAS_ENTRY)
            has_events = entries.db.scalar(select(exists().where(*subscribed)))
        changes = collection.changes_since(last["token"]) if last.get("token") and state.token else None
        gone = {name for name, etag in (changes or {}).items() if etag is None and name in known}
        if changes is None or (len(gone) == len(known) >= _TOO_MANY_TO_LOSE):
            changes = dict(collection.listing())
            if not changes and (known or has_events):
                self._remember({"was_empty": True})
                raise EmptyListing
            # A listing may be cut short, so the server is asked for each file that it lacks.
            changes, gone = dict.fromkeys(known, "") | changes, set()
        names = [name for name, etag in changes.items() if etag is not None and (not etag or etag != known.get(name))]
        if len({*names, *known}) > MAX_EVENTS:
            raise CalendarError(because("too_many_events", most=MAX_EVENTS))
        self._has_news |= bool(names or gone)
        # Known files come first, so that one which was renamed is missed before it turns up.
        names.sort(key=lambda name: name not in known)
        for start in range(0, len(names), _FILES_PER_REQUEST):
            files = collection.fetch(names[start : start + _FILES_PER_REQUEST])
            gone |= {name for name, file in files.items() if file is None and name in known}
            self._take([(name, file) for name, file in files.items() if file], gone)
        self._lose(sorted(gone), keep=bool(last.get("was_empty")))
        self._remember(marks)

    def _remember(self, validators: Json) -> None:
        with self._entries() as entries:
            entries.calendar.validators = validators

    def _take(self, files: Sequence[tuple[str, File]], gone: set[str]) -> None:
        for start in range(0, len(files), _FILES_PER_TRANSACTION):
            with self._entries() as entries:
                for name, file in files[start : start + _FILES_PER_TRANSACTION]:
                    try:
                        with entries.db.begin_nested():
                            entries.take(name, file, gone)
                    except DATABASE_AWAY:
                        raise
                    except Exception:
                        # One event that cannot be stored must not hold up the calendar.
                        log.exception("An event of calendar %s could not be stored", self._calendar.id)
                        entries.take(name, File("", file.etag), gone)

    def _lose(self, names: Sequence[str], *, keep: bool = False) -> None:
        for start in range(0, len(names), _FILES_PER_TRANSACTION):
            with self._entries() as entries:
                for entry in filter(None, map(entries.named, names[start : start + _FILES_PER_TRANSACTION])):
                    entries.lose(entry, keep=keep)

    def _push(self, collection: Collection, everything: bool) -> None:
        is_due = CalendarEntryRow.try_after.is_not(None) if everything else CalendarEntryRow.try_after <= func.now()
        due = select(CalendarEntryRow.id).where(self._its_own, is_due)
        with self._services.database.transaction() as db:
            ids = db.scalars(due.order_by(CalendarEntryRow.try_after)).all()
        for id in ids:
            try:
                self._send(collection, id)
            except (LoginRefused, ServerAway):
                raise
            except CalendarError as error:
                self._put_off(error, CalendarEntryRow.id == id)
            except (NovabergError, *DATABASE_AWAY):
                raise
            except Exception:
                log.exception("An event of calendar %s could not be written", self._calendar.id)
                self._put_off(CalendarError(code="calendar_unreadable"), CalendarEntryRow.id == id)

    def _send(self, collection: Collection, id: UUID) -> None:
        """Send until nothing differs. Each pass sees the edits that were made during the one before."""
        for _ in range(_TRIES_IN_A_ROUND):
            with self._entries() as entries:
                entry = entries.db.get(CalendarEntryRow, id)
                if entry is None or entry.try_after is None:
                    return
                unanswered, sending = entry.unanswered, entries.owed(entry)
            if sending is None:
                return
            try:
                if sending.etag == "":
                    raise ChangedMeanwhile
                if sending.text is None:
                    collection.delete(sending.name, sending.etag or "")
                    etag = ""
                else:
                    etag = collection.put(sending.name, sending.text, sending.etag)
            except (ServerAway, ServerFault):
                raise
            except CalendarError as error:
                with self._entries() as entries:
                    entries.db.get_one(CalendarEntryRow, id).unanswered = unanswered
                if not isinstance(error, ChangedMeanwhile):
                    raise
                self._look_again(collection, sending.name, sending.etag)
                continue
            with self._entries() as entries:
                entries.arrived(entries.db.get_one(CalendarEntryRow, id), sending, etag)
            if sending.text is not None and not etag:
                # A server that has changed what it got gives no ETag.
                self._look_again(collection, sending.name, etag)
        raise ChangedMeanwhile

    def _look_again(self, collection: Collection, name: str, etag: str | None) -> None:
        if file := collection.fetch([name])[name]:
            self._take([(name, file)], set())
        elif etag is None:
            raise CalendarError(code="calendar_refused")
        else:
            self._lose([name])

    def _put_off(self, error: NovabergError, which: ColumnElement[bool]) -> None:
        """Have owed entries wait for their next try. Nova names a cause once, and an outage only if it goes on."""
        is_lasting = not isinstance(error, CalendarError) or error.lasting
        with self._entries() as entries:
            owed = select(CalendarEntryRow).where(self._its_own, CalendarEntryRow.try_after.is_not(None))
            codes = entries.db.scalars(owed.with_only_columns(CalendarEntryRow.error_code).distinct())
            is_news = error.code not in (*codes, entries.calendar.error_code)
            waiting = entries.db.scalars(owed.where(which)).all()
            for entry in waiting:
                pause = _LONGEST_PAUSE if is_lasting else min(_FIRST_PAUSE * 2 ** min(entry.tries, 10), _LONGEST_PAUSE)
                entry.try_after, entry.tries = func.now() + pause, entry.tries + 1
                entry.error, entry.error_code = error.reason, error.code
            tries = max((each.tries for each in waiting), default=0)
            goes_on = isinstance(error, ServerAway) and tries == _TRIES_BEFORE_TELLING
            if goes_on or (is_news and is_lasting and (waiting or isinstance(error, LoginRefused))):
                tell_of_trouble(entries.db, self._services.settings, entries.calendar, error.code, bool(waiting))

    def _finish(self, trouble: NovabergError | None) -> None:
        with self._entries() as entries:
            db, calendar = entries.db, entries.calendar
            if trouble:
                calendar.error, calendar.error_code = trouble.reason, trouble.code
            else:
                failed = select(CalendarEntryRow.error, CalendarEntryRow.error_code).where(self._its_own)
                first = db.execute(
                    failed.where(CalendarEntryRow.try_after.is_not(None), CalendarEntryRow.error.is_not(None))
                ).first()
                calendar.error, calendar.error_code = first or (None, None)
                calendar.synced_at = clock.now()
                self._tidy(db, calendar)
            if self._clashed:
                tell_of_conflicts(db, self._services.settings, calendar, self._clashed)

    def _tidy(self, db: Session, calendar: CalendarRow) -> None:
        """The text of a deleted event is kept for as long as an undo can ask for it."""
        can_be_undone = exists().where(
            PendingWriteRow.target_id == CalendarEntryRow.event_id,
            PendingWriteRow.before.is_not(None),
            PendingWriteRow.status == "applied",
        )
        is_over = (CalendarEntryRow.etag.is_(None), CalendarEntryRow.try_after.is_(None))
        db.execute(delete(CalendarEntryRow).where(self._its_own, *is_over, ~can_be_undone))
        if self._has_news:
            # What a subscription left behind, and the server does not have.
            is_left_over = EventRow.uid.startswith(f"{calendar.id}:")
            db.execute(delete(EventRow).where(EventRow.calendar_id == calendar.id, is_left_over, ~HAS_ENTRY))
            notes = db.scalars(select(CalendarEntryRow.skipped).where(self._its_own, CalendarEntryRow.skipped != []))
            calendar.skipped = merged_reasons([], (Skipped.from_json(note) for each in notes for note in each))
