"""What every file reader yields."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self
from uuid import UUID

from novaberg_app.errors import InvalidInput, Reason, as_reason
from novaberg_app.store.models.base import Json

_MOST_REASONS = 50


class BrokenFile(InvalidInput):
    code = "broken_file"


@dataclass(frozen=True)
class Reader:
    """Who the file is read for."""

    user_id: UUID
    name: str
    timezone: str
    character: str = "Nova"


@dataclass(frozen=True)
class Batch:
    """Records of one kind, as plain JSON. Batches are stored by `rank`, and on a tie in the file's order."""

    kind: str
    records: Sequence[Json]
    rank: float = 0.0


@dataclass(frozen=True)
class Skipped:
    what: str
    reason: str
    count: int = 1

    @classmethod
    def from_json(cls, stored: Json) -> Self:
        return cls(stored["what"], Reason(stored["reason"], stored.get("cause"), stored.get("values")), stored["count"])


Findings = Iterator[Batch | Skipped]


def merged_reasons(listed: list[Json], more: Iterable[Skipped]) -> list[Json]:
    """Add to a report's list of what was skipped, which has each reason once."""
    counts = {(each.what, each.reason): each.count for each in map(Skipped.from_json, listed)}
    for each in more:
        key = (each.what, each.reason)
        key = key if key in counts or len(counts) < _MOST_REASONS else ("entry", "Further reasons.")
        counts[key] = counts.get(key, 0) + each.count
    return [{"what": what, "reason": why, "count": n, **vars(as_reason(why))} for (what, why), n in counts.items() if n]
