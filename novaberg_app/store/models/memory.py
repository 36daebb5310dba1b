"""Memories, facts, the turns they came from, and the search index over all of them."""

from datetime import datetime
from typing import Literal
from uuid import UUID

from pgvector.sqlalchemy import HALFVEC
from sqlalchemy import BigInteger, ForeignKey, Identity, Index, Integer, Text, false, text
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


class FactRow(Row):
    """True from `valid_from` until `valid_to`, and known since `learned_at`."""

    __tablename__ = "facts"
    __table_args__ = (Index(None, "user_id", "slot"),)

    user_id: Mapped[UUID] = mapped_column(ForeignKey("users.id", ondelete="CASCADE"))
    character_id: Mapped[CharacterId | None] = mapped_column(doc="Null for a fact that characters share.")
    subject: Mapped[str]
    attribute: Mapped[str]
    value: Mapped[str]
    slot: Mapped[str] = mapped_column(doc="Subject and attribute in a normal form.")
    quote: Mapped[str]
    corrected: Mapped[bool] = mapped_column(default=False, doc="The user changed it, so its quote no longer shows it.")
    valid_from: Mapped[datetime]
    valid_to: Mapped[datetime | None]
    learned_at: Mapped[Stamp]
    pinned: Mapped[bool | None] = mapped_column(doc="The user's choice. Without one, the attribute decides.")


class FactSourceRow(Row):
    """One time that a fact was stated, or, with `ends`, taken back. Its history is computed from these."""

    __tablename__ = "fact_sources"

    user_id: Mapped[UserId]
    fact_id: Mapped[UUID] = mapped_column(ForeignKey("facts.id", ondelete="CASCADE"), index=True)
    # Shared facts outlive the character that heard them.
    turn_id: Mapped[UUID | None] = mapped_column(ForeignKey("turns.id", ondelete="SET NULL"), index=True)
    quote: Mapped[str]
    ends: Mapped[bool] = mapped_column(default=False)
    at: Mapped[datetime]
    seq: Mapped[int] = mapped_column(BigInteger, doc="The user's turn number, which orders statements of one moment.")
    beside: Mapped[bool] = mapped_column(default=False, server_default=false(), doc='Said with "also": ends nothing.')
    leans_on: Mapped[UUID | None] = mapped_column(
        ForeignKey("turns.id", ondelete="SET NULL"), index=True, doc="The earlier turn that named the value."
    )


class AmendmentRow(Row):
    """Words of a turn that the model reads differently: a mistake put right, or a name for "he"."""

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
    traits: Mapped[bytes] = mapped_column(doc="What the ranking knows of the chunk, packed; see memory/traits.py.")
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
