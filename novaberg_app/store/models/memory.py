"""Memories, the turns they came from, corrections, and the search index."""

from datetime import datetime
from typing import Literal
from uuid import UUID

from pgvector.sqlalchemy import HALFVEC
from sqlalchemy import BigInteger, ForeignKey, Identity, Index, Integer, Text, text
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.orm import Mapped, mapped_column

from novaberg_app.domain.hit import HitKind
from novaberg_app.domain.reading import Emotion
from novaberg_app.domain.turn import Role
from novaberg_app.store.models.base import Base, CharacterId, Row, Stamp, TurnId, UserId

Layer = Literal["kzg", "lzg"]
AmendmentKind = Literal["mistake", "pronoun"]


class MemoryRow(Row):
    """`weight` is the one at `reinforced_at`; what is left of it is computed on reading."""

    __tablename__ = "memories"
    __table_args__ = (Index("ix_memories_promotable", "user_id", postgresql_where=text("promotable")),)

    user_id: Mapped[UserId]
    character_id: Mapped[CharacterId]
    layer: Mapped[Layer] = mapped_column(Text)
    speaker: Mapped[Role] = mapped_column(Text)
    text: Mapped[str]
    emotion: Mapped[Emotion | None] = mapped_column(Text)
    weight: Mapped[float]
    at: Mapped[datetime] = mapped_column(doc="When it was said.")
    reinforced_at: Mapped[Stamp]
    expires_at: Mapped[datetime | None] = mapped_column(index=True, doc="KZG only.")
    promotable: Mapped[bool] = mapped_column(default=False, doc="A KZG entry that the next promotion will take.")
    promoted_to: Mapped[UUID | None] = mapped_column(ForeignKey("memories.id", ondelete="SET NULL"), index=True)
    corrected: Mapped[bool] = mapped_column(default=False, doc="The user wrote this text, so no source replaces it.")
    created_at: Mapped[Stamp]


class MemorySourceRow(Row):
    """What one turn gave to a memory: enough to rebuild the memory when another of its turns is forgotten."""

    __tablename__ = "memory_sources"

    user_id: Mapped[UserId]
    memory_id: Mapped[UUID] = mapped_column(ForeignKey("memories.id", ondelete="CASCADE"), index=True)
    turn_id: Mapped[TurnId]
    text: Mapped[str]
    emotion: Mapped[Emotion | None] = mapped_column(Text)
    salience: Mapped[float]
    at: Mapped[datetime]


class AmendmentRow(Row):
    """A passage of a turn that the model reads differently: a mistake put right, or a name for "he"."""

    __tablename__ = "amendments"

    user_id: Mapped[UserId]
    turn_id: Mapped[TurnId]
    source_id: Mapped[TurnId | None] = mapped_column(doc="The turn that the new words come from, if any.")
    kind: Mapped[AmendmentKind] = mapped_column(Text)
    old: Mapped[str]
    new: Mapped[str]
    created_at: Mapped[Stamp]


class ForgottenRow(Row):
    """Has the id of a row that was forgotten, so that no import brings that row back."""

    __tablename__ = "forgotten"

    user_id: Mapped[UserId]
    character_id: Mapped[CharacterId | None]
    digest: Mapped[str | None] = mapped_column(index=True, doc="Of the key by which an imported turn is known.")


class EntryRow(Base):
    """One searchable chunk. All of it is derived from the row that it names, so an archive leaves it out."""

    __tablename__ = "recall_entries"
    __table_args__ = (
        Index(None, "scope_id", "speaker"),
        Index(None, "embedder", "user_id"),
        # A pending list would have to be read through by every search.
        Index(None, "terms", postgresql_using="gin", postgresql_with={"fastupdate": "off"}),
        *(
            Index(None, source, postgresql_where=text(f"{source} IS NOT NULL"))
            for source in ("turn_id", "memory_id", "fact_id", "note_id")
        ),
    )

    # Every search reads the first five columns of each row, and Postgres finds a column by walking past the others.
    id: Mapped[int] = mapped_column(BigInteger, Identity(), primary_key=True)
    scope_id: Mapped[UUID] = mapped_column(doc="The character, or the user for what characters share.")
    traits: Mapped[bytes] = mapped_column(doc="What the ranking knows of the chunk, packed; see recall/traits.py.")
    embedder: Mapped[str] = mapped_column(doc="The vector space of `embedding`; empty until it has one.")
    embedding: Mapped[list[float] | None] = mapped_column(HALFVEC())
    user_id: Mapped[UserId]
    kind: Mapped[HitKind] = mapped_column(Text)
    turn_id: Mapped[UUID | None] = mapped_column(ForeignKey("turns.id", ondelete="CASCADE"))
    memory_id: Mapped[UUID | None] = mapped_column(ForeignKey("memories.id", ondelete="CASCADE"))
    fact_id: Mapped[UUID | None] = mapped_column(ForeignKey("facts.id", ondelete="CASCADE"))
    note_id: Mapped[UUID | None]
    speaker: Mapped[int] = mapped_column(doc="The hash of a named speaker's first name, or 0.")
    terms: Mapped[list[int]] = mapped_column(ARRAY(Integer), doc="Hashed with the scope, so no two share postings.")
    text: Mapped[str]
