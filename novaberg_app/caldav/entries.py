"""Brings an entry and its event together: takes in what the server has, and says what it is owed."""

from dataclasses import dataclass, field
from uuid import UUID

from sqlalchemy import Select, exists, func, select
from sqlalchemy.orm import Session

from novaberg_app.caldav import takeover
from novaberg_app.caldav.collection import File
from novaberg_app.caldav.conflicts import still_open
from novaberg_app.caldav.errors import CalendarError
from novaberg_app.caldav.reading import Reading, read_file
from novaberg_app.caldav.versions import (
    ALARM,
    DATES,
    FIELDS,
    Agreed,
    caught_up,
    conflict,
    differing,
    fields_of,
    merged,
    version_of,
)
from novaberg_app.caldav.writing import BLANK, rewritten
from novaberg_app.domain.write import Write
from novaberg_app.formats.event_import import subscribed_uid
from novaberg_app.store.dispatcher import Dispatcher
from novaberg_app.store.models.actions import EventRow
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.calendars import CalendarEntryRow, CalendarRow
from novaberg_app.store.models.people import UserRow
from novaberg_app.timeline import outbox

_MOST_UNANSWERED = 20


@dataclass(frozen=True)
class Sending:
    """A write that is owed. Without a `text` it is a deletion. `version` is what both agree on once it has arrived."""

    name: str
    etag: str | None
    text: str | None
    version: Json


