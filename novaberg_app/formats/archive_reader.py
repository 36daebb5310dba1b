"""Reading and checking an archive, and giving its rows ids that fit the account they go into."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, datetime, time
from functools import cache
from itertools import islice
from typing import Any, Literal, get_args, get_origin, get_type_hints
from uuid import UUID

from sqlalchemy import ARRAY, Column
from sqlalchemy.dialects.postgresql import JSONB
from sqlalchemy.orm import Mapped

from novaberg_app import clock
from novaberg_app.domain.event import MAX_DEFAULT_ALARM_MINUTES, ConflictField
from novaberg_app.domain.reading import EMOTIONS, Reading
from novaberg_app.errors import InvalidInput, because
from novaberg_app.formats.archive_layout import FORMAT, SECTIONS, SETTINGS, VERSION
from novaberg_app.formats.event_versions import COLUMNS
from novaberg_app.formats.json_stream import JsonStream
from novaberg_app.formats.records import Batch, BrokenFile, Findings, Reader, Skipped
from novaberg_app.store.accounts import LANGUAGES
from novaberg_app.store.models.actions import EventRow
from novaberg_app.store.models.base import Json, Row
from novaberg_app.store.models.people import UserRow
from novaberg_app.store.sections import Section
from novaberg_app.timeline.occurrences import wall
from novaberg_app.times import recurrence

_ROWS_PER_BATCH = 200
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
# Whatever stands here stays as it is, even if it looks like an id.
_PEOPLES_TEXT = (
    "content",
    "text",
    "title",
    "value",
    "quote",
    "gist",
    "external_id",
    "uid",
    "description",
    "location",
    "old",
    "new",
)
_OUTDATED_IN_VERSION_1 = {"turns": {"studied": False}}
_FROM_TEXT: dict[type, Any] = {
    UUID: UUID,
    datetime: datetime.fromisoformat,
    date: date.fromisoformat,
    time: time.fromisoformat,
}


def read_head(stream: JsonStream) -> Json:
    """Also from a file whose keys an editor has sorted."""
    head: Json = {}
    for key in stream.keys():  # noqa: SIM118 - a stream, not a dict
        if stream.peek() == "[":
            for _ in stream.items():
                pass
        else:
            head[key] = stream.value()
        if head.keys() >= {"format", "version", "user"}:
            break
    if head.get("format") != FORMAT or not isinstance(head.get("user"), dict):
        raise _damaged(f'The file is not a Novaberg archive: it lacks "format": "{FORMAT}" or its `user`.')
    if head.get("version") not in range(1, VERSION + 1):
        raise _damaged(
            f"The archive has version {str(head.get('version'))[:20]}, and this release reads up to {VERSION}. "
            "Upgrade Novaberg."
        )
    return head


def read_archive(head: Json, stream: JsonStream, reader: Reader) -> Findings:
    settings = _checked(UserRow, {name: UserRow.__table__.c[name] for name in ("id", *SETTINGS)}, head["user"], "user")
    if settings.get("language") not in LANGUAGES:
        raise _damaged("The archive's `user` has an unknown `language`.")
    # XOR leaves ids alone in their own account, keeps them apart in any other, and undoes itself on the way back.
    mask = UUID(settings.pop("id")).int ^ reader.user_id.int
    yield Batch("archive.settings", [settings], rank=-1)
    defined: dict[str, set[int]] = defaultdict(set)
    referred: dict[str, set[int]] = defaultdict(set)
    for name in stream.keys():  # noqa: SIM118
        if name not in SECTIONS:
            if stream.value() and name not in ("format", "version", "exported_at", "user"):
                yield Skipped(
                    name[:40], because("archive_damaged", "This release does not know that part of the archive.")
                )
            continue
        # What version 1 had read by rule has yet to be read as sentences.
        outdated = _OUTDATED_IN_VERSION_1.get(name, {}) if head["version"] == 1 else {}
        rows = (_remapped(row, mask) | outdated for row in _rows(name, stream, defined, referred))
        while batch := list(islice(rows, _ROWS_PER_BATCH)):
            yield Batch(f"archive.{name}", batch, rank=list(SECTIONS).index(name))
    for table, ids in referred.items():
        if ids - defined[table]:
            raise BrokenFile(because("archive_incomplete", table=table))


def _rows(name: str, stream: JsonStream, defined: dict[str, set[int]], referred: dict[str, set[int]]) -> Iterator[Json]:
    section: Section = SECTIONS[name]
    columns = section.columns
    for number, given in enumerate(stream.items(), 1):
        row = _checked(section.table, columns, given, f"{name} entry {number}")
        defined[section.table.__tablename__].add(UUID(row["id"]).int)
        for key, column in columns.items():
            for foreign in column.foreign_keys if row.get(key) else ():
                referred[foreign.column.table.name].add(UUID(row[key]).int)
        yield row


def _damaged(text: str) -> BrokenFile:
    return BrokenFile(because("archive_damaged", text))


def _checked(table: type[Row], columns: dict[str, Any], given: object, where: str) -> Json:
    """A column that a later release added may be missing, and takes its default."""
    if not isinstance(given, dict):
        raise _damaged(f"The archive's {where} is not an object.")
    row = {name: given[name] for name in columns if name in given}
    for name, column in columns.items():
        optional = name != "id" and (column.nullable or column.default or column.server_default)
        try:
            fits = _fits(table, column, row[name]) if name in row else optional
            fits = fits and (row.get(name) is None or _makes_sense(name, row))
        except (ValueError, TypeError, KeyError, AttributeError, OverflowError, InvalidInput):
            fits = False
        if not fits:
            raise _damaged(f"The archive's {where} has a missing or invalid `{name}`.")
    return row


def _fits(table: type[Row], column: Column[Any], value: Any) -> bool:
    if value is None:
        return bool(column.nullable)
    if isinstance(column.type, ARRAY):
        return isinstance(value, list) and all(_is_a(column.type.item_type.python_type, item) for item in value)
    annotation = _annotations(table)[column.name]
    if isinstance(column.type, JSONB):
        return isinstance(value, list if get_origin(annotation) is list else dict)
    choices = _choices(annotation)
    return _is_a(column.type.python_type, value) and (not choices or value in choices)


def _is_a(kind: type, value: Any) -> bool:
    if kind in _FROM_TEXT:
        parsed = _FROM_TEXT[kind](value)
        return not isinstance(parsed, datetime) or (parsed.tzinfo is not None and 1800 < parsed.year < 2400)
    if kind in (int, float):
        return type(value) in (int, kind) and math.isfinite(value) and abs(value) < 2**40
    return isinstance(value, kind)


def _makes_sense(name: str, row: Json) -> bool:
    if name == "timezone":
        return row[name] in clock.zone_names()
    if name == "default_alarm_minutes":
        return bool(0 <= row[name] <= MAX_DEFAULT_ALARM_MINUTES)
    if name == "reading":
        reading = Reading.from_json(row[name])
        return reading.emotion in EMOTIONS and 0 <= reading.arousal <= 1
    if name == "answer":
        return bool(row[name]["nova"]["emotion"] and row[name]["user"]["emotion"])
    if name == "items":
        return all(isinstance(item["text"], str) for item in row[name])
    if name == "rrule":
        start = wall(datetime.fromisoformat(row["starts_at"]), row["timezone"])
        return bool(recurrence.checked(row[name], start, row["timezone"]))
    if name == "exceptions":
        return all(_is_a_date(row, key, own) for key, own in row[name].items())
    if name == "conflicts":
        return all(_is_a_conflict(row, each) for each in row[name])
    return True


def _is_a_conflict(event: Json, conflict: Json) -> bool:
    field = conflict["field"]
    if not (isinstance(conflict["id"], str) and field in get_args(ConflictField)):
        return False
    if field == "occurrence":
        return _is_a_date(event, conflict["key"], conflict["value"])
    return "key" not in conflict and (field.startswith("deleted_") or _is_an_edit(event, conflict["value"]))


def _is_a_date(event: Json, key: str, own: Json | None) -> bool:
    """Return whether it is one date of a series: skipped, regular, or with a start and other values of its own."""
    given = {name: value for name, value in (own or {}).items() if value is not None}
    is_whole = own in (None, {}) or ("starts_at" in given and _is_an_edit(event, given))
    return datetime.fromisoformat(key).tzinfo is None and is_whole


def _is_an_edit(event: Json, values: Json) -> bool:
    _checked(EventRow, {name: EventRow.__table__.c[name] for name in values}, event | values, "event")
    return values.keys() <= set(COLUMNS)


@cache
def _annotations(table: type[Row]) -> dict[str, Any]:
    return {name: get_args(hint)[0] for name, hint in get_type_hints(table).items() if get_origin(hint) is Mapped}


def _choices(annotation: Any) -> tuple[Any, ...]:
    if get_origin(annotation) is Literal:
        return get_args(annotation)
    return tuple(choice for part in get_args(annotation) for choice in _choices(part))


def _remapped(value: Any, mask: int, name: str = "") -> Any:
    if isinstance(value, dict):
        return {key: _remapped(inner, mask, key) for key, inner in value.items()}
    if isinstance(value, list):
        return [_remapped(inner, mask, name) for inner in value]
    is_id = isinstance(value, str) and name not in _PEOPLES_TEXT and _UUID.fullmatch(value)
    return str(UUID(int=UUID(value).int ^ mask)) if is_id else value
