"""Splits a message into the words that are tagged, and those into the encoder's tokens."""

import re
import zlib
from collections.abc import Sequence

from novaberg_app.nlp.encoder import Encoder
from novaberg_app.nlp.readers.spelling import plain

WORD = re.compile(r"\w+(?:(?:['’-]|(?<=\d)[.:,/](?=\d))\w+)*|([^\w\s])\1*|\n")
_LONGEST_WORD = 40
_TOKENS_PER_WORD = 8
_TOKENS_OF_THE_TURN_BEFORE = 20
# The token that stands for a space before a mark.
_SPACE = 6
SPELLING_BUCKETS = 16_384


def tokens_of(encoder: Encoder, words: Sequence[str], before: str = "") -> tuple[list[int], list[int]]:
    """Return the token ids of the words and of the turn before, and the position at which each word starts.

    One more position follows, at which the last word ends. Case and the spaces around marks make no difference.
    """
    start, end = encoder.token_ids("")
    ids, starts = [start], []
    for word in words:
        starts.append(len(ids))
        ids += _ids(encoder, word)
    starts.append(len(ids))
    earlier = [id for word in WORD.finditer(before[:200]) for id in _ids(encoder, word[0])]
    return [*ids, end, *earlier[:_TOKENS_OF_THE_TURN_BEFORE]], starts


def spelling_of(word: str) -> list[int]:
    """Return a bucket each for the word, its start, its end and its shape.

    The encoder was made for the meaning of whole sentences, and half forgets which word stood where.
    """
    word = re.sub(r"\d", "0", plain(word[:_LONGEST_WORD]).lower())
    parts = (word, f"{word[:4]}-", f"-{word[-3:]}", f"{min(len(word), 8)} {word.isalpha()}")
    return [zlib.crc32(part.encode("utf-8", "replace")) % SPELLING_BUCKETS for part in parts]


def _ids(encoder: Encoder, word: str) -> list[int]:
    spelled = plain(word[:_LONGEST_WORD]).lower().replace("\n", ";")
    ids = [id for id in encoder.token_ids(spelled)[1:-1] if id != _SPACE]
    return ids[:_TOKENS_PER_WORD] or [_SPACE]
