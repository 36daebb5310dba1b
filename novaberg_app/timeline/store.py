"""The timeline as the Dispatcher writes to it, with its part of the guard between writers."""

import hashlib
from datetime import date, datetime, timedelta
from uuid import UUID, uuid4

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from novaberg_app import clock
from novaberg_app.domain.event import RINGING
from novaberg_app.domain.write import PRECEDENCE
from novaberg_app.errors import CannotUndo, Conflict, InvalidInput, NotFound, because
from novaberg_app.language.names import key_words, likeness, same_name
from novaberg_app.store.models.actions import EventRow, EventTraceRow
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.calendars import CalendarRow
from novaberg_app.store.models.people import UserRow
from novaberg_app.store.models.work import PendingWriteRow
from novaberg_app.store.snapshots import assign, plain, snapshot
from novaberg_app.store.stores import Rival, RowStore, Suppressed
from novaberg_app.timeline import alarms, outbox, series
from novaberg_app.timeline.occurrences import Occurrence, by_key, occurrences_of, occurrences_on, wall, whole
from novaberg_app.times import recurrence

_TRACES_KEPT = timedelta(days=366)
_OCCURRENCES_TRACED = 8
_SHARED_UNLESS_CHANGED = ("title", "all_day", "location", "description")
_ABOUT_THE_ALARM = {"remind_seconds_before", "snoozed_until", "nag_minutes", "done"}


