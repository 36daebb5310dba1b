"""Work that is owed: background jobs and pending writes."""

from datetime import datetime
from typing import Literal
from uuid import UUID

from sqlalchemy import BigInteger, Identity, Index, Text, func, text
from sqlalchemy.orm import Mapped, mapped_column

from novaberg_app.domain.write import Source, WriteStatus
from novaberg_app.store.models.base import Base, CharacterId, Json, ReasonText, Row, Stamp, TurnId, UserId

# A `held` job waits for its exchange to end. A job that is done is deleted.
JobStatus = Literal["held", "queued", "running", "failed"]


class JobRow(Row):
    """All times here are the database's. `state` holds ids and numbers, never text."""

    __tablename__ = "jobs"
    __table_args__ = (Index(None, "key", unique=True, postgresql_where=text("status <> 'failed'")),)

    kind: Mapped[str]
    key: Mapped[str | None] = mapped_column(doc="At most one unfinished job has a given key.")
    user_id: Mapped[UserId | None]
    character_id: Mapped[CharacterId | None]
    turn_id: Mapped[TurnId | None]
    status: Mapped[JobStatus] = mapped_column(Text, default="queued")
    step: Mapped[int] = mapped_column(default=0)
    attempt: Mapped[int] = mapped_column(default=0)
    failures: Mapped[int] = mapped_column(default=0)
    state: Mapped[Json] = mapped_column(default=dict)
    error: Mapped[str | None] = mapped_column(ReasonText)
    created_at: Mapped[datetime] = mapped_column(server_default=func.now())
    run_after: Mapped[datetime] = mapped_column(server_default=func.now())
    published_at: Mapped[datetime | None]
    lease_until: Mapped[datetime | None]


class PendingWriteRow(Row):
    __tablename__ = "pending_writes"
    __table_args__ = (Index("ix_pending_writes_open", "user_id", postgresql_where=text("status = 'pending'")),)

    serial: Mapped[int] = mapped_column(BigInteger, Identity())
    user_id: Mapped[UserId]
    character_id: Mapped[CharacterId | None]
    turn_id: Mapped[TurnId | None]
    store: Mapped[str]
    action: Mapped[str]
    payload: Mapped[Json]
    source: Mapped[Source] = mapped_column(Text)
    status: Mapped[WriteStatus] = mapped_column(Text, default="pending")
    reason: Mapped[str | None] = mapped_column(ReasonText)
    target_id: Mapped[UUID | None] = mapped_column(index=True)
    before: Mapped[Json | None] = mapped_column(doc="The row as it was, for undoing.")
    created_at: Mapped[Stamp]


class NodeTotalRow(Base):
    """Running totals for /metrics. They live here so that every process on every machine adds to the same ones."""

    __tablename__ = "node_totals"

    path: Mapped[str] = mapped_column(primary_key=True)
    node: Mapped[str] = mapped_column(primary_key=True)
    runs: Mapped[int] = mapped_column(BigInteger)
    seconds: Mapped[float]
    model_calls: Mapped[int] = mapped_column(BigInteger)
    tokens_read: Mapped[int] = mapped_column(BigInteger, server_default="0")
    tokens_written: Mapped[int] = mapped_column(BigInteger, server_default="0")
