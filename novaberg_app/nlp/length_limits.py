"""Standing orders that limit the length of a reply."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from novaberg_app import packs
from novaberg_app.times.spelling import respell

_WORDS = packs.Words("length_limits")
_LIMIT = re.compile(
    rf"\b(?P<most>\d{{1,3}}|{_WORDS.limit})[ -](?:{_WORDS.short} )?(?:(?P<sentences>{_WORDS.sentences})|"
    rf"{_WORDS.words})\b"
)


@dataclass(frozen=True)
class Limit:
    most: int
    unit: Literal["sentences", "words"]


def limit_in(directive: str) -> Limit | None:
    order = respell(directive).text
    found = _LIMIT.search(order)
    if not found or re.search(_WORDS.at_least, order):
        return None
    return Limit(int(found["most"]) if found["most"].isdigit() else 1, "sentences" if found["sentences"] else "words")


def with_latest_limit(directives: Sequence[str]) -> list[str]:
    """Return the directives, oldest first, without the limits that a later one has replaced."""
    limits = [at for at, directive in enumerate(directives) if limit_in(directive)]
    return [directive for at, directive in enumerate(directives) if at not in limits[:-1]]
