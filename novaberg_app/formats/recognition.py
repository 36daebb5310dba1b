"""Telling the formats apart by their content."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import IO, Any

from novaberg_app.errors import because
from novaberg_app.formats.archive_reader import read_archive, read_head
from novaberg_app.formats.cards import PNG_SIGNATURE, card_in_png, read_card
from novaberg_app.formats.chatgpt import read_conversations
from novaberg_app.formats.claude import read_claude
from novaberg_app.formats.decoding import as_text
from novaberg_app.formats.ical_reader import read_calendar
from novaberg_app.formats.json_stream import JsonStream
from novaberg_app.formats.lorebooks import read_lorebook
from novaberg_app.formats.open_webui import read_open_webui
from novaberg_app.formats.records import BrokenFile, Findings, Reader
from novaberg_app.formats.sillytavern import read_chat
from novaberg_app.formats.unpacking import plain_files
from novaberg_app.store.models.imports import FileFormat

_TELLING_KEYS: dict[FileFormat, set[str]] = {
    "archive": {"format", "exported_at", "characters"},
    "chatgpt": {"mapping"},
    "claude": {"chat_messages"},
    "open_webui": {"history"},
    "sillytavern": {"mes", "chat_metadata", "user_name", "character_name"},
    "character_card": {"first_mes", "personality", "mes_example"},
    "lorebook": {"entries"},
}
_CONVERSATIONS: dict[FileFormat, Callable[[Iterable[Any], Reader], Findings]] = {
    "chatgpt": read_conversations,
    "claude": read_claude,
    "open_webui": read_open_webui,
}
_ENTRIES_LOOKED_AT = 100
_PART_OF_AN_EXPORT = re.compile(r"conversations-\d+\.zip")
_UNKNOWN = (
    "The file is none that Novaberg reads: a calendar (.ics), a character card (.json, .png), a lorebook, "
    "an export of ChatGPT, Claude or Open WebUI, a SillyTavern chat (.jsonl), or a Novaberg archive. "
    "A PDF, a letter or a photo goes to Documents."
)


def recognised(upload: IO[bytes], reader: Reader) -> Iterator[tuple[FileFormat, Findings]]:
    """Yield each file of the upload. Use up its findings before asking for the next."""
    for file in plain_files(upload):
        start = file.read(4096)
        if start.startswith(PNG_SIGNATURE):
            yield "character_card", read_card(card_in_png(file), reader)
        elif is_calendar(file):
            yield "icalendar", read_calendar(file, reader)
        else:
            with as_text(file) as text:
                yield _from_json(text, reader)


def is_calendar(file: IO[bytes]) -> bool:
    """Its first words are ASCII, which UTF-16 and UTF-32 only pad with zeros."""
    file.seek(0)
    start = file.read(4096).replace(b"\0", b"")
    file.seek(0)
    return re.search(rb"(?im)(?:^|[\xbf\xfe\xff\r])\s*BEGIN:V(?:CALENDAR|EVENT)", start) is not None


def _from_json(text: IO[str], reader: Reader) -> tuple[FileFormat, Findings]:
    try:
        format = _json_format(JsonStream(text))
    except BrokenFile:
        text.seek(0)
        if _PART_OF_AN_EXPORT.search(text.read(2**16)):
            raise BrokenFile(because("only_a_manifest")) from None
        raise
    return format, _findings(format, text, reader)


def _json_format(stream: JsonStream) -> FileFormat:
    opening = stream.peek()
    if not opening:
        raise BrokenFile(because("file_empty"))
    if opening == "[":
        is_empty = True
        for entry in islice(stream.items(), _ENTRIES_LOOKED_AT):
            is_empty = False
            for key, value in entry.items() if isinstance(entry, dict) else ():
                if (format := _told_by(key, value)) in _CONVERSATIONS:
                    return format
        if is_empty:
            return "chatgpt"
    elif opening == "{":
        for key in stream.keys():  # noqa: SIM118 - a stream, not a dict
            # The value of a telling key may be as large as the file.
            if format := _told_by(key, None) or _told_by(key, stream.value()):
                return format
    raise BrokenFile(_UNKNOWN)


def _told_by(key: str, value: object) -> FileFormat | None:
    if key == "spec" and value:
        return "lorebook" if value == "lorebook_v3" else "character_card"
    if key == "chat" and isinstance(value, dict) and value.keys() & {"history", "messages"}:
        return "open_webui"
    return next((format for format, telling in _TELLING_KEYS.items() if key in telling), None)


def _findings(format: FileFormat, text: IO[str], reader: Reader) -> Findings:
    text.seek(0)
    head = read_head(JsonStream(text)) if format == "archive" else {}
    text.seek(0)
    stream = JsonStream(text)
    match format:
        case "chatgpt" | "claude" | "open_webui":
            yield from _CONVERSATIONS[format](stream.items() if stream.peek() == "[" else [stream.value()], reader)
        case "sillytavern":
            yield from read_chat(stream, reader)
        case "character_card":
            yield from read_card(stream.value(), reader)
        case "lorebook":
            yield from read_lorebook(stream.value(), reader)
        case _:
            yield from read_archive(head, stream, reader)
    stream.expect_end()
