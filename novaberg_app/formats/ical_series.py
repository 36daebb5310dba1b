"""Reads a calendar entry with its rules, extra dates and changed occurrences.

An event here has one rule. So an extra date, a second rule, and what follows a change of "this and all later
ones" become events of their own: the entry's parts.
"""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, time, timedelta
from itertools import islice

from novaberg_app import clock
from novaberg_app.errors import InvalidInput, because
from novaberg_app.formats.ical_entry import EntryReader, is_called_off, listed, sequence_of, written
from novaberg_app.formats.ical_lines import Component, Property
from novaberg_app.store.models.actions import EventRow
from novaberg_app.store.models.base import Json
from novaberg_app.store.snapshots import plain
from novaberg_app.timeline import series_split
from novaberg_app.timeline.occurrences import by_key, key_of, occurrence_key, wall
from novaberg_app.timeline.payloads import keeping_the_hour
from novaberg_app.timeline.series import Series, following
from novaberg_app.times import recurrence

MAIN_PART = ""

_DAY_EDGES = (time.min, time(23, 59), time(23, 59, 59))
_MOST_DATES = 2000
_MOST_RULES = 5
_DATES_COMPARED = 60
_TEXTS = {"title": "SUMMARY", "location": "LOCATION", "description": "DESCRIPTION"}


def parts_of_entry(reader: EntryReader, master: Component, changes: list[Component]) -> dict[str, Json]:
    """Return the entry's events, each under a name that stays the same in a newer copy of the file."""
    entry = _Entry(reader, master)
    for change in sorted(changes, key=sequence_of):
        try:
            entry.add_change(change)
        except (ValueError, OverflowError, InvalidInput):
            reader.note("changed occurrence", because("date_unreadable"))
    return entry.parts()


def as_exception(own: Json, series: Json) -> Json:
    """Return what a series files for a changed occurrence: its times, and whatever else differs."""
    differing = {name: own[name] for name in (*_TEXTS, "all_day") if own.get(name, series[name]) != series[name]}
    times: Json = plain({"starts_at": own["starts_at"], "ends_at": own["ends_at"]})
    return times | differing


def reaches_later_ones(change: Component) -> bool:
    return change.properties["RECURRENCE-ID"][0].parameters.get("RANGE", "").upper() == "THISANDFUTURE"


