"""Adding and finding turns."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID, uuid4

from sqlalchemy import ColumnElement, Select, SQLColumnExpression, and_, func, select, update
from sqlalchemy.orm import Session, defer

from novaberg_app.domain.text import storable
from novaberg_app.domain.turn import CONVERSATION_GAP, Pair, Role, Turn
from novaberg_app.errors import NotFound
from novaberg_app.store.amendments import amended, amendments_of
from novaberg_app.store.models.people import UserRow
from novaberg_app.store.models.turns import TurnRow


def reserve_seqs(db: Session, user_id: UUID, count: int = 1) -> range:
    """Also takes the user's lock, so that turns become visible in the order of their numbers."""
    bump = update(UserRow).where(UserRow.id == user_id).values(last_seq=UserRow.last_seq + count)
    last = db.scalar(bump.returning(UserRow.last_seq))
    if last is None:
        raise NotFound("This user no longer exists.")
    return range(last - count + 1, last + 1)


def add_turn(db: Session, pair: Pair, role: Role, content: str, at: datetime, **columns: Any) -> TurnRow:
    row = TurnRow(
        id=uuid4(),
        user_id=pair.user_id,
        character_id=pair.id,
        seq=reserve_seqs(db, pair.user_id)[0],
        role=role,
        content=storable(content),
        at=at,
        timezone=pair.timezone,
        **columns,
    )
    db.add(row)
    db.flush()
    return row


def spoken_in(character_id: UUID | SQLColumnExpression[UUID]) -> ColumnElement[bool]:
    """The pair's own dialogue. Imported history is recalled, but is no part of the running conversation."""
    return and_(TurnRow.character_id == character_id, TurnRow.origin != "import", ~TurnRow.superseded)


def latest(character_id: UUID) -> Select[TurnRow]:
    return select(TurnRow).where(spoken_in(character_id)).order_by(TurnRow.seq.desc())


def last_user_turn(db: Session, character_id: UUID) -> TurnRow | None:
    return db.scalar(latest(character_id).where(TurnRow.role == "user").limit(1))


def reply_to(db: Session, turn_id: UUID) -> TurnRow | None:
    return db.scalar(select(TurnRow).where(TurnRow.reply_to == turn_id, TurnRow.origin == "chat", ~TurnRow.superseded))


def turns_before(db: Session, character_id: UUID, seq: int, limit: int) -> list[Turn]:
    """Oldest first, as a model may see them."""
    query = latest(character_id).where(TurnRow.seq < seq, ~TurnRow.hidden).limit(limit)
    return as_corrected(db, db.scalars(query.options(defer(TurnRow.answer), defer(TurnRow.plan))).all()[::-1])


def as_corrected(db: Session, rows: Sequence[TurnRow]) -> list[Turn]:
    amendments = amendments_of(db, [row.id for row in rows])
    mistakes = {id: [each for each in own if each.kind == "mistake"] for id, own in amendments.items()}
    return [replace(row.to_turn(), content=amended(row.content, mistakes.get(row.id, ()))) for row in rows]


def conversation_until(turns: Sequence[Turn], at: datetime) -> Sequence[Turn]:
    """Return the end of `turns` that no long silence parts from `at`."""
    start, later = len(turns), at
    while start and later - turns[start - 1].at <= CONVERSATION_GAP:
        start -= 1
        later = turns[start].at
    return turns[start:]


def chat_turns_within(db: Session, user_id: UUID, span: timedelta, role: Role | None = None) -> int:
    recent = (TurnRow.user_id == user_id, TurnRow.origin == "chat", TurnRow.received_at > func.now() - span)
    query = select(func.count()).where(*recent)
    return db.scalar(query.where(TurnRow.role == role) if role else query) or 0
