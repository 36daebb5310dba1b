"""Facts as sentences, and people as rows. The service words the stored facts when it starts: see facts/adoption.py."""

from uuid import UUID

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import ARRAY

revision = "0010"
down_revision = "0009"

# Until now an attribute said whether a second value ends the first. Where none was ended, the statement says so now.
_KEEP_SEVERAL_VALUES = """
    UPDATE fact_sources AS source SET beside = true FROM facts AS fact
    WHERE fact.id = source.fact_id AND fact.attribute NOT IN ('name', 'age', 'birthday', 'residence', 'job', 'employer')
        AND NOT EXISTS (
            SELECT FROM facts AS other
            WHERE other.user_id = fact.user_id AND other.slot = fact.slot AND other.valid_to = source.at)
"""
_READ_CHATS_AGAIN = """
    INSERT INTO jobs (id, kind, key, user_id, character_id, status, step, attempt, failures, state)
    SELECT gen_random_uuid(), 'study', 'study:' || id, user_id, id, 'queued', 0, 0, 0, '{"unasked": true}'
    FROM characters WHERE EXISTS (SELECT FROM turns WHERE character_id = characters.id AND origin = 'chat')
    ON CONFLICT DO NOTHING
"""


def _refers(name: str, table: str, *, nullable: bool = False, ondelete: str = "CASCADE") -> sa.Column[UUID]:
    return sa.Column(name, sa.Uuid(), sa.ForeignKey(f"{table}.id", ondelete=ondelete), nullable=nullable, index=True)


def upgrade() -> None:
    op.create_table(
        "people",
        sa.Column("id", sa.Uuid(), primary_key=True),
        _refers("user_id", "users"),
        _refers("character_id", "characters", nullable=True),
        *(sa.Column(name, sa.Text(), nullable=name == "relation") for name in ("name", "kind", "relation", "of")),
        *(sa.Column(name, ARRAY(sa.Text()), nullable=False) for name in ("other_names", "former_names", "keys")),
        sa.Column("first_at", sa.DateTime(timezone=True), nullable=False),
    )
    op.create_table(
        "mentions",
        sa.Column("id", sa.Uuid(), primary_key=True),
        _refers("user_id", "users"),
        _refers("person_id", "people"),
        _refers("fact_id", "facts", nullable=True),
        _refers("turn_id", "turns", nullable=True),
    )
    op.add_column("facts", sa.Column("text", sa.Text(), server_default="", nullable=False))
    op.add_column("facts", sa.Column("kind", sa.Text(), server_default="other", nullable=False))
    op.add_column("facts", _refers("person_id", "people", nullable=True, ondelete="SET NULL"))
    op.create_index("ix_facts_unworded", "facts", ["user_id"], postgresql_where=sa.text("text = ''"))
    op.add_column("fact_sources", sa.Column("part_of", sa.Uuid(), index=True))
    op.add_column("turns", sa.Column("in_play", sa.Boolean()))
    op.execute(_KEEP_SEVERAL_VALUES)
    op.execute("UPDATE turns SET studied = false WHERE studied")
    op.execute(_READ_CHATS_AGAIN)
