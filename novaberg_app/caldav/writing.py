"""Writes an event's changed fields into the server's text, and leaves every other line as it is."""

from collections.abc import Collection
from copy import deepcopy
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from icalendar import vDuration, vText
from icalendar.parser import dquote

from novaberg_app import clock
from novaberg_app.caldav.document import Block
from novaberg_app.caldav.reading import Reading
from novaberg_app.caldav.versions import ALARM, DATES, TIMES, dates_under
from novaberg_app.errors import InvalidInput
from novaberg_app.formats.ical_feed import PRODUCT, printable, standard_rule, zone_definition
from novaberg_app.store.models.actions import EventRow
from novaberg_app.store.models.base import Json
from novaberg_app.timeline.occurrences import Occurrence, by_key, key_of, occurrence_key, whole
from novaberg_app.timeline.series import Series

_PROPERTIES = {"title": "SUMMARY", "description": "DESCRIPTION", "location": "LOCATION"}
_OF_THE_SERIES = ("RRULE", "RDATE", "EXDATE", "EXRULE")
# The least that can be read as an event. A new file is this one with every field written.
BLANK = Block("VCALENDAR", ["VERSION:2.0", f"PRODID:{PRODUCT}", Block("VEVENT", ["DTSTART:20000101"])]).written()


def rewritten(text: str, reading: Reading, uid: str, event: Json, fields: Collection[str]) -> str:
    """Return the text, of which `reading` was made, with these fields as `event` has them."""
    calendar = Block.of(text)
    before = {block: block.written() for block in calendar.blocks("VEVENT")}
    _Writer(calendar, reading, event, fields).write()
    for block in calendar.blocks("VEVENT"):
        if reading.uid != uid:
            block.replace("UID", _text_line("UID", uid))
        if block.written() != before.get(block):
            for name in ("DTSTAMP", *filter(block.first, ["LAST-MODIFIED"])):
                block.replace(name, f"{name}:{clock.now().astimezone(UTC):%Y%m%dT%H%M%SZ}")
    return calendar.written()


@dataclass(frozen=True)
class _Spelling:
    """How a file writes its times: in UTC, under a TZID, or with neither."""

    zone: str
    tzid: str | None = None
    in_utc: bool = False

    def line(self, name: str, moment: datetime, all_day: bool) -> str:
        local = clock.to_local(moment, self.zone)
        if all_day:
            return f"{name};VALUE=DATE:{local:%Y%m%d}"
        # The second of two like hours in the night when the clocks go back has no local name.
        if self.in_utc or local.fold:
            return f"{name}:{moment.astimezone(UTC):%Y%m%dT%H%M%SZ}"
        return f"{name}{f';TZID={dquote(self.tzid)}' if self.tzid else ''}:{local:%Y%m%dT%H%M%S}"


