"""Reads lorebooks: the one inside a character card, SillyTavern's World Info, and those of card version 3."""

import re
import unicodedata
from typing import Any
from uuid import UUID

from novaberg_app.errors import because
from novaberg_app.formats.card_macros import filled, text_in
from novaberg_app.formats.records import Batch, BrokenFile, Findings, Reader, Skipped
from novaberg_app.store.models.base import Json


def read_lorebook(book: Any, reader: Reader) -> Findings:
    """Read a lorebook that stands alone. It goes to the character that the import names."""
    return read_lore(book.get("data", book), {"user": reader.name, "char": reader.character}, None)


def read_lore(book: object, names: dict[str, str], character_id: UUID | None) -> Findings:
    lore = []
    for entry in _entries(book):
        if _is_off(entry):
            yield Skipped("lorebook entry", because("switched_off"))
        elif text := _text(entry, names):
            lore.append({"character_id": character_id, "text": text})
        else:
            yield Skipped("lorebook entry", because("no_text"))
    yield Batch("memories", lore)


def constant_lore(book: object, names: dict[str, str]) -> list[str]:
    """Return the entries that belong in every prompt."""
    constant = (entry for entry in _entries(book) if entry.get("constant") is True and not _is_off(entry))
    return [text for entry in constant if (text := _content(entry, names))]


def _entries(book: object) -> list[Json]:
    entries = book.get("entries") if isinstance(book, dict) else None
    listed = list(entries.values()) if isinstance(entries, dict) else entries or []
    if not isinstance(listed, list) or not all(isinstance(entry, dict) for entry in listed):
        raise BrokenFile("The `entries` of the lorebook are not a list of objects.")
    return listed


def _is_off(entry: Json) -> bool:
    return entry.get("enabled") is False or entry.get("disable") is True


def _content(entry: Json, names: dict[str, str]) -> str:
    return filled(re.sub(r"(?m)^@@.*\n?", "", text_in(entry, "content") or text_in(entry, "text")), names)


def _text(entry: Json, names: dict[str, str]) -> str:
    """Return it with its keywords in front if it names none of them, since it should be found by them."""
    text, given = _content(entry, names), entry.get("keys") or entry.get("key")
    listed = given if isinstance(given, list) else []
    keys = [filled(unicodedata.normalize("NFC", key), names) for key in listed if isinstance(key, str) and key.strip()]
    if not text or not keys or any(key.casefold() in text.casefold() for key in keys):
        return text
    return f"{', '.join(keys)}: {text}"
