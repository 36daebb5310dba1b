"""Reads one file of a linked calendar: as one event that can be written back, or else as copies."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime

from novaberg_app.caldav.document import unfolded
from novaberg_app.errors import NovabergError
from novaberg_app.formats.event_versions import COLUMNS
from novaberg_app.formats.ical_entry import EntryReader
from novaberg_app.formats.ical_lines import Component, Property, components_of
from novaberg_app.formats.ical_reader import CANCELLATIONS, read_components
from novaberg_app.formats.ical_series import MAIN_PART, as_exception
from novaberg_app.formats.ical_zones import Zones
from novaberg_app.formats.records import Batch, Skipped, merged_reasons
from novaberg_app.store.models.base import Json
from novaberg_app.timeline.occurrences import occurrence_key

# A series that consists of listed dates needs some rule to hang them on.
_ONLY_ONCE = "FREQ=DAILY;COUNT=1"


@dataclass(frozen=True)
class Reading:
    """`event` and `copies` hold columns. A file that has neither is cancelled, holds no event, or `is_broken`."""

    reader: EntryReader
    uid: str = ""
    event: Json | None = None
    copies: dict[str, Json] = field(default_factory=dict)
    skipped: list[Json] = field(default_factory=list)
    is_broken: bool = False


def read_file(text: str, zone: str) -> Reading:
    """Read a file. `zone` is for all-day events, and for times that name none."""
    reader = EntryReader(Zones(zone), None, zone)
    try:
        findings = list(read_components(_components(text), reader))
    except NovabergError as error:
        return Reading(reader, skipped=merged_reasons([], [Skipped("event", error.reason)]), is_broken=True)
    batches = [each for each in findings if isinstance(each, Batch)]
    records = [record for each in batches if each.kind != CANCELLATIONS for record in each.records]
    # Further alarms stay on the server, and a cancelled event is no loss.
    notes = [
        each for each in findings if isinstance(each, Skipped) and each.what != "alarm" and (records or not batches)
    ]
    uid, skipped = batches[0].records[0]["origin"]["uid"] if batches else "", merged_reasons([], notes)
    if not batches and not skipped:
        skipped = merged_reasons([], [Skipped("event", "It cannot be read.")])
    is_whole = all(each.what not in ("rule", "event", "later occurrences") for each in notes)
    if is_whole and len(batches) == 1 and (event := _as_one_event(records)):
        return Reading(reader, uid, event, skipped=skipped)
    copies = {
        record["uid"] + (f"~{number}" if record["origin"]["shared"] else ""): _columns(record)
        for number, record in enumerate(records)
    }
    return Reading(reader, uid, copies=copies, skipped=skipped, is_broken=not batches)


def _components(text: str) -> Iterator[tuple[Component, Component]]:
    """On a server a changed date is complete, so one without a place or a description has none."""
    for component, calendar in components_of(unfolded(text)):
        for name in ("LOCATION", "DESCRIPTION") if component.first("RECURRENCE-ID") else ():
            component.properties.setdefault(name, [Property("", {})])
        yield component, calendar


def _as_one_event(records: list[Json]) -> Json | None:
    """Return a series with its extra dates as exceptions. None if it takes several rules, or is a to-do."""
    if not records or any(each["kind"] != "appointment" or each["origin"]["shared"] for each in records):
        return None
    if len(records) == 1 and "occurrence" in records[0]["origin"]:
        return _columns(records[0])
    extra = {each["origin"]["part"]: each for each in records}
    main = extra.pop(MAIN_PART, None)
    if (
        main is None
        or len(extra) + 1 < len(records)
        or any(e["rrule"] or "occurrence" in e["origin"] for e in extra.values())
    ):
        return None
    event = _columns(main)
    for part, each in extra.items():
        key = occurrence_key(datetime.fromisoformat(part).replace(tzinfo=UTC), event["timezone"])
        event["exceptions"] = event["exceptions"] | {key: as_exception(each, event)}
        event["rrule"] = event["rrule"] or _ONLY_ONCE
    return event


def _columns(record: Json) -> Json:
    return {name: record[name] for name in COLUMNS}
