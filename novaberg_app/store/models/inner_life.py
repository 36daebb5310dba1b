"""A character's goals, and the profiles of both sides of a pair."""

from datetime import datetime
from uuid import UUID

from sqlalchemy import ARRAY, BigInteger, Text, UniqueConstraint, Uuid
from sqlalchemy.orm import Mapped, mapped_column

from novaberg_app.domain.inner_life import Aspect, GoalOrigin, Horizon
from novaberg_app.domain.reading import Emotion
from novaberg_app.domain.turn import Role
from novaberg_app.store.models.base import CharacterId, Row, Stamp, UserId


class GoalRow(Row):
    """`motivation` is as of `motivated_at`; its decay is computed on reading."""

    __tablename__ = "goals"

    user_id: Mapped[UserId]
    character_id: Mapped[CharacterId]
    text: Mapped[str]
    emotion: Mapped[Emotion] = mapped_column(Text)
    motivation: Mapped[float]
    motivated_at: Mapped[Stamp]
    horizon: Mapped[Horizon] = mapped_column(Text)
    origin: Mapped[GoalOrigin] = mapped_column(Text, default="user")
    turn_ids: Mapped[list[UUID]] = mapped_column(ARRAY(Uuid), default=list)
    created_at: Mapped[Stamp]


class ProfileRow(Row):
    __tablename__ = "profiles"
    __table_args__ = (UniqueConstraint("character_id", "subject", "aspect"),)

    user_id: Mapped[UserId]
    character_id: Mapped[CharacterId]
    subject: Mapped[Role] = mapped_column(Text)
    aspect: Mapped[Aspect] = mapped_column(Text)
    text: Mapped[str]
    built_at: Mapped[datetime]
    through_seq: Mapped[int] = mapped_column(BigInteger, doc="The last turn that it knows of.")
    fact_ids: Mapped[list[UUID]] = mapped_column(ARRAY(Uuid), default=list, doc="The facts that it repeats.")
