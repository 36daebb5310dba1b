"""SillyTavern's chat file: a header line, then one message a line."""

import hashlib
import json
import unicodedata
from collections import Counter
from datetime import datetime

from novaberg_app.errors import because
from novaberg_app.formats.json_stream import JsonStream
from novaberg_app.formats.moments import moment_from
from novaberg_app.formats.records import Batch, BrokenFile, Findings, Reader, Skipped
from novaberg_app.store.models.base import Json

_TURNS_PER_BATCH = 200


def read_chat(stream: JsonStream, reader: Reader) -> Findings:
    turns: list[Json] = []
    seen: Counter[bytes] = Counter()
    at: datetime | None = None
    while stream.peek():
        entry = stream.value()
        if not isinstance(entry, dict) or not isinstance(entry.get("mes", ""), str):
            raise BrokenFile(because("line_unreadable", line=stream.line))
        at = moment_from(entry.get("send_date") or entry.get("create_date"), reader.timezone) or at
        if "mes" not in entry:
            continue
        if _is_set(entry.get("is_system")):
            yield Skipped("message", because("hidden"))
        elif isinstance(entry.get("extra"), dict) and entry["extra"].get("type") == "narrator":
            yield Skipped("message", because("narrator"))
        elif not entry["mes"].strip():
            yield Skipped("message", because("no_text"))
        elif at is None:
            text = f"The `send_date` on line {stream.line} is missing or not a date."
            raise BrokenFile(because("line_unreadable", text, line=stream.line))
        else:
            turns.append(_turn(entry, at, seen))
        if len(turns) == _TURNS_PER_BATCH:
            yield Batch("turns", turns)
            turns = []
    yield Batch("turns", turns)


def _turn(entry: Json, at: datetime, seen: Counter[bytes]) -> Json:
    role = "user" if _is_set(entry.get("is_user")) else "assistant"
    # Messages have no ids, and dates can be exact to the minute only, so equal ones are also counted.
    said = [role, at.timestamp() // 60, unicodedata.normalize("NFC", entry["mes"]).strip()]
    digest = hashlib.sha256(json.dumps(said).encode()).digest()[:16]
    seen[digest] += 1
    return {
        "role": role,
        "content": entry["mes"],
        "at": at,
        "speaker": str(entry.get("name") or "")[:100] or None,
        "external_id": f"sillytavern:{digest.hex()}:{seen[digest]}",
    }


def _is_set(flag: object) -> bool:
    return flag in (True, "true")
