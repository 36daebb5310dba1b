"""Pinned facts, facts that stand beside another, amended turns, and a record of what was forgotten."""

from uuid import UUID

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def _refers(name: str, table: str, *, nullable: bool = False) -> sa.Column[UUID]:
    return sa.Column(name, sa.Uuid(), sa.ForeignKey(f"{table}.id", ondelete="CASCADE"), nullable=nullable, index=True)


def upgrade() -> None:
    op.add_column("facts", sa.Column("pinned", sa.Boolean()))
    op.add_column("fact_sources", sa.Column("beside", sa.Boolean(), server_default=sa.false(), nullable=False))
    op.add_column(
        "fact_sources", sa.Column("leans_on", sa.Uuid(), sa.ForeignKey("turns.id", ondelete="SET NULL"), index=True)
    )
    op.add_column("turns", sa.Column("studied", sa.Boolean(), server_default=sa.false(), nullable=False))
    op.create_table(
        "amendments",
        sa.Column("id", sa.Uuid(), primary_key=True),
        _refers("user_id", "users"),
        _refers("turn_id", "turns"),
        _refers("source_id", "turns", nullable=True),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("old", sa.Text(), nullable=False),
        sa.Column("new", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
    )
    op.create_table(
        "forgotten",
        sa.Column("id", sa.Uuid(), primary_key=True),
        _refers("user_id", "users"),
        _refers("character_id", "characters", nullable=True),
        sa.Column("digest", sa.Text(), index=True),
    )
