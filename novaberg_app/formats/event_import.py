"""Stores a calendar's records: adds new events, and has known ones follow a newer copy.

What the user has edited or deleted here stays so. The caller holds the user's lock.
"""

from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime
from uuid import UUID

from sqlalchemy import ColumnElement, Text, cast, exists, or_, select
from sqlalchemy.orm import Session

from novaberg_app import clock
from novaberg_app.domain.write import Write
from novaberg_app.formats.event_versions import Digests, columns_of, digest, digests_of, merged
from novaberg_app.formats.ical_series import MAIN_PART, as_exception
from novaberg_app.store.dispatcher import Dispatcher
from novaberg_app.store.models.actions import EventRow
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.calendars import CalendarEntryRow, CalendarRow, EventOriginRow
from novaberg_app.store.snapshots import typed
from novaberg_app.timeline.occurrences import occurrence_key, wall
from novaberg_app.timeline.outbox import OWN_UID_SUFFIX


def subscribed_uid(calendar_id: UUID, uid: str) -> str:
    return f"{calendar_id}:{uid}"


@dataclass(frozen=True)
class _Record:
    uid: str
    event: Json
    origin: Json
    digests: Digests

    @classmethod
    def of(cls, record: Json) -> "_Record":
        event = typed(EventRow, {name: value for name, value in record.items() if name not in ("uid", "origin")})
        # An import that 0.1.0 staged has no origin.
        origin = {"uid": record["uid"], "part": MAIN_PART, "sequence": 0, "modified": "", "calendar": ""}
        origin |= record.get("origin", {})
        return cls(record["uid"], event, origin, digests_of(event, origin["uid"]))

    def is_newer_than(self, known: EventOriginRow) -> bool:
        return (self.origin["sequence"], self.origin["modified"]) > (known.sequence, known.modified or "~")

    def is_older_than(self, known: EventOriginRow) -> bool:
        return (self.origin["sequence"], self.origin["modified"] or "~") < (known.sequence, known.modified)