class TimelineStore(RowStore[EventRow]):
    """A payload holds columns of `EventRow`. Two things go beyond create, update and delete:

    - With `occurrence` in the payload, an update or delete reaches only that occurrence of a series.
    - `dismiss` takes the payload of a create that the user declined, and keeps its implicit event away.
    """

    name = "timeline"
    table = EventRow
    guarded = True
    editable = (
        "kind", "title", "description", "location", "all_day", "starts_at", "ends_at", "rrule", "exceptions",
        "remind_seconds_before", "nag_minutes",
    )  # fmt: skip

    def rival(self, db: Session, write: PendingWriteRow) -> Rival | None:
        if write.action != "create":
            return None
        if uid := write.payload.get("uid"):
            known = db.scalar(select(EventRow).where(EventRow.user_id == write.user_id, EventRow.uid == uid))
        else:
            known = _doubled_by(db, write)
        return Rival(known.id, known.source) if known else None

    def apply(self, db: Session, write: PendingWriteRow) -> None:
        if write.action == "dismiss":
            self._dismiss(db, write)
            return
        if write.source == "implicit" and _was_taken_away(db, write):
            raise Suppressed(because("taken_away"))
        row = self.find(db, write)
        if write.source == "import":
            self._apply(db, write, row)
            return
        was_in = row.calendar_id if row else None
        _refuse_for_a_copy(db, write, row)
        write.payload = _with_calendar(db, write, row)
        self._apply(db, write, row)
        self._note_change(db, write, was_in)

    def undo(self, db: Session, write: PendingWriteRow) -> None:
        row = self.find(db, write)
        was_in = row.calendar_id if row else None
        if write.before and (id := write.before.get("calendar_id")):
            calendar = db.get(CalendarRow, UUID(id))
            if calendar is None or calendar.user_id != write.user_id:
                # It has been unlinked since, so the event comes back outside of it.
                write.before = write.before | {"calendar_id": None}
        self._undo(db, write, row)
        self._note_change(db, write, was_in)

    def _note_change(self, db: Session, write: PendingWriteRow, was_in: UUID | None) -> None:
        db.flush()
        if write.target_id:
            outbox.note_change(db, write.target_id, was_in)

    def _apply(self, db: Session, write: PendingWriteRow, row: EventRow | None) -> None:
        if row is not None and write.action != "create":
            _leave_traces(db, row, write.payload.get("occurrence"))
        if "occurrence" in write.payload:
            self._change_occurrence(db, write, row)
            return
        if write.action != "delete":
            write.payload = write.payload | _implied(write, row)
            write.payload = write.payload | _in_every_month(write, row)
        super().apply(db, write)

    def _undo(self, db: Session, write: PendingWriteRow, row: EventRow | None) -> None:
        if write.action == "dismiss":
            db.execute(delete(EventTraceRow).where(EventTraceRow.id == write.id))
            if write.before:
                super().undo(db, write)
        elif "occurrence" in write.payload:
            self._undo_occurrence(db, write, row)
        elif row and write.action == "create" and PRECEDENCE[row.source] > PRECEDENCE[write.source]:
            # What the user has since made their own is not taken back with the remark that first put it there.
            raise CannotUndo("It has been asked for or changed since. Delete it instead.")
        elif row is not None or write.action != "create":
            super().undo(db, write)

    def undo_create(self, db: Session, row: EventRow, written: Json) -> None:
        follows_setting = {"remind_seconds_before": row.remind_seconds_before} if row.alarm_is_default else {}
        super().undo_create(db, row, written | follows_setting)

    def undo_update(self, row: EventRow, before: Json, written: Json) -> None:
        if "snoozed_until" in written and row.snoozed_until is None:
            # A snooze that has rung is over, and an older one must not ring again.
            before = before | {"snoozed_until": None}
        if row.rrule and before["rrule"] and row.exceptions != written.get("exceptions", row.exceptions):
            # Skips and moves from after the write are filed under the days and hours that it gave the series.
            raise CannotUndo("Single dates of the series have been changed since.")
        super().undo_update(row, before, written)

    def _undo_occurrence(self, db: Session, write: PendingWriteRow, row: EventRow | None) -> None:
        if row is None or write.before is None:
            raise CannotUndo(because("deleted_since"))
        key, earlier = write.payload["occurrence"], write.before["exceptions"]
        assign(was := EventRow(), write.before)
        if key not in row.exceptions or row.exceptions[key] != _exception(write, was):
            raise CannotUndo("That date of the series has been changed again since.")
        others = {name: own for name, own in row.exceptions.items() if name != key}
        row.exceptions = others | ({key: earlier[key]} if key in earlier else {})
        self._save(db, row)

    def saved(self, db: Session, row: EventRow) -> None:
        if row.ends_at and row.ends_at < row.starts_at:
            raise InvalidInput(because("ends_before_start"), field="ends_at")
        if row.rrule:
            row.rrule = recurrence.checked(row.rrule, wall(row.starts_at, row.timezone), row.timezone)
        if row.alarm_is_default:
            alarms.set_default(row, db.get_one(UserRow, row.user_id).default_alarm_minutes)
        alarms.schedule(row, clock.now())

    def _change_occurrence(self, db: Session, write: PendingWriteRow, row: EventRow | None) -> None:
        if row is None:
            raise NotFound("That entry is no longer in timeline.")
        write.before = snapshot(row)
        row.exceptions = row.exceptions | {write.payload["occurrence"]: _exception(write, row)}
        self._save(db, row)

    def _dismiss(self, db: Session, write: PendingWriteRow) -> None:
        proposed = _proposed(write)
        db.add(_trace(write.id, write.user_id, proposed.day(proposed.event.timezone), proposed.title))
        row = _doubled_by(db, write)
        if row is not None and row.source == "implicit":
            write.target_id, write.before = row.id, snapshot(row)
            self._remove(db, row)
            entered = (
                PendingWriteRow.target_id == row.id,
                PendingWriteRow.source == "implicit",
                PendingWriteRow.id != write.id,
            )
            db.execute(
                update(PendingWriteRow).where(*entered, PendingWriteRow.status == "applied").values(status="undone")
            )


def _refuse_for_a_copy(db: Session, write: PendingWriteRow, row: EventRow | None) -> None:
    """Of a subscribed event, only the alarm is the user's."""
    if row is None or (write.action == "update" and write.payload.keys() <= _ABOUT_THE_ALARM):
        return
    if outbox.is_a_copy(db, row):
        if db.get_one(CalendarRow, row.calendar_id).writable:
            raise Conflict(code="calendar_not_changeable")
        raise Conflict(because("event_subscribed"))


