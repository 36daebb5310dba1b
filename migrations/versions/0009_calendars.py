"""Calendar subscriptions, the origins of imported events, and notices of work that is owed."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0009"
down_revision = "0008"

_SHOWN = "title description location all_day timezone starts_at ends_at rrule exceptions remind_seconds_before done"


def upgrade() -> None:
    _add_calendars()
    _count_changes_of_events()
    op.add_column("imports", sa.Column("changes", JSONB(), server_default="{}", nullable=False))
    op.add_column("import_batches", sa.Column("character_id", sa.Uuid()))
    op.execute("""
        CREATE FUNCTION tell_of_work() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN
            PERFORM pg_notify('changes', 'workers ' || TG_TABLE_NAME);
            RETURN NULL;
        END $$;
        CREATE TRIGGER tell_of_work AFTER INSERT ON jobs FOR EACH ROW EXECUTE FUNCTION tell_of_work();
        CREATE TRIGGER tell_of_retry AFTER UPDATE OF status ON jobs
            FOR EACH ROW WHEN (OLD.status = 'failed') EXECUTE FUNCTION tell_of_work();
        CREATE TRIGGER tell_of_work AFTER INSERT ON arrivals FOR EACH ROW EXECUTE FUNCTION tell_of_work();
        CREATE TRIGGER tell_of_change AFTER INSERT OR DELETE OR UPDATE OF name, synced_at, error ON calendars
            FOR EACH ROW EXECUTE FUNCTION tell_of_change('calendars');
    """)


def _add_calendars() -> None:
    op.create_table(
        "calendars",
        sa.Column("id", sa.Uuid(), primary_key=True),
        sa.Column("user_id", sa.Uuid(), sa.ForeignKey("users.id", ondelete="CASCADE"), nullable=False, index=True),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("name", "url")),
        *(sa.Column(name, sa.Text()) for name in ("username", "password", "error")),
        *(sa.Column(name, JSONB(), nullable=False) for name in ("validators", "skipped")),
        *(sa.Column(name, sa.DateTime(timezone=True)) for name in ("checked_at", "synced_at")),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
    )
    subscription = sa.ForeignKey("calendars.id", ondelete="CASCADE")
    op.add_column("events", sa.Column("calendar_id", sa.Uuid(), subscription, index=True))
    op.create_table(
        "event_origins",
        sa.Column("id", sa.Uuid(), primary_key=True),
        sa.Column("user_id", sa.Uuid(), sa.ForeignKey("users.id", ondelete="CASCADE"), nullable=False),
        sa.Column("event_id", sa.Uuid(), nullable=False),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("family", "part", "calendar", "modified")),
        sa.Column("digests", JSONB(), nullable=False),
        sa.Column("sequence", sa.Integer(), nullable=False),
        sa.Column("cancelled", sa.Boolean(), nullable=False),
    )
    op.create_index("ix_event_origins_user_id_family", "event_origins", ["user_id", "family"])


def _count_changes_of_events() -> None:
    op.add_column("events", sa.Column("sequence", sa.Integer(), server_default="0", nullable=False))
    op.add_column("events", sa.Column("changed_at", sa.DateTime(timezone=True)))
    old, new = (", ".join(f"{row}.{name}" for name in _SHOWN.split()) for row in ("OLD", "NEW"))
    # DTSTAMP is exact to the second, and has to differ also after two changes within one.
    op.execute(f"""
        CREATE FUNCTION count_change() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN
            NEW.sequence = OLD.sequence + 1;
            NEW.changed_at = greatest(now(), coalesce(OLD.changed_at, OLD.created_at) + interval '1 second');
            RETURN NEW;
        END $$;
        CREATE TRIGGER count_change BEFORE UPDATE ON events
            FOR EACH ROW WHEN (({old}) IS DISTINCT FROM ({new})) EXECUTE FUNCTION count_change();
    """)