@dataclass(frozen=True)
class EventImport:
    """`changes` counts the events that were `updated`, `cancelled`, or `kept` as the user has them."""

    db: Session
    dispatcher: Dispatcher
    user_id: UUID
    changes: Counter[str]

    def store(self, given: Json) -> bool:
        """Return whether the record added or changed an event."""
        record = _Record.of(given)
        if self.is_linked(given):
            return False
        family = self._family(record)
        if "occurrence" in record.origin and (series := self._series_in(family)):
            return self._change_occurrence(record, *series)
        known = self._match(record, family)
        if known and record.is_older_than(known):
            return False
        if record.origin.get("status"):
            return self._cancel(record, known, family)
        if "all_parts" in record.origin and not record.origin["shared"]:
            parts = {digest(part) for part in record.origin["all_parts"]}
            for each in family:
                if each.part not in parts and (known or each.digests.get("title") == record.digests["title"]):
                    self._call_off(each, record)
        if known is None or (known.cancelled and self._row(known) is None):
            return self._add(record, known)
        return self._update(record, known)

    def is_linked(self, given: Json) -> bool:
        """Say whether a linked calendar has the record's UID. A copy of it must neither double nor overwrite that."""
        same = (CalendarEntryRow.user_id == self.user_id, CalendarEntryRow.uid == given.get("origin", given)["uid"])
        is_there = or_(CalendarEntryRow.etag.is_not(None), CalendarEntryRow.try_after.is_not(None))
        return bool(self.db.scalar(select(exists().where(*same, is_there))))

    def knows(self, given: Json) -> bool:
        """Say whether the record is about an event that was imported from a file, or is Novaberg's own."""
        record = _Record.of(given)
        known = self._match(record, self._family(record))
        return known is not None and self._row(known) is not None

    def _family(self, record: _Record) -> list[EventOriginRow]:
        """Return what came under the same UID. An event from before origins were kept counts as unedited."""
        mine = (EventOriginRow.user_id == self.user_id, EventOriginRow.family == digest(record.origin["uid"]))
        family = list(self.db.scalars(select(EventOriginRow).where(*mine)))
        for uid, part in {record.origin["uid"]: MAIN_PART, record.uid: record.origin["part"]}.items():
            same = EventRow.uid == uid
            if uid.endswith(OWN_UID_SUFFIX):
                same = or_(same, cast(EventRow.id, Text) == uid.removesuffix(OWN_UID_SUFFIX))
            row = self.db.scalar(select(EventRow).where(EventRow.user_id == self.user_id, same).limit(1))
            if row and all(each.event_id != row.id for each in family):
                family.append(found := self._new_origin(record, row.id, part))
                found.digests = digests_of(columns_of(row), record.origin["uid"])
        return family

    def _match(self, record: _Record, family: list[EventOriginRow]) -> EventOriginRow | None:
        """Return the event that the record is a version of. In doubt it is another one, so that none is lost."""

        def likeness(known: EventOriginRow) -> int:
            alike = sum(
                record.digests.get(name, value) == value
                for name in ("title", "start")
                if (value := known.digests.get(name))
            )
            if alike == 2 or record.origin.get("shared"):
                return 4 if alike == 2 else 0
            signs = alike + record.is_newer_than(known) + (known.calendar == digest(record.origin["calendar"]))
            return signs if signs >= 2 else 0

        candidates = [each for each in family if each.part == digest(record.origin["part"])]
        best = max(map(likeness, candidates), default=0)
        fitting = [each for each in candidates if likeness(each) == best]
        return fitting[0] if best == 4 or (best and len(fitting) == 1) else None

    def _add(self, record: _Record, known: EventOriginRow | None) -> bool:
        calendars = self.db.scalars(select(CalendarRow.id).where(CalendarRow.user_id == self.user_id))
        twins = [subscribed_uid(id, record.uid) for id in calendars]
        alike = or_(EventRow.title == record.event["title"], EventRow.starts_at == record.event["starts_at"])
        if twins and self._exists(EventRow.uid.in_(twins) & alike):
            return False
        uid = record.uid
        while self._exists(EventRow.uid == uid):
            uid = f"{record.uid}~{digest(uid, record.digests)[:8]}"
        event_id = self._submit("create", record.event | {"uid": uid})
        assert event_id is not None
        known = known or self._new_origin(record, event_id, record.origin["part"])
        known.event_id = event_id
        self._remember(known, record)
        return True

    def _update(self, record: _Record, known: EventOriginRow) -> bool:
        row, payload = self._row(known), dict[str, object]()
        if row is None:
            self.changes["kept"] += 1
        elif row.source == "import":
            payload, clashed = merged(known.digests, columns_of(row), record.event, record.origin["uid"])
            payload |= {"done": False} if known.cancelled else {}
            self.changes.update(kept=int(clashed), updated=int(bool(payload)))
            if payload:
                self._submit("update", payload, row.id)
        self._remember(known, record)
        return bool(payload)

    def _series_in(self, family: list[EventOriginRow]) -> tuple[EventOriginRow, EventRow] | None:
        rows = ((each, self._row(each)) for each in family if each.part == digest(MAIN_PART))
        return next(((known, row) for known, row in rows if row and row.rrule), None)

    def _change_occurrence(self, record: _Record, known: EventOriginRow, row: EventRow) -> bool:
        named = record.origin["occurrence"]
        if row.all_day or "T" not in named:
            day = date.fromisoformat(record.origin["day"])
            named = datetime.combine(day, wall(row.starts_at, row.timezone).time()).isoformat()
        key = occurrence_key(clock.to_utc(datetime.fromisoformat(named), row.timezone), row.timezone)
        mine, uid = columns_of(row), record.origin["uid"]
        own = None if record.origin.get("status") else as_exception(record.event, mine)
        theirs = mine | {"exceptions": row.exceptions | {key: own}}
        name, here, there = f"on {key}", digests_of(mine, uid), digests_of(theirs, uid)
        if row.source != "import" or there[name] in (here.get(name), known.digests.get(name)):
            return False
        is_edited = here.get(name) != known.digests.get(name)
        known.digests = known.digests | {name: there[name]}
        self.db.add(known)
        self.changes["kept" if is_edited else "updated" if own else "cancelled"] += 1
        if not is_edited:
            self._submit("update", {"exceptions": theirs["exceptions"]}, row.id)
        return not is_edited

    def _cancel(self, record: _Record, known: EventOriginRow | None, family: list[EventOriginRow]) -> bool:
        if known is None:
            return False
        with_it = [] if "occurrence" in record.origin else [each for each in family if each.part != known.part]
        for each in (known, *with_it):
            self._call_off(each, record)
        return True

    def _call_off(self, known: EventOriginRow, record: _Record) -> None:
        """Delete the event. One that was completed, or that the user has edited, stays as done."""
        row = self._row(known)
        if row is None or row.source != "import" or known.cancelled:
            return
        here = digests_of(columns_of(row), record.origin["uid"])
        if record.origin.get("status") == "COMPLETED" or here != known.digests:
            self._submit("update", {"done": True}, row.id)
        else:
            self._submit("delete", {}, row.id)
        self.changes["cancelled"] += 1
        known.cancelled, known.sequence, known.modified = True, record.origin["sequence"], record.origin["modified"]
        self.db.add(known)

    def _new_origin(self, record: _Record, event_id: UUID, part: str) -> EventOriginRow:
        names = {
            "family": digest(record.origin["uid"]),
            "part": digest(part),
            "calendar": digest(record.origin["calendar"]),
        }
        return EventOriginRow(
            user_id=self.user_id, event_id=event_id, sequence=0, modified="", cancelled=False, **names
        )

    def _remember(self, known: EventOriginRow, record: _Record) -> None:
        known.digests, known.cancelled, known.calendar = record.digests, False, digest(record.origin["calendar"])
        known.sequence, known.modified = record.origin["sequence"], record.origin["modified"]
        self.db.add(known)

    def _row(self, known: EventOriginRow) -> EventRow | None:
        row = self.db.get(EventRow, known.event_id)
        return row if row and row.user_id == self.user_id and not row.calendar_id else None

    def _exists(self, condition: ColumnElement[bool]) -> bool:
        return bool(self.db.scalar(select(exists().where(EventRow.user_id == self.user_id, condition))))

    def _submit(self, action: str, payload: Json, target_id: UUID | None = None) -> UUID | None:
        write = Write("timeline", action, payload, "import", target_id)
        return self.dispatcher.submit(self.db, write, self.user_id).target_id
