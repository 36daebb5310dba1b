"""Consent to the web, documents, research and tool servers."""

from typing import Any

import sqlalchemy as sa
from alembic import op
from pgvector.sqlalchemy import HALFVEC
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    for table, name in (("users", "web"), ("users", "web_decided"), ("turns", "outside")):
        op.add_column(table, sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("turns", sa.Column("attachments", sa.ARRAY(sa.Uuid()), nullable=False, server_default="{}"))
    _add_documents()
    _add_research_and_tools()
    for table, name in (("documents", "documents"), ("research", "research"), ("tool_servers", "tools")):
        op.execute(
            f"CREATE TRIGGER tell_of_change AFTER INSERT OR DELETE OR UPDATE ON {table} "
            f"FOR EACH ROW EXECUTE FUNCTION tell_of_change('{name}')"
        )


def _add_documents() -> None:
    op.create_table(
        "documents",
        _id(),
        _parent("user", "users", index=False),
        *_required(sa.Text(), "title", "file_name", "format", "digest", "embedder"),
        *_required(sa.Integer(), "size", "pages", "pages_read", "pages_indexed"),
        *(sa.Column(name, sa.Text()) for name in ("url", "error")),
        *_required(sa.DateTime(timezone=True), "created_at"),
    )
    op.create_index("ix_documents_user_id_digest", "documents", ["user_id", "digest"], unique=True)
    contents = {"document_parts": _required(sa.LargeBinary(), "data"), "document_pages": _required(sa.Text(), "text")}
    for table, content in contents.items():
        owners = (_parent("user", "users"), _parent("document", "documents", index=False))
        op.create_table(table, _id(), *owners, *_required(sa.Integer(), "number"), *content)
        op.create_index(f"ix_{table}_document_id_number", table, ["document_id", "number"], unique=True)
    op.create_table(
        "passages",
        sa.Column("id", sa.BigInteger(), sa.Identity(), primary_key=True),
        _parent("document", "documents", index=False),
        *_required(sa.Integer(), "page"),
        sa.Column("embedding", HALFVEC()),
        *_required(ARRAY(sa.Text()), "terms"),
        *_required(sa.Text(), "text"),
    )
    op.create_index("ix_passages_document_id_page", "passages", ["document_id", "page"])


def _add_research_and_tools() -> None:
    op.create_table(
        "research",
        _id(),
        _parent("user", "users"),
        _parent("character", "characters"),
        _parent("turn", "turns"),
        sa.Column("document_id", sa.Uuid(), sa.ForeignKey("documents.id", ondelete="CASCADE"), index=True),
        *_required(sa.Text(), "question", "language", "status"),
        *_required(sa.Integer(), "round"),
        *_required(JSONB(), "steps"),
        sa.Column("note_id", sa.Uuid()),
        *_required(sa.DateTime(timezone=True), "created_at"),
    )
    op.create_table(
        "tool_servers",
        _id(),
        _parent("user", "users"),
        *_required(sa.Text(), "name"),
        *(sa.Column(name, sa.Text()) for name in ("url", "token")),
        *_required(JSONB(), "tools"),
        *_required(sa.ARRAY(sa.Text()), "allowed"),
        *_required(sa.DateTime(timezone=True), "created_at"),
    )


def _id() -> sa.Column[Any]:
    return sa.Column("id", sa.Uuid(), primary_key=True)


def _parent(name: str, table: str, index: bool = True) -> sa.Column[Any]:
    key = sa.ForeignKey(f"{table}.id", ondelete="CASCADE")
    return sa.Column(f"{name}_id", sa.Uuid(), key, nullable=False, index=index)


def _required(kind: sa.types.TypeEngine[Any], *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]
