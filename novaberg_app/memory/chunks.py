"""Long texts in pieces that the encoder reads whole."""

import re

# The default encoder stops at 128 tokens. A Latin letter is about a quarter of one, a Han sign about one.
_BYTES = 480
_BREAKS = [re.compile(pattern) for pattern in (r"[.!?]\s|[。！？\n]", r"[,;:]\s|[，、]", r"\s")]


def chunks_of(text: str) -> list[str]:
    """Verbatim pieces in order, cut at the end of a sentence where there is one."""
    pieces, start = [], 0
    while start < len(text):
        room = text[start : start + _BYTES].encode()[:_BYTES].decode(errors="ignore")
        length = len(room) if start + len(room) == len(text) else _last_break(room)
        pieces.append(room[:length].strip())
        start += length
    return [piece for piece in pieces if piece]


def _last_break(room: str) -> int:
    for pattern in _BREAKS:
        if ends := [found.end() for found in pattern.finditer(room, len(room) // 3)]:
            return ends[-1]
    return len(room)
