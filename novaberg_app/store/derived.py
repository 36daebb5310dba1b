"""Forgetting reaches the goals and profiles that came from a turn."""

from collections.abc import Sequence
from uuid import UUID

from sqlalchemy import ARRAY, Uuid, delete, literal
from sqlalchemy.orm import Session

from novaberg_app.store.models.inner_life import GoalRow, ProfileRow


def forget_derived(db: Session, user_id: UUID, turn_ids: Sequence[UUID] = ()) -> None:
    """A profile sums up many turns, so all go; they are rebuilt at the next pause."""
    db.execute(delete(ProfileRow).where(ProfileRow.user_id == user_id))
    from_them = GoalRow.turn_ids.bool_op("&&")(literal(list(turn_ids), ARRAY(Uuid)))
    db.execute(delete(GoalRow).where(GoalRow.user_id == user_id, from_them))
