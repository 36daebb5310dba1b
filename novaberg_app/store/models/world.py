"""Research that runs in the background, and the servers of other people's tools."""

from typing import Literal
from uuid import UUID

from sqlalchemy import ARRAY, ForeignKey, Text
from sqlalchemy.dialects.postgresql import JSONB
from sqlalchemy.orm import Mapped, mapped_column

from novaberg_app.store.models.base import CharacterId, Json, Row, Stamp, TurnId, UserId

ResearchStatus = Literal["running", "done", "stopped", "failed"]


class ResearchRow(Row):
    """One question to the web, or the summary of a long document. What lasts of it is its note and its turn."""

    __tablename__ = "research"

    user_id: Mapped[UserId]
    character_id: Mapped[CharacterId]
    turn_id: Mapped[TurnId] = mapped_column(doc="The message that it is for. It ends with that turn.")
    document_id: Mapped[UUID | None] = mapped_column(ForeignKey("documents.id", ondelete="CASCADE"), index=True)
    question: Mapped[str]
    language: Mapped[str]
    status: Mapped[ResearchStatus] = mapped_column(Text, default="running")
    round: Mapped[int] = mapped_column(default=0)
    steps: Mapped[list[Json]] = mapped_column(
        JSONB, default=list, doc='Each has a "query" or its "pages", and once it is done its "findings".'
    )
    note_id: Mapped[UUID | None]
    created_at: Mapped[Stamp]


class ToolServerRow(Row):
    """An MCP server. It belongs to one installation, so an archive leaves it out."""

    __tablename__ = "tool_servers"

    user_id: Mapped[UserId]
    name: Mapped[str]
    url: Mapped[str | None] = mapped_column(doc="Sealed. None for a program that the operator has set up.")
    token: Mapped[str | None] = mapped_column(doc="Sealed.")
    tools: Mapped[list[Json]] = mapped_column(JSONB, doc='Each is {"name", "description", "parameters", "reads_only"}.')
    allowed: Mapped[list[str]] = mapped_column(ARRAY(Text), default=list, doc="The tools that may run unasked.")
    created_at: Mapped[Stamp]
