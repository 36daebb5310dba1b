"""Facts, each time that they were stated, and the people, pets and places that they name."""

from datetime import datetime
from typing import Literal
from uuid import UUID

from sqlalchemy import BigInteger, ForeignKey, Index, Text, false, text
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.orm import Mapped, mapped_column

from novaberg_app.store.models.base import CharacterId, Row, Stamp, TurnId, UserId

PersonKind = Literal["person", "pet", "place"]
USER = "user"


class PersonRow(Row):
    """`relation`, `of`, `kind`, `other_names` and `keys` follow from the facts; see `facts.people.settle`."""

    __tablename__ = "people"

    user_id: Mapped[UserId]
    character_id: Mapped[CharacterId | None] = mapped_column(doc="Null for one whom characters share.")
    name: Mapped[str] = mapped_column(doc='The relation itself, such as "mother", until a name is known.')
    kind: Mapped[PersonKind] = mapped_column(Text, default="person")
    relation: Mapped[str | None]
    of: Mapped[str] = mapped_column(default=USER, doc="Whose relative, friend or pet this is.")
    other_names: Mapped[list[str]] = mapped_column(ARRAY(Text), default=list)
    former_names: Mapped[list[str]] = mapped_column(ARRAY(Text), default=list, doc="From before a renaming.")
    keys: Mapped[list[str]] = mapped_column(ARRAY(Text), default=list, doc="The words of all names, folded.")
    first_at: Mapped[datetime]

    @property
    def is_named(self) -> bool:
        return self.name != self.relation


class FactRow(Row):
    """True from `valid_from` until `valid_to`, and known since `learned_at`."""

    __tablename__ = "facts"
    __table_args__ = (
        Index(None, "user_id", "slot"),
        Index("ix_facts_unworded", "user_id", postgresql_where=text("text = ''")),
    )

    user_id: Mapped[UUID] = mapped_column(ForeignKey("users.id", ondelete="CASCADE"))
    character_id: Mapped[CharacterId | None] = mapped_column(doc="Null for a fact that characters share.")
    text: Mapped[str] = mapped_column(server_default="", doc="As the user would say it. Empty until it is adopted.")
    kind: Mapped[str] = mapped_column(server_default="other")
    person_id: Mapped[UUID | None] = mapped_column(
        ForeignKey("people.id", ondelete="SET NULL"), index=True, doc="Whom it is about, or whose relation it gives."
    )
    subject: Mapped[str]
    attribute: Mapped[str]
    value: Mapped[str]
    slot: Mapped[str] = mapped_column(doc="Facts in one slot replace each other in the order in which they were said.")
    quote: Mapped[str]
    corrected: Mapped[bool] = mapped_column(default=False, doc="The user changed it, so its quote no longer shows it.")
    valid_from: Mapped[datetime]
    valid_to: Mapped[datetime | None]
    learned_at: Mapped[Stamp]
    pinned: Mapped[bool | None] = mapped_column(doc="The user's choice. Without one, the kind decides.")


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
    beside: Mapped[bool] = mapped_column(default=False, server_default=false(), doc="It ends nothing in its slot.")
    leans_on: Mapped[UUID | None] = mapped_column(
        ForeignKey("turns.id", ondelete="SET NULL"),
        index=True,
        doc="The earlier turn without which it says too little.",
    )
    part_of: Mapped[UUID | None] = mapped_column(index=True, doc="The statement that this one is withdrawn with.")


class MentionRow(Row):
    """A fact or a turn that speaks of somebody."""

    __tablename__ = "mentions"

    user_id: Mapped[UserId]
    person_id: Mapped[UUID] = mapped_column(ForeignKey("people.id", ondelete="CASCADE"), index=True)
    fact_id: Mapped[UUID | None] = mapped_column(ForeignKey("facts.id", ondelete="CASCADE"), index=True)
    turn_id: Mapped[TurnId | None]