class _Writer:
    def __init__(self, calendar: Block, reading: Reading, event: Json, fields: Collection[str]) -> None:
        assert reading.event is not None
        self._calendar, self._reading, self._fields = calendar, reading, fields
        self._was, self._wanted = reading.event, event
        self._old, self._new = EventRow(**reading.event), EventRow(**event)
        blocks = calendar.blocks("VEVENT")
        self._master = next((each for each in blocks if not each.first("RECURRENCE-ID")), blocks[-1])
        self._spelling = self._spelling_to_use()

    def write(self) -> None:
        old, new, master = self._old, self._new, self._master
        changed_dates, trigger = self._changed_dates(), _trigger_of(master)
        for name, line in _PROPERTIES.items():
            if name in self._fields:
                master.replace(line, *([_text_line(line, getattr(new, name))] if getattr(new, name) else []))
        if TIMES in self._fields:
            self._set_times(master, whole(new))
        # A series of listed dates is read with a rule, and needs it in writing once its first date can be skipped.
        lacks_its_rule = {TIMES, DATES} & {*self._fields} and not master.first("RRULE")
        if lacks_its_rule or (TIMES in self._fields and (old.rrule, old.all_day) != (new.rrule, new.all_day)):
            rules = [standard_rule(new, new.rrule).to_ical().decode()] if new.rrule else []
            master.replace("RRULE", *(f"RRULE:{rule}" for rule in rules))
        # An alarm at a fixed time, or counted from the end, would not move as the one here does.
        is_left_behind = TIMES in self._fields and trigger and ("P" not in trigger or "END" in trigger)
        if ALARM in self._fields or (is_left_behind and new.remind_seconds_before == old.remind_seconds_before):
            for block in (master, *(each for each in changed_dates.values() if _trigger_of(each) == trigger)):
                _set_alarm(block, new.remind_seconds_before)
        if TIMES in self._fields or DATES in self._fields:
            self._set_dates(changed_dates)
        else:
            for key, block in changed_dates.items():
                if old.exceptions.get(key):
                    self._set_texts(block, by_key(old, key), by_key(new, key))
        self._define_zone()

    def _spelling_to_use(self) -> _Spelling:
        old, new, start = self._old, self._new, self._master.first("DTSTART")
        stays = (old.timezone, old.all_day, bool(old.rrule)) == (new.timezone, new.all_day, bool(new.rrule))
        if start and (stays or TIMES not in self._fields):
            zone = new.timezone if new.all_day else old.timezone
            return _Spelling(zone, start.parameters.get("TZID"), start.value.strip().upper().endswith("Z"))
        return _Spelling(new.timezone, new.timezone, new.timezone == "UTC")

    def _changed_dates(self) -> dict[str, Block]:
        """Return the blocks of single dates, by the key that each has in the server's version."""
        found = {}
        for block in self._calendar.blocks("VEVENT"):
            if block is not self._master and (named := block.first("RECURRENCE-ID")):
                try:
                    found[occurrence_key(self._reading.reader.start_on(self._was, named), self._old.timezone)] = block
                except (ValueError, OverflowError, InvalidInput):
                    continue
        return found

    def _set_dates(self, changed_dates: dict[str, Block]) -> None:
        old, new, is_moved = self._old, self._new, TIMES in self._fields
        if not (old.rrule or new.rrule):
            return
        lists_changed = False
        for name, were, are in zip(("EXDATE", "RDATE"), _listed(old), _listed(new), strict=True):
            if is_moved or were != are:
                self._master.replace(name, *(self._key_line(name, key) for key in are))
                lists_changed = True
        marked = {key: own and own | {"was": key} for key, own in old.exceptions.items()}
        old_keys = {
            key: own["was"] for key, own in dates_under(self._was | {DATES: marked}, self._wanted).items() if own
        }
        for key in filter(new.exceptions.get, new.exceptions):
            was, wanted = old_keys.get(key), by_key(new, key)
            if block := changed_dates.pop(was or "", None):
                shown = by_key(old, was or "")
                if is_moved:
                    block.replace("RECURRENCE-ID", self._key_line("RECURRENCE-ID", key))
                if _times_of(shown) != _times_of(wanted):
                    self._set_times(block, wanted)
                self._set_texts(block, shown, wanted)
            elif lists_changed or old.exceptions.get(key) != new.exceptions[key]:
                self._add_date(key, wanted)
        for key, block in changed_dates.items():
            stays_cancelled = old.exceptions.get(key, {}) is None and new.exceptions.get(key, {}) is None
            if is_moved or not stays_cancelled:
                self._calendar.content.remove(block)

    def _add_date(self, key: str, wanted: Occurrence) -> None:
        """A changed date starts as a copy of its series, and so keeps the attendees and alarms."""
        regular = by_key(EventRow(**self._wanted | {DATES: {}}), key)
        if _times_of(regular) == _times_of(wanted) and not wanted.event.exceptions[key].keys() & _PROPERTIES.keys():
            return
        block = deepcopy(self._master)
        for name in _OF_THE_SERIES:
            block.replace(name)
        block.replace("RECURRENCE-ID", self._key_line("RECURRENCE-ID", key))
        self._set_times(block, wanted)
        self._set_texts(block, regular, wanted)
        self._calendar.content.append(block)

    def _set_texts(self, block: Block, shown: Occurrence, wanted: Occurrence) -> None:
        for name, line in _PROPERTIES.items():
            if (text := getattr(wanted, name)) != getattr(shown, name) and {name, TIMES, DATES} & {*self._fields}:
                block.replace(line, *([_text_line(line, text)] if text else []))

    def _set_times(self, block: Block, wanted: Occurrence) -> None:
        if block.first("DTSTAMP"):
            number = block.text("SEQUENCE")[:9]
            block.replace("SEQUENCE", f"SEQUENCE:{int(number) + 1 if number.isdecimal() else 1}")
        has_end = wanted.all_day or (wanted.ends_at and wanted.ends_at > wanted.starts_at)
        block.replace("DTSTART", self._spelling.line("DTSTART", wanted.starts_at, wanted.all_day))
        block.replace("DTEND", *([self._spelling.line("DTEND", wanted.over_at, wanted.all_day)] if has_end else []))
        block.replace("DURATION")

    def _key_line(self, name: str, key: str) -> str:
        return self._spelling.line(
            name, clock.to_utc(datetime.fromisoformat(key), self._new.timezone), self._new.all_day
        )

    def _define_zone(self) -> None:
        tzid, calendar = self._spelling.tzid, self._calendar
        if tzid != self._new.timezone or not ({TIMES, DATES} & {*self._fields}):
            return
        is_used = any(
            (start := each.first("DTSTART")) and "TZID" in start.parameters for each in calendar.blocks("VEVENT")
        )
        if is_used and all(each.text("TZID") != tzid for each in calendar.blocks("VTIMEZONE")):
            definition = Block.of(zone_definition(tzid).to_ical().decode())
            calendar.content.insert(calendar.content.index(calendar.blocks("VEVENT")[0]), definition)