def _with_calendar(db: Session, write: PendingWriteRow, row: EventRow | None) -> Json:
    """Return the payload, with the default calendar if it makes an appointment that the user has asked for."""
    payload = write.payload
    if write.action == "delete" or "occurrence" in payload or payload.keys() <= _ABOUT_THE_ALARM:
        return payload
    if write.action == "create" and row and row.calendar_id:
        # Asking for what is already in the calendar must not rename it there, or take its end away.
        stays = ("title", "timezone", *([] if payload.get("ends_at") else ["ends_at"]))
        payload = {name: value for name, value in payload.items() if name not in stays}
    kind, calendar_id = payload.get("kind", row.kind if row else "appointment"), row and row.calendar_id
    if chosen := payload.get("calendar_id", calendar_id if "kind" in payload else None):
        outbox.check_calendar(db, write.user_id, chosen, kind)
    is_newly_asked_for = write.source == "explicit" and (row is None or row.source in ("implicit", "commitment"))
    if is_newly_asked_for and kind == "appointment" and not calendar_id and "calendar_id" not in payload:
        default = outbox.default_calendar(db, write.user_id)
        return payload | ({"calendar_id": str(default)} if default else {})
    return payload


def _exception(write: PendingWriteRow, row: EventRow) -> Json | None:
    """Return what a write to one occurrence files under its key."""
    if write.action == "delete":
        return None
    now = by_key(row, write.payload["occurrence"])
    own = plain({"title": now.title, "starts_at": now.starts_at, "ends_at": now.ends_at})
    own = {name: write.payload.get(name, value) for name, value in own.items()}
    if own["ends_at"] and datetime.fromisoformat(own["ends_at"]) < datetime.fromisoformat(own["starts_at"]):
        raise InvalidInput(because("ends_before_start"), field="ends_at")
    own |= {name: write.payload.get(name, getattr(now, name)) for name in _SHARED_UNLESS_CHANGED}
    return {
        name: value for name, value in own.items() if name not in _SHARED_UNLESS_CHANGED or value != getattr(row, name)
    }


def _implied(write: PendingWriteRow, row: EventRow | None) -> Json:
    """Return what follows from a payload without being said in it."""
    implied: Json = {}
    if row is None or PRECEDENCE[write.source] > PRECEDENCE[row.source]:
        implied["source"] = write.source
    if write.action == "create" and write.character_id:
        implied["character_id"] = str(write.character_id)
    implied |= _implied_alarm(write, row)
    if row is None:
        return implied
    payload, zone = write.payload, write.payload.get("timezone", row.timezone)
    start = wall(datetime.fromisoformat(payload["starts_at"]) if "starts_at" in payload else row.starts_at, zone)
    moved = start != wall(row.starts_at, row.timezone)
    rule = payload.get("rrule", row.rrule)
    if moved and "exceptions" not in payload:
        implied |= {"snoozed_until": None, "done": payload.get("done", False)}
    if rule is None:
        implied["exceptions"] = {}
    elif row.rrule and "exceptions" not in payload and (moved or rule != row.rrule):
        implied |= series.following(row, start, zone, rule)
    return implied


def _in_every_month(write: PendingWriteRow, row: EventRow | None) -> Json:
    """People who say "monthly" mean February too. A rule from a file keeps its meaning."""
    has_foreign_uid = row is not None and row.uid is not None and not row.uid.endswith(outbox.OWN_UID_SUFFIX)
    payload, is_imported = write.payload, write.source == "import" or has_foreign_uid
    if is_imported or not payload.get("rrule") or not (row or "starts_at" in payload):
        return {}
    start = datetime.fromisoformat(payload["starts_at"]) if "starts_at" in payload or not row else row.starts_at
    zone = payload["timezone"] if "timezone" in payload or not row else row.timezone
    return {"rrule": recurrence.in_every_month(payload["rrule"], wall(start, zone))}


