"""What every file reader yields."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from uuid import UUID

from novaberg_app.errors import InvalidInput
from novaberg_app.store.models.base import Json


class BrokenFile(InvalidInput):
    code = "broken_file"


@dataclass(frozen=True)
class Reader:
    """Who the file is read for."""

    user_id: UUID
    name: str
    timezone: str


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


Findings = Iterator[Batch | Skipped]