def _listed(event: EventRow) -> tuple[list[str], list[str]]:
    """Return the keys of a series' skipped dates, and of those that its rule does not lead to."""
    if not event.rrule:
        return [], []
    series = Series.of(event)
    start = key_of(series.start)
    # Other programs take the start for an occurrence, also where the rule does not lead to it.
    dates = ({} if series.has(series.start) else {start: None}) | event.exceptions
    extra = [key for key, own in dates.items() if own and key != start and not series.has(datetime.fromisoformat(key))]
    return sorted(key for key, own in dates.items() if own is None), sorted(extra)


def _times_of(occurrence: Occurrence) -> tuple[datetime, datetime, bool]:
    return occurrence.starts_at, occurrence.over_at, occurrence.all_day


def _first_alarm(block: Block) -> Block | None:
    alarms = block.blocks("VALARM")
    return next((each for each in alarms if each.text("TRIGGER") and each.text("ACTION").upper() != "NONE"), None)


def _trigger_of(block: Block) -> str | None:
    trigger = (alarm := _first_alarm(block)) and alarm.first("TRIGGER")
    return f"{trigger.parameters.get('RELATED', '')} {trigger.value}".upper() if trigger else None


def _set_alarm(block: Block, seconds_before: float | None) -> None:
    alarm = _first_alarm(block)
    if seconds_before is None:
        block.content = [each for each in block.content if each is not alarm]
        return
    if alarm is None:
        block.content.append(alarm := Block("VALARM", ["ACTION:DISPLAY", "DESCRIPTION:Reminder"]))
    alarm.replace("TRIGGER", f"TRIGGER:{vDuration(timedelta(seconds=-round(seconds_before))).to_ical().decode()}")


def _text_line(name: str, text: str) -> str:
    return f"{name}:{vText(printable(text)).to_ical().decode()}"
