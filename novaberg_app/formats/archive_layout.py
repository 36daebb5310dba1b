"""What the archive holds. A change here is a new version, and the reader must go on taking the old ones."""

from dataclasses import dataclass

from sqlalchemy import Column, inspect

from novaberg_app.store.models.actions import DirectiveRow, EventRow, NoteRow
from novaberg_app.store.models.base import Row
from novaberg_app.store.models.inner_life import GoalRow, ProfileRow
from novaberg_app.store.models.memory import FactRow, FactSourceRow, MemoryRow, MemorySourceRow
from novaberg_app.store.models.people import CharacterRow
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.store.models.work import PendingWriteRow

FORMAT = "novaberg-archive"
VERSION = 1
SETTINGS = ("name", "timezone", "language", "impulses", "quiet_from", "quiet_until")


@dataclass(frozen=True)
class Section:
    """Rows come in `order`, so that each follows those it refers to. What is `left_out` belongs to one server."""

    table: type[Row]
    order: tuple[str, ...]
    left_out: tuple[str, ...] = ()

    @property
    def columns(self) -> dict[str, Column[object]]:
        return {
            name: column
            for name, column in inspect(self.table).columns.items()
            if name not in ("user_id", *self.left_out)
        }


SECTIONS = {
    "characters": Section(CharacterRow, ("created_at",)),
    "turns": Section(TurnRow, ("seq",), ("idempotency_key", "request_digest", "client_place")),
    "memories": Section(MemoryRow, ("-layer", "created_at")),
    "memory_sources": Section(MemorySourceRow, ("at",)),
    "facts": Section(FactRow, ("learned_at",)),
    "fact_sources": Section(FactSourceRow, ("seq",)),
    "notes": Section(NoteRow, ("created_at",)),
    "events": Section(EventRow, ("created_at",), ("next_alarm_at",)),
    "directives": Section(DirectiveRow, ("created_at",)),
    "goals": Section(GoalRow, ("created_at",)),
    "profiles": Section(ProfileRow, ("built_at",)),
    "writes": Section(PendingWriteRow, ("serial",), ("serial",)),
}
