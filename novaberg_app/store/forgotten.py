"""Ids and digests of what was forgotten, so that no import brings it back. They hold none of its words."""

import hashlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from uuid import UUID

from sqlalchemy import func, select, union_all
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from novaberg_app.domain.turn import Pair
from novaberg_app.store.models.actions import EventRow
from novaberg_app.store.models.facts import FactRow, FactSourceRow, PersonRow
from novaberg_app.store.models.inner_life import GoalRow
from novaberg_app.store.models.memory import ForgottenRow, MemoryRow
from novaberg_app.store.models.turns import TurnRow

_DERIVED = (FactRow, FactSourceRow, PersonRow, MemoryRow, GoalRow, EventRow)


def digest_of(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()


def note_turns(db: Session, turn_ids: Collection[UUID]) -> None:
    """Call this before they are deleted."""
    for turn in db.scalars(select(TurnRow).where(TurnRow.id.in_(turn_ids))).all():
        key = (turn.external_id or turn.idempotency_key) if turn.origin == "import" else None
        noted = {"id": turn.id, "user_id": turn.user_id, "character_id": turn.character_id}
        db.execute(insert(ForgottenRow).values(**noted, digest=key and digest_of(key)).on_conflict_do_nothing())


@contextmanager
def noting_what_goes(db: Session, user_id: UUID) -> Iterator[None]:
    """Note the facts, people, memories, goals and events that are deleted inside the block."""
    theirs = union_all(*(select(table.id).where(table.user_id == user_id) for table in _DERIVED))
    before = set(db.scalars(theirs))
    yield
    db.flush()
    if gone := before - set(db.scalars(theirs)):
        db.execute(insert(ForgottenRow).on_conflict_do_nothing(), [{"id": id, "user_id": user_id} for id in gone])


def forgotten_among(db: Session, ids: Collection[UUID]) -> set[UUID]:
    return set(db.scalars(select(ForgottenRow.id).where(ForgottenRow.id.in_(ids))))


def forgotten_imports(db: Session, character_id: UUID, keys: Collection[str]) -> dict[str, UUID]:
    """Return the id that each forgotten turn had, by the key under which it was imported."""
    by_digest = {digest_of(key): key for key in keys}
    named = (ForgottenRow.character_id == character_id, ForgottenRow.digest.in_(by_digest))
    return {by_digest[row.digest]: row.id for row in db.scalars(select(ForgottenRow).where(*named)) if row.digest}


def cache_key_of(db: Session, pair: Pair) -> str:
    """Name the conversation for the model's cache. It changes with each forgetting, so no trace of that is reused."""
    return f"{pair.id}/{db.scalar(select(func.count()).where(ForgottenRow.user_id == pair.user_id))}"
