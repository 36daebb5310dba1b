"""Memories, facts and the search index."""

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    pass
