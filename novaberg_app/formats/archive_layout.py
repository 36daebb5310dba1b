"""What the archive holds. The reader must go on taking old versions; a column with a default needs no new one."""

from novaberg_app.agents.capabilities import CAPABILITIES
from novaberg_app.store.models.inner_life import GoalRow, ProfileRow
from novaberg_app.store.models.memory import ForgottenRow
from novaberg_app.store.models.people import CharacterRow
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.store.models.work import PendingWriteRow
from novaberg_app.store.sections import Section

FORMAT = "novaberg-archive"
VERSION = 2
SETTINGS = ("name", "timezone", "language", "impulses", "quiet_from", "quiet_until", "default_alarm_minutes")


SECTIONS = {
    "characters": Section(CharacterRow, ("created_at",)),
    "turns": Section(TurnRow, ("seq",), ("idempotency_key", "request_digest", "client_place")),
    **{name: section for each in CAPABILITIES.values() for name, section in each.sections.items()},
    "goals": Section(GoalRow, ("created_at",)),
    "profiles": Section(ProfileRow, ("built_at",)),
    "forgotten": Section(ForgottenRow, ("id",)),
    "writes": Section(PendingWriteRow, ("serial",), ("serial",), only=(PendingWriteRow.turn_id.is_not(None),)),
}
