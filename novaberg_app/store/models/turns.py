"""Every utterance, verbatim."""

from datetime import datetime
from uuid import UUID

from sqlalchemy import ARRAY, BigInteger, ForeignKey, Index, Text, UniqueConstraint, Uuid, false, func, text
from sqlalchemy.orm import Mapped, mapped_column

from novaberg_app.domain.reading import Reading
from novaberg_app.domain.route import Route
from novaberg_app.domain.turn import Origin, Role, Turn
from novaberg_app.store.models.base import Json, Row


class TurnRow(Row):
    __tablename__ = "turns"
    __table_args__ = (
        UniqueConstraint("user_id", "seq"),
        Index(None, "character_id", "seq"),
        Index(None, "character_id", "at", "seq"),
        Index("ix_turns_spoken", "character_id", "seq", postgresql_where=text("origin <> 'import' AND NOT superseded")),
        Index("ix_turns_received", "user_id", "received_at", postgresql_where=text("origin = 'chat'")),
        Index(None, "character_id", "external_id", unique=True, postgresql_where=text("external_id IS NOT NULL")),
        Index(None, "user_id", "idempotency_key", unique=True, postgresql_where=text("idempotency_key IS NOT NULL")),
        Index(None, "reply_to", postgresql_where=text("reply_to IS NOT NULL")),
        # Holds even if a restart of Postgres drops the lock of an exchange that is still running.
        Index(
            "uq_turns_one_reply", "reply_to", unique=True, postgresql_where=text("origin = 'chat' AND NOT superseded")
        ),
    )

    user_id: Mapped[UUID] = mapped_column(ForeignKey("users.id", ondelete="CASCADE"))
    character_id: Mapped[UUID] = mapped_column(ForeignKey("characters.id", ondelete="CASCADE"))
    seq: Mapped[int] = mapped_column(BigInteger)
    role: Mapped[Role] = mapped_column(Text)
    content: Mapped[str]
    at: Mapped[datetime]
    timezone: Mapped[str]
    origin: Mapped[Origin] = mapped_column(Text, default="chat")
    reply_to: Mapped[UUID | None] = mapped_column(ForeignKey("turns.id", ondelete="CASCADE"))
    speaker: Mapped[str | None]
    external_id: Mapped[str | None]
    event_id: Mapped[UUID | None] = mapped_column(doc="On a reminder and on an answer to one. It may be deleted.")
    superseded: Mapped[bool] = mapped_column(default=False)
    hidden: Mapped[bool] = mapped_column(default=False, doc="Kept in the history, but never shown to a model.")
    studied: Mapped[bool] = mapped_column(default=False, server_default=false(), doc="Read for facts and people.")
    in_play: Mapped[bool | None] = mapped_column(doc="Said in a role play. Null until somebody has looked.")
    outside: Mapped[bool] = mapped_column(
        default=False,
        server_default=false(),
        doc="It tells what she has read, so nothing is learned or booked from it.",
    )
    attachments: Mapped[list[UUID]] = mapped_column(ARRAY(Uuid), default=list, server_default="{}", doc="Documents.")
    reading: Mapped[Json | None]
    route: Mapped[Route | None] = mapped_column(Text)
    gist: Mapped[str | None]
    plan: Mapped[Json | None] = mapped_column(doc="What the Planner decided, so that it never runs twice.")
    acted: Mapped[bool] = mapped_column(default=False, doc="The Planner wrote or asked back in this exchange.")
    answer: Mapped[Json | None] = mapped_column(doc="On Nova's turns: emotions, actions, recall and trace.")
    idempotency_key: Mapped[str | None]
    request_digest: Mapped[str | None]
    client_place: Mapped[Json | None] = mapped_column(doc="Digests of the history that a chat client sent with it.")
    received_at: Mapped[datetime] = mapped_column(server_default=func.now(), doc="By the database's clock.")

    @property
    def only_offered(self) -> bool:
        """Whether all that came of the message is the question if something shall be added or remembered."""
        question = (self.plan or {}).get("question") or {}
        return question.get("asks") == "yes_or_no" and question["request"]["verb"] in ("create", "remember")

    def to_turn(self) -> Turn:
        return Turn(
            id=self.id,
            seq=self.seq,
            role=self.role,
            content=self.content,
            at=self.at,
            timezone=self.timezone,
            origin=self.origin,
            reply_to=self.reply_to,
            reading=Reading.from_json(self.reading) if self.reading else None,
            route=self.route,
            speaker=self.speaker,
            gist=self.gist,
            attachments=tuple(self.attachments or ()),
        )