def _implied_alarm(write: PendingWriteRow, row: EventRow | None) -> Json:
    """An event that was asked for or promised, with no word on its alarm, follows the user's default."""
    if "remind_seconds_before" in write.payload:
        return {"alarm_is_default": False}
    is_new = row is None or (row.source == "implicit" and row.remind_seconds_before is None)
    if is_new and write.source in ("explicit", "commitment"):
        return {"alarm_is_default": True, "remind_seconds_before": None}
    return {}


def _proposed(write: PendingWriteRow) -> Occurrence:
    draft = EventRow(kind="appointment", all_day=False)
    assign(draft, write.payload)
    return whole(draft)


def _doubled_by(db: Session, write: PendingWriteRow) -> EventRow | None:
    new = _proposed(write)
    day = new.day(new.event.timezone)
    there = occurrences_on(db, write.user_id, day, day, new.event.timezone)
    if write.source == "explicit":
        # It would take its rival over. A copy is not the user's to change, and a reminder is in no calendar.
        rings = new.event.kind in RINGING
        there = (old for old in there if not (old.event.calendar_id and (rings or outbox.is_a_copy(db, old.event))))
    return next((old.event for old in there if _is_the_same(write, new, old)), None)


def _is_the_same(write: PendingWriteRow, new: Occurrence, old: Occurrence) -> bool:
    same_time = new.starts_at == old.starts_at and not new.all_day
    alike = max(likeness(new.title, old.title), likeness(old.title, new.title)) > 0
    same_sort = (new.event.kind == "reminder") == (old.event.kind == "reminder")
    if write.action == "dismiss" or write.source == "implicit":
        return same_time or (alike and (same_sort or new.all_day))
    if write.source == "commitment":
        return (
            same_time
            or _reminds_about_then(old, new.starts_at, alike)
            or (alike and same_sort and new.event.kind != "reminder")
        )
    if PRECEDENCE[old.event.source] < PRECEDENCE[write.source]:
        return alike and (same_time or same_sort)
    # Asked for twice in chat, it is one event. A program that posts it twice gets what it asks for.
    repeated = same_name(new.title, old.title) and new.starts_at == old.starts_at
    return write.turn_id is not None and repeated and (new.event.rrule == old.event.rrule or not old.event.rrule)


def _reminds_about_then(old: Occurrence, moment: datetime, alike: bool) -> bool:
    """A promise repeats a reminder in round figures, or "in three hours" a little later."""
    alarm = alarms.asked_alarm_of(old)
    return alarm is not None and abs(alarm - moment) <= timedelta(minutes=60 if alike else 2)


def _digests(user_id: UUID, title: str) -> list[str]:
    return [hashlib.sha256(user_id.bytes + word.encode()).hexdigest()[:16] for word in key_words(title)]


def _trace(id: UUID, user_id: UUID, day: date, title: str) -> EventTraceRow:
    return EventTraceRow(id=id, user_id=user_id, day=day, words=_digests(user_id, title))


def _leave_traces(db: Session, row: EventRow, key: str | None) -> None:
    places = [by_key(row, key) if key else whole(row)]
    if row.rrule and not key:
        places += [each for _, each in zip(range(_OCCURRENCES_TRACED), occurrences_of(row, clock.now()), strict=False)]
    days = {each.day(row.timezone) for each in places}
    mine = EventTraceRow.user_id == row.user_id
    db.execute(delete(EventTraceRow).where(mine, EventTraceRow.day < min(*days, clock.now().date()) - _TRACES_KEPT))
    db.add_all(_trace(uuid4(), row.user_id, day, places[0].title) for day in days)


def _was_taken_away(db: Session, write: PendingWriteRow) -> bool:
    new = _proposed(write)
    here = (EventTraceRow.user_id == write.user_id, EventTraceRow.day == new.day(new.event.timezone))
    words = set(_digests(write.user_id, new.title))
    return any(words <= set(old) or words >= set(old) for old in db.scalars(select(EventTraceRow.words).where(*here)))
