"""The totals of each node count tokens."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    for name in ("tokens_read", "tokens_written"):
        op.add_column("node_totals", sa.Column(name, sa.BigInteger(), nullable=False, server_default="0"))
