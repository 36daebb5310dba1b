"""Consent to the web, documents, research and tool servers."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.add_column("users", sa.Column("web", sa.Boolean(), nullable=False, server_default=sa.false()))
