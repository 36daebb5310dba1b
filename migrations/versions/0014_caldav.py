"""Calendars that are written to, their entries, and what an event last agreed on with its server."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    for name in ("writable", "is_default", "read_only"):
        op.add_column("calendars", sa.Column(name, sa.Boolean(), server_default=sa.false(), nullable=False))
    op.add_column("calendars", sa.Column("rings", sa.Text(), server_default="both", nullable=False))
    op.add_column("calendars", sa.Column("error_code", sa.Text()))
    op.create_index("ix_calendars_default", "calendars", ["user_id"], unique=True, postgresql_where="is_default")
    op.add_column("events", sa.Column("agreed", JSONB()))
    op.add_column("events", sa.Column("conflicts", JSONB(), server_default="[]", nullable=False))
    op.create_table(
        "calendar_entries",
        sa.Column("id", sa.Uuid(), primary_key=True),
        sa.Column("user_id", sa.Uuid(), sa.ForeignKey("users.id", ondelete="CASCADE"), nullable=False),
        sa.Column("calendar_id", sa.Uuid(), sa.ForeignKey("calendars.id", ondelete="CASCADE"), nullable=False),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("name", "uid", "text")),
        *(sa.Column(name, sa.Text()) for name in ("etag", "error", "error_code")),
        sa.Column("event_id", sa.Uuid(), index=True),
        sa.Column("copies", ARRAY(sa.Uuid()), nullable=False),
        sa.Column("was_here_first", sa.Boolean(), nullable=False),
        *(sa.Column(name, JSONB(), nullable=False) for name in ("unanswered", "skipped")),
        sa.Column("try_after", sa.DateTime(timezone=True)),
        sa.Column("tries", sa.Integer(), nullable=False),
    )
    op.create_index("ix_calendar_entries_calendar_id_name", "calendar_entries", ["calendar_id", "name"], unique=True)
    op.create_index("ix_calendar_entries_user_id_uid", "calendar_entries", ["user_id", "uid"])
    op.create_index(
        "ix_calendar_entries_owed", "calendar_entries", ["try_after"], postgresql_where="try_after IS NOT NULL"
    )
    op.execute("""
        CREATE TRIGGER tell_of_work AFTER INSERT OR UPDATE OF try_after ON calendar_entries
            FOR EACH ROW WHEN (NEW.try_after IS NOT NULL) EXECUTE FUNCTION tell_of_work();
        CREATE TRIGGER tell_of_change AFTER UPDATE ON calendar_entries FOR EACH ROW
            WHEN ((OLD.try_after IS NULL, OLD.error) IS DISTINCT FROM (NEW.try_after IS NULL, NEW.error))
            EXECUTE FUNCTION tell_of_change('calendars');
        CREATE TRIGGER tell_of_choice AFTER UPDATE OF is_default, rings ON calendars
            FOR EACH ROW EXECUTE FUNCTION tell_of_change('calendars');
    """)
