"""Reads an iCalendar file into events and cancellations.

A record holds columns of `EventRow`, and under `origin` what tells it from other events with the same UID.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from typing import IO

from novaberg_app import packs
from novaberg_app.errors import InvalidInput, TooLarge, because
from novaberg_app.formats.ical_entry import EntryReader, is_called_off, sequence_of, title_of, written
from novaberg_app.formats.ical_lines import Component, Property, components_in
from novaberg_app.formats.ical_series import MAIN_PART, parts_of_entry, reaches_later_ones
from novaberg_app.formats.ical_zones import Zones
from novaberg_app.formats.records import Batch, Findings, Reader, Skipped
from novaberg_app.store.models.base import Json

MAX_EVENTS = 50_000
CANCELLATIONS = "cancellations"

_CANCELLED_IN_OUTLOOK = re.compile(f"(?:{packs.words('ical_reader.cancelled_in_outlook')}): *")
_MOST_TEXT = 2**26
_EVENTS_PER_BATCH = 50


def read_calendar(file: IO[bytes], reader: Reader) -> Findings:
    return read_components(components_in(file), EntryReader(Zones(reader.timezone), None, reader.timezone))


def read_components(found_in_file: Iterable[tuple[Component, Component]], entries: EntryReader) -> Findings:
    by_uid: dict[str, list[Component]] = defaultdict(list)
    text, calendar = 0, Component("VCALENDAR")
    for number, (component, calendar) in enumerate(found_in_file, 1):
        text += sum(len(each.value) + 40 for given in component.properties.values() for each in given)
        if number > MAX_EVENTS or text > _MOST_TEXT:
            message = f"A calendar may hold {MAX_EVENTS:,} entries and 64 MB of text. Export it in parts."
            raise TooLarge(because("too_many_events", message, most=MAX_EVENTS))
        if component.name == "VTIMEZONE":
            entries.zones.define(component)
        elif component.name in ("VEVENT", "VTODO"):
            if calendar.text("METHOD").upper() == "CANCEL":
                component.properties["STATUS"] = [Property("CANCELLED", {})]
            if "microsoft" in calendar.text("PRODID").lower():
                _as_outlook_means_it(component)
            by_uid[_uid(component)].append(component)
        else:
            yield Skipped(component.name[:40], "Only events and to-dos are imported.")
    entries.calendar_zone = entries.zones.name_for(calendar.text("X-WR-TIMEZONE"))
    source = calendar.text("X-WR-CALNAME") or calendar.text("PRODID")
    found: dict[str, list[Json]] = {CANCELLATIONS: [], "events": []}
    for uid, components in by_uid.items():
        for record in _records(entries, uid, components):
            record["origin"]["calendar"] = source[:200]
            found[CANCELLATIONS if record["origin"].get("status") else "events"].append(record)
    yield from entries.skipped
    for kind, records in found.items():
        for start in range(0, len(records), _EVENTS_PER_BATCH):
            yield Batch(kind, records[start : start + _EVENTS_PER_BATCH])


def _as_outlook_means_it(event: Component) -> None:
    """It shows a cancellation in the title alone, and gives an all-day event as midnights in its own zone."""
    if found := _CANCELLED_IN_OUTLOOK.match(event.text("SUMMARY")):
        event.properties["SUMMARY"] = [Property(event.text("SUMMARY")[found.end() :], {})]
        event.properties["STATUS"] = [Property("CANCELLED", {})]
    if event.text("X-MICROSOFT-CDO-ALLDAYEVENT").upper() == "TRUE":
        for name in filter(event.first, ("DTSTART", "DTEND")):
            event.properties[name] = [
                Property(each.value.removesuffix("T000000"), each.parameters) for each in event.properties[name]
            ]


def _uid(component: Component) -> str:
    given = component.text("UID")
    content = given or "\n".join(component.text(name) for name in ("SUMMARY", "DTSTART", "DUE", "RRULE"))
    return given if 0 < len(given) <= 400 else hashlib.sha256(content.encode()).hexdigest()


def _records(entries: EntryReader, uid: str, components: list[Component]) -> Iterator[Json]:
    changes = [each for each in components if each.first("RECURRENCE-ID")]
    masters = _latest_versions(entries, [each for each in components if not each.first("RECURRENCE-ID")])
    if not masters:
        # Single occurrences of a series that is somebody else's, or was imported before.
        changes = list({each.text("RECURRENCE-ID"): each for each in sorted(changes, key=sequence_of)}.values())
    owner = max(masters, key=lambda each: bool(each.first("RRULE") or each.first("RDATE")), default=None)
    for component in masters or changes:
        origin = {"uid": uid, "sequence": sequence_of(component), "modified": component.text("LAST-MODIFIED")[:15]}
        origin |= {"shared": len(masters) > 1, "part": MAIN_PART}
        try:
            if not masters:
                origin |= _occurrence_named(entries, component)
            if is_called_off(component):
                entries.note("event", because("cancelled"))
                yield _cancellation(entries, component, origin)
            elif not masters:
                yield _record(entries.event(component), origin)
            else:
                parts = parts_of_entry(entries, component, changes if component is owner else [])
                for number, (part, event) in enumerate(parts.items()):
                    yield _record(event, origin | {"part": part} | ({} if number else {"all_parts": list(parts)}))
        except InvalidInput as error:
            entries.note("event", str(error))
        except (ValueError, OverflowError):
            entries.note("event", because("date_unreadable"))


def _latest_versions(entries: EntryReader, masters: list[Component]) -> list[Component]:
    """Drop the older versions of an event. Some programs give one UID to different events, and those all stay."""
    kept: list[Component] = []
    seen: set[tuple[str, ...]] = set()
    highest: dict[tuple[str, str], int] = {}
    for master in sorted(masters, key=sequence_of)[::-1]:
        title, start, sequence = title_of(master), master.text("DTSTART") or master.text("DUE"), sequence_of(master)
        marks = [("title", title), ("start", start)]
        if (title, start) in seen or any(highest.get(mark, 0) > sequence for mark in marks):
            entries.note("event", because("superseded"))
            continue
        kept.append(master)
        seen.add((title, start))
        for mark in marks:
            highest.setdefault(mark, sequence)
    return kept[::-1]


def _occurrence_named(entries: EntryReader, change: Component) -> Json:
    given = change.properties["RECURRENCE-ID"][0]
    if reaches_later_ones(change):
        entries.note(
            "later occurrences",
            because("rule_incomplete", "The file changes them too, but lacks their series. Import all of it."),
        )
    value = written(given.value)
    is_zoned = isinstance(value, datetime) and (value.tzinfo or "TZID" in given.parameters)
    moment = entries.moment(given, entries.user_zone) if is_zoned else value
    return {"part": given.value.strip()[:20], "occurrence": moment.isoformat(), "day": f"{value:%Y-%m-%d}"}


def _cancellation(entries: EntryReader, component: Component, origin: Json) -> Json:
    """It may hold nothing but its UID."""
    told: Json = {"title": title_of(component)} if title_of(component) else {}
    with suppress(InvalidInput, ValueError, OverflowError):
        told = EntryReader(entries.zones, entries.calendar_zone, entries.user_zone).event(component)
    return _record(told, origin | {"status": component.text("STATUS").upper()})


def _record(event: Json, origin: Json) -> Json:
    return event | {"uid": "#".join(filter(None, (origin["uid"], origin["part"]))), "origin": origin}
