"""What the ranking knows of a chunk apart from its words, packed so that one scan returns it for a whole history."""

import re
import struct
import zlib
from datetime import datetime
from enum import IntFlag, auto
from uuid import UUID

from novaberg_app import packs
from novaberg_app.domain.hit import HitKind
from novaberg_app.domain.turn import Role
from novaberg_app.recall.terms import content_words, names_something, words_of

# The same record twice: as `struct` writes it, and as numpy reads it.
_LAYOUT = struct.Struct(">qIHHiBB")
FIELDS = [("at", ">i8"), ("seq", ">u4"), ("chunk", ">u2"), ("words", ">u2"), ("speaker", ">i4")]
FIELDS += [("kind", "u1"), ("marks", "u1")]
KINDS: tuple[HitKind, ...] = ("turn", "kzg", "lzg", "fact", "note")

FIRST_PERSON = re.compile(rf"\b(?:{packs.words('traits.first_person')})\b", re.I)
TIME_WORD = re.compile(
    rf"\b(?:{packs.words('traits.time_word')})\b",
    re.I,
)


class Mark(IntFlag):
    BY_USER = auto()
    IMPORTED = auto()
    ASKS = auto()
    ENDS_ASKING = auto()
    FIRST_PERSON = auto()
    TELLS_TIME = auto()
    NAMES = auto()


def marks_of(text: str, role: Role, imported: bool) -> Mark:
    found = {
        Mark.BY_USER: role == "user",
        Mark.IMPORTED: imported,
        Mark.ASKS: "?" in text or "？" in text,
        Mark.ENDS_ASKING: text.endswith(("?", "？")),
        Mark.FIRST_PERSON: FIRST_PERSON.search(text),
        Mark.TELLS_TIME: TIME_WORD.search(text),
        Mark.NAMES: names_something(text),
    }
    return Mark(sum(mark for mark, present in found.items() if present))


def pack(text: str, kind: str, at: datetime, seq: int, chunk: int, speaker: int, marks: Mark) -> bytes:
    words = len(content_words(text))
    return _LAYOUT.pack(int(at.timestamp()), seq, min(chunk, 0xFFFF), words, speaker, KINDS.index(kind), marks)


def hashed(term: str, scope_id: UUID) -> int:
    """As a Postgres integer."""
    return zlib.crc32(term.encode(), scope_id.int & 0xFFFFFFFF) - 2**31


def speaker_key(name: str | None, scope_id: UUID) -> int:
    """People are asked about by their first name."""
    words = words_of(name or "")
    return hashed(words[0], scope_id) if words else 0