@dataclass
class Entries:
    """A calendar's entries in one transaction, under the user's lock. `clashed` collects the titles of conflicts."""

    db: Session
    dispatcher: Dispatcher
    calendar: CalendarRow
    user: UserRow
    clashed: list[str] = field(default_factory=list)

    def named(self, name: str) -> CalendarEntryRow | None:
        return self.db.scalar(self._its_own().where(CalendarEntryRow.name == name))

    def take(self, name: str, file: File, gone: set[str]) -> None:
        """Take in the server's version of a file. One of those that are `gone` may be its earlier name."""
        reading = read_file(file.text, self.user.timezone)
        entry = self.named(name) or self._under_another_name(reading.uid, gone) or self._new_entry(name)
        entry.name, entry.uid, entry.skipped = name, reading.uid or entry.uid, reading.skipped
        row = self._event_of(entry)
        if reading.event:
            self._drop_copies(entry)
            self._take_event(entry, row, reading, file.text)
        elif not reading.is_broken:
            if row:
                self._let_go(row, keep=self._is_edited(row), told=not reading.copies)
            entry.event_id = None
            _settle(entry)
            self._mirror(entry, reading)
        entry.text, entry.etag, entry.unanswered = file.text, file.etag, []

    def lose(self, entry: CalendarEntryRow, *, keep: bool = False) -> None:
        """Take in that the server no longer has the file. An edit outlasts that, and with `keep` so does the event."""
        row, was_asked_for = self._event_of(entry), {} in entry.unanswered
        self._drop_copies(entry)
        if row and not (was_asked_for or self._is_edited(row)):
            self._let_go(row, keep=keep, told=False)
            self.db.delete(entry)
            return
        if row and not was_asked_for and entry.etag is not None:
            self._add_conflicts(row, [conflict("deleted_there")])
        # Nextcloud's trash bin refuses a name that it already holds.
        entry.name, entry.etag, entry.unanswered = outbox.new_name(), None, []
        if row:
            outbox.owe(self.db, CalendarEntryRow.id == entry.id)
        else:
            _settle(entry)

    def owed(self, entry: CalendarEntryRow) -> Sending | None:
        """Return what to send, and note that it may arrive. If nothing differs, take the entry out of the outbox."""
        row = self._event_of(entry)
        sending = self._new_version(entry, row) if row else None
        if row is None and entry.etag is not None:
            sending = Sending(entry.name, entry.etag, None, {})
        if sending is None:
            _settle(entry)
        elif sending.version not in entry.unanswered:
            entry.unanswered = [*entry.unanswered, sending.version][-_MOST_UNANSWERED:]
        return sending

    def arrived(self, entry: CalendarEntryRow, sending: Sending, etag: str) -> None:
        if sending.text is None:
            self.lose(entry)
            return
        entry.text, entry.etag, entry.unanswered = sending.text, etag, []
        if row := self._event_of(entry):
            row.agreed = sending.version | {"zone": self._zone_for(row)}

    def _its_own(self) -> Select[CalendarEntryRow]:
        return select(CalendarEntryRow).where(CalendarEntryRow.calendar_id == self.calendar.id)

    def _under_another_name(self, uid: str, gone: set[str]) -> CalendarEntryRow | None:
        same = self._its_own().where(CalendarEntryRow.user_id == self.user.id, CalendarEntryRow.uid == uid)
        return next((each for each in self.db.scalars(same) if uid and (each.etag is None or each.name in gone)), None)

    def _new_entry(self, name: str) -> CalendarEntryRow:
        self.db.add(entry := CalendarEntryRow(user_id=self.user.id, calendar_id=self.calendar.id, name=name))
        self.db.flush()
        return entry

    def _event_of(self, entry: CalendarEntryRow) -> EventRow | None:
        row = self.db.get(EventRow, entry.event_id) if entry.event_id else None
        return row if row and row.calendar_id == self.calendar.id else None

    def _zone_for(self, row: EventRow) -> str:
        """Return the zone for times that name none. It stays the same, or they would seem to have been moved."""
        return row.timezone if row.all_day or not row.agreed else str(row.agreed["zone"])

    def _is_edited(self, row: EventRow) -> bool:
        """An alarm is no reason to keep an event that was deleted elsewhere."""
        if row.conflicts or not row.agreed:
            return True
        return bool(differing(version_of(row), Agreed.of(row.agreed).here) - {ALARM})

    def _take_event(self, entry: CalendarEntryRow, row: EventRow | None, reading: Reading, text: str) -> None:
        assert reading.event is not None
        is_deleted_here = row is None and entry.try_after is not None
        if is_deleted_here and not self._has_changed(entry, reading.event):
            return
        if row is None and not is_deleted_here:
            row = self._take_over(entry, reading.event)
        if row is None:
            row = self._create(entry, reading.event)
            self._add_conflicts(row, [conflict("deleted_here")] if is_deleted_here else [])
            return
        zone = self._zone_for(row)
        theirs = reading.event if zone == self.user.timezone else read_file(text, zone).event or reading.event
        is_known = row.agreed and not (entry.etag is None and entry.unanswered)
        base = caught_up(Agreed.of(row.agreed) if row.agreed and is_known else None, entry.unanswered, theirs)
        mine = self._as_sent(row, base.here if base else theirs)
        merge = merged(base, mine, theirs)
        changes = {name: merge.event[name] for each in differing(mine, merge.event) for name in FIELDS[each]}
        if "starts_at" in changes:
            changes |= fields_of(merge.event, DATES)
            changes |= {"done": False, "snoozed_until": None} if changes["starts_at"] != row.starts_at else {}
        if changes:
            self._submit("update", changes, row.id)
        row.agreed = merge.agreed(theirs).stored() | {"zone": zone}
        self._add_conflicts(row, merge.conflicts)
        if merge.owed and entry.try_after is None:
            entry.try_after = func.now()

    def _as_sent(self, row: EventRow, earlier: Json) -> Json:
        """Return the event as the server is to have it. If only Novaberg rings, the alarms there stay as they are."""
        return version_of(row) | (fields_of(earlier, ALARM) if self.calendar.rings == "novaberg" else {})

    def _has_changed(self, entry: CalendarEntryRow, theirs: Json) -> bool:
        """Say whether somebody else has edited the file since this entry last saw it."""
        known = read_file(entry.text, self.user.timezone).event if entry.etag is not None else None
        base = caught_up(Agreed(known, known) if known else None, entry.unanswered, theirs)
        return base is None or bool(differing(base.there, theirs))

    def _take_over(self, entry: CalendarEntryRow, theirs: Json) -> EventRow | None:
        copies = takeover.subscribed_copies(self.db, self.calendar, entry.uid, has_parts=bool(theirs["exceptions"]))
        row = takeover.own_twin(self.db, self.user.id, entry.uid, theirs)
        entry.was_here_first = row is not None
        row = row or min(copies, key=lambda each: len(each.uid or ""), default=None)
        for other in copies:
            if other is not row:
                self._submit("delete", {}, other.id)
        if row is None:
            return None
        if not row.agreed and (base := takeover.first_agreement(self.db, row, entry.uid, theirs)):
            row.agreed = base.stored() | {"zone": row.timezone}
        entry.event_id = row.id
        uid = entry.uid if row.uid == entry.uid else self._free_uid(entry)
        self._submit("update", {"calendar_id": self.calendar.id, "uid": uid}, row.id)
        return row

    def _create(self, entry: CalendarEntryRow, theirs: Json) -> EventRow:
        own = {"calendar_id": self.calendar.id, "uid": self._free_uid(entry)}
        agreed = Agreed(theirs, theirs).stored() | {"zone": self.user.timezone}
        entry.event_id = self._submit("create", theirs | own | {"agreed": agreed})
        _settle(entry)
        return self.db.get_one(EventRow, entry.event_id)

    def _free_uid(self, entry: CalendarEntryRow) -> str:
        """One invitation can be in two calendars."""
        is_taken = self.db.scalar(select(exists().where(EventRow.user_id == self.user.id, EventRow.uid == entry.uid)))
        return f"{entry.uid}~{outbox.new_name()[:8]}" if is_taken else entry.uid

    def _let_go(self, row: EventRow, *, keep: bool, told: bool) -> None:
        """Delete an event that the calendar no longer has, or keep it outside of the calendar."""
        if keep:
            self._submit("update", {"calendar_id": None}, row.id)
            self._add_conflicts(row, [conflict("deleted_there")] if told else [])
        else:
            self._submit("delete", {}, row.id)

    def _mirror(self, entry: CalendarEntryRow, reading: Reading) -> None:
        """Have read-only events follow the file. They go by the UIDs of a subscription, and keep the user's alarms."""
        own = self.db.scalars(select(EventRow).where(EventRow.id.in_(entry.copies))).all()
        known = {(row.uid or "").partition(":")[2]: row for row in own or self._unclaimed_copies(entry)}
        ids = []
        for uid, event in reading.copies.items():
            payload = {
                name: value for name, value in event.items() if name != "remind_seconds_before" or value is not None
            }
            payload |= {"calendar_id": self.calendar.id, "uid": subscribed_uid(entry.id, uid)}
            row = known.pop(uid, None)
            ids.append(self._submit("update" if row else "create", payload, row.id if row else None))
        for row in known.values():
            self._submit("delete", {}, row.id)
        entry.copies = ids

    def _unclaimed_copies(self, entry: CalendarEntryRow) -> list[EventRow]:
        return takeover.subscribed_copies(self.db, self.calendar, entry.uid, has_parts=True) if entry.uid else []

    def _drop_copies(self, entry: CalendarEntryRow) -> None:
        if entry.copies:
            for id in self.db.scalars(select(EventRow.id).where(EventRow.id.in_(entry.copies))).all():
                self._submit("delete", {}, id)
            entry.copies = []

    def _new_version(self, entry: CalendarEntryRow, row: EventRow) -> Sending | None:
        if (conflicts := still_open(row)) != row.conflicts:
            row.conflicts = conflicts
        base = Agreed.of(row.agreed) if row.agreed and entry.etag is not None else None
        if base and not differing(self._as_sent(row, base.here), base.here):
            return None
        zone, text = self._zone_for(row), entry.text
        reading = read_file(text, zone)
        if is_blank := reading.event is None and entry.etag is None:
            reading = read_file(text := BLANK, zone)
        if reading.event is None:
            raise CalendarError(code="calendar_unreadable")
        earlier = base.here if base else reading.event
        mine = self._as_sent(row, earlier)
        fields = {*FIELDS} if is_blank else differing(mine, earlier) & differing(mine, reading.event)
        text = rewritten(text, reading, entry.uid, mine, fields)
        if (theirs := read_file(text, zone).event) is None:
            raise CalendarError(code="calendar_unreadable")
        version = Agreed(mine, theirs).stored()
        if entry.etag is not None and not differing(theirs, reading.event):
            row.agreed = version | {"zone": zone}
            return None
        return Sending(entry.name, entry.etag, text, version)

    def _add_conflicts(self, row: EventRow, conflicts: list[Json]) -> None:
        if conflicts:
            row.conflicts = [*row.conflicts, *conflicts]
            self.clashed.append(row.title)

    def _submit(self, action: str, payload: Json, target_id: UUID | None = None) -> UUID:
        done = self.dispatcher.submit(self.db, Write("timeline", action, payload, "import", target_id), self.user.id)
        assert done.target_id is not None
        return done.target_id


def _settle(entry: CalendarEntryRow) -> None:
    entry.try_after, entry.tries, entry.error, entry.error_code = None, 0, None, None