class _Entry:
    def __init__(self, reader: EntryReader, master: Component) -> None:
        self._reader, self._master = reader, master
        self._event = reader.event(master)
        self._zone: str = self._event["timezone"]
        self._until_due = timedelta(0)
        if master.name == "VTODO" and master.text("RRULE") and (begins := master.first("DTSTART")):
            # The rule of a to-do counts from its start, while the event stands where it is due.
            start = reader.start_on(self._event, begins)
            self._until_due = wall(self._event["starts_at"], self._zone) - wall(start, self._zone)
            self._event["starts_at"] = start
        self._start = wall(self._event["starts_at"], self._zone)
        self._rules = list(self._read_rules())
        self._deleted = {key for key, _ in self._dates("EXDATE")}
        self._extra = dict(self._dates("RDATE"))
        if not self._rules or not all(_ends_before_it_starts(rule) for rule in self._rules):
            self._extra.setdefault(key_of(self._start), None)
        self._changed: dict[str, Json | None] = {}
        self._from_here_on: dict[str, Json | None] = {}
        if master.first("EXRULE"):
            reader.note(
                "rule",
                because("rule_incomplete", "EXRULE is not read, so the dates that it takes out are still there."),
            )

    def add_change(self, change: Component) -> None:
        key = occurrence_key(self._reader.start_on(self._event, change.properties["RECURRENCE-ID"][0]), self._zone)
        is_known = key in self._extra or self._rule_with(key) is not None
        if not is_known and sequence_of(change) < sequence_of(self._master):
            self._reader.note("changed occurrence", because("date_gone"))
            return
        own = None
        if not is_called_off(change):
            own = self._reader.event(change, self._zone)
            own |= {name: self._event[name] for name, given in _TEXTS.items() if not change.first(given)}
        self._changed[key] = own
        self._extra.setdefault(key, None)
        if reaches_later_ones(change):
            self._from_here_on[key] = own

    def parts(self) -> dict[str, Json]:
        parts: dict[str, Json] = {}
        for number, rule in enumerate(self._rules):
            parts |= self._series(f"rule{number}" if number else MAIN_PART, rule)
        for key, end in self._extra.items():
            if key not in self._deleted and self._rule_with(key) is None and (single := self._single(key, end)):
                start = clock.to_utc(datetime.fromisoformat(key), self._zone)
                is_main = not self._rules and key == key_of(self._start)
                parts[MAIN_PART if is_main else f"{start:%Y%m%dT%H%M%S}"] = single
        return parts

    def _read_rules(self) -> Iterator[Series]:
        texts = dict.fromkeys(each.value.strip() for each in self._master.properties.get("RRULE", ()))
        for number, text in enumerate(filter(None, texts)):
            try:
                if number >= _MOST_RULES:
                    raise InvalidInput(f"An event may have {_MOST_RULES} rules.")
                rule = recurrence.checked(self._as_meant(text), self._start, self._zone)
            except InvalidInput as error:
                self._reader.note(
                    "rule",
                    because("part_unreadable", f"The event arrived without it. {str(error).removeprefix('rrule: ')}"),
                )
            else:
                yield Series(rule, self._start, self._zone)

    def _as_meant(self, text: str) -> str:
        parts, begins = recurrence.parts_of(_tidied(text)), self._master.first("DTSTART")
        if self._event["all_day"] and "UNTIL" in parts:
            parts["UNTIL"] = _last_day(parts["UNTIL"], self._reader.zone_of_the_file(self._master))
        rule, wanted = recurrence.rule_of(parts), written(begins.value) if begins and not self._until_due else None
        if isinstance(wanted, datetime) and not self._event["all_day"]:
            self._event |= keeping_the_hour(self._event | {"rrule": rule}, wanted)
            rule, self._event["rrule"] = self._event["rrule"] or rule, None
        return rule

    def _dates(self, name: str) -> Iterator[tuple[str, datetime | None]]:
        """Yield the occurrences that a property lists, each with its end if it is a period."""
        for number, given in enumerate(listed(self._master, name)):
            if name == "RDATE" and number == _MOST_DATES:
                self._reader.note("extra date", f"An event keeps its first {_MOST_DATES:,}.")
                return
            try:
                start, rest = self._reader.start_on(self._event, given), given.value.partition("/")[2]
                end = self._reader.end_after(start, Property(rest, given.parameters), self._zone) if rest else None
            except (ValueError, OverflowError, InvalidInput):
                self._reader.note(
                    "extra date" if name == "RDATE" else "skipped date",
                    because("date_unreadable", f"Its {name} names no day."),
                )
            else:
                yield occurrence_key(start, self._zone), end if end and end > start else None

    def _rule_with(self, key: str) -> Series | None:
        return next((rule for rule in self._rules if rule.has(datetime.fromisoformat(key))), None)

    def _single(self, key: str, end: datetime | None) -> Json | None:
        if key in self._changed:
            own = self._changed[key]
            alarm = own and own["remind_seconds_before"]
            return own and own | {
                "remind_seconds_before": self._event["remind_seconds_before"] if alarm is None else alarm
            }
        start = datetime.fromisoformat(key)
        single = _placed(self._event, start + self._until_due) | ({"ends_at": end} if end else {})
        if since := max((each for each in self._from_here_on if each < key), default=None):
            own = self._from_here_on[since]
            return own and _placed(own, start + (wall(own["starts_at"], self._zone) - datetime.fromisoformat(since)))
        return single

    def _series(self, name: str, rule: Series) -> dict[str, Json]:
        rest = self._event | {"rrule": rule.rule, "exceptions": self._exceptions(rule)}
        parts: dict[str, Json] = {}
        own: Json | None = _placed(self._event, self._start + self._until_due)
        since = key_of(self._start)
        for key in sorted(self._from_here_on):
            if (first := next(rule.starts(datetime.fromisoformat(key)), None)) is None:
                break
            row = EventRow(**rest)
            if own and not series_split.is_first(row, key_of(first)):
                parts[name] = self._moved(rest | series_split.before(row, key_of(first)), own, since)
                name = f"{name.partition('from')[0]}from{key}"
            rest, own, since = rest | series_split.onward(row, key_of(first)), self._from_here_on[key], key
        return parts | ({name: self._moved(rest, own, since)} if own else {})

    def _exceptions(self, rule: Series) -> dict[str, Json | None]:
        """Return the rule's skipped and changed dates. A date that an earlier rule has too is skipped."""
        found: dict[str, Json | None] = {}
        for key, end in self._extra.items():
            if (key in self._changed or end) and self._rule_with(key) is rule:
                found[key] = self._single(key, end)
        if rule is not self._rules[0]:
            keys = map(key_of, islice(rule.starts(self._start), _MOST_DATES))
            found |= {key: None for key in keys if self._rule_with(key) is not rule}
        return found | dict.fromkeys(self._deleted)

    def _moved(self, series: Json, own: Json, since: str) -> Json:
        """Return the series with the texts and the length of `own`, and shifted as far as that is from `since`."""
        shift = wall(own["starts_at"], self._zone) - datetime.fromisoformat(since)
        old = Series(series["rrule"], wall(series["starts_at"], self._zone), self._zone)
        moved = _placed(own, old.start + shift) | {"rrule": old.rule}
        if moved["remind_seconds_before"] is None:
            moved["remind_seconds_before"] = series["remind_seconds_before"]
        if shift:
            moved["rrule"] = following(EventRow(**series | {"exceptions": {}}), old.start + shift, self._zone, None)[
                "rrule"
            ]
            new = Series(moved["rrule"], old.start + shift, self._zone)
            was, now = (list(islice(each.starts(each.start), _DATES_COMPARED)) for each in (old, new))
            if [each + shift for each in was] != now:
                self._reader.note("rule", because("rule_incomplete"))
        moved["exceptions"] = {
            key_of(datetime.fromisoformat(key) + shift): changed and as_exception(changed, moved)
            for key, changed in sorted(series["exceptions"].items())
        }
        return moved


def _placed(event: Json, start: datetime) -> Json:
    """Return the event at another start on its wall clock, and as long as it was."""
    there = by_key(EventRow(**event | {"exceptions": {}}), key_of(start))
    return event | {"starts_at": there.starts_at, "ends_at": there.ends_at}


def _tidied(rule: str) -> str:
    parts = recurrence.parts_of("".join(rule.split()))
    parts = {name: value for name, value in parts.items() if value and not name.startswith("X-")}
    if parts.get("RSCALE") == "GREGORIAN":
        del parts["RSCALE"]
    if parts.get("COUNT", "").startswith("-") or parts.get("COUNT") == "0":
        del parts["COUNT"]
    return recurrence.rule_of(parts)


def _last_day(until: str, zone: str | None) -> str:
    """An all-day series ends on one date everywhere. Exchange writes that day's start or end, turned into UTC."""
    with suppress(ValueError):
        if zone and until.endswith("Z") and (local := wall(datetime.fromisoformat(until), zone)).time() in _DAY_EDGES:
            return f"{local:%Y%m%d}"
    return until.partition("T")[0]


def _ends_before_it_starts(series: Series) -> bool:
    until = recurrence.until_of(series.rule, series.zone)
    return until is not None and until < series.start
