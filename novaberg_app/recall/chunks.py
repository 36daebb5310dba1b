"""Long texts in pieces that the encoder reads whole."""

import re
from collections import Counter
from itertools import pairwise

from novaberg_app.recall.terms import content_words, fold

# The default encoder stops at 128 tokens. A Latin letter is about a quarter of one, a Han sign about one.
_BYTES = 480
_BREAKS = [re.compile(pattern) for pattern in (r"[.!?]\s|[。！？\n]", r"[,;:]\s|[，、]", r"\s")]
_KEY_WORDS = 12
_PASTE_FROM = 3000
_MOST_ASIDES = 3
_SHARED_BY_AN_ASIDE = 0.34
_LONG_WORD = re.compile(r"[^\W\d_]{4,}")


def chunks_of(text: str) -> list[str]:
    """Verbatim pieces in order, cut at the end of a sentence where there is one."""
    cuts = sorted({0, len(text), *(_around_asides(text) if len(text) >= _PASTE_FROM else ())})
    return [piece for start, end in pairwise(cuts) for piece in _by_size(text[start:end]) if piece]


def key_words_of(chunk: str) -> str:
    """Return the longest of a chunk's words, each once and in their order. Long words are the rare ones."""
    content = set(content_words(chunk))
    words = list({fold(word): word for word in _LONG_WORD.findall(chunk) if fold(word) in content}.values())
    kept = set(sorted(words, key=len, reverse=True)[:_KEY_WORDS])
    return " ".join(word for word in words if word in kept) or chunk


def _around_asides(text: str) -> list[int]:
    """Return the bounds of the last sentence, and of those that share few words with the rest of the text.

    In a chunk with ten sentences on something else, their meaning would be lost.
    """
    ends = [0, *(found.end() for found in _BREAKS[0].finditer(text.rstrip())), len(text)]
    words = {span: set(_LONG_WORD.findall(text[slice(*span)].lower())) for span in pairwise(ends)}
    uses = Counter(word for each in words.values() for word in each)
    shared = {span: sum(uses[word] > 1 for word in each) / len(each) for span, each in words.items() if len(each) > 2}
    asides = sorted((span for span in shared if shared[span] <= _SHARED_BY_AN_ASIDE), key=shared.__getitem__)
    return [ends[-2], *(bound for span in asides[:_MOST_ASIDES] for bound in span)]


def _by_size(text: str) -> list[str]:
    pieces, start = [], 0
    while start < len(text):
        room = text[start : start + _BYTES].encode()[:_BYTES].decode(errors="ignore")
        length = len(room) if start + len(room) == len(text) else _last_break(room)
        pieces.append(room[:length].strip())
        start += length
    return pieces


def _last_break(room: str) -> int:
    for pattern in _BREAKS:
        if ends := [found.end() for found in pattern.finditer(room, len(room) // 3)]:
            return ends[-1]
    return len(room)
