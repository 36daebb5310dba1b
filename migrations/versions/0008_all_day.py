"""Channels with their outbox and inbox, nagging reminders, greetings, and notices of every change."""

from datetime import datetime
from uuid import UUID

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0008"
down_revision = "0007"

_WATCHED = ("notes", "events", "facts", "memories", "directives", "goals", "characters", "channels", "notifications")


def _refers(name: str, table: str, *, nullable: bool = False) -> sa.Column[UUID]:
    return sa.Column(name, sa.Uuid(), sa.ForeignKey(f"{table}.id", ondelete="CASCADE"), nullable=nullable, index=True)


def _moment(name: str, *, now: bool = False) -> sa.Column[datetime]:
    return sa.Column(name, sa.DateTime(timezone=True), server_default=sa.func.now() if now else None, nullable=not now)


def upgrade() -> None:
    op.add_column("keys", _refers("made_by", "keys", nullable=True))
    op.add_column("keys", _moment("used_at"))
    op.add_column("events", sa.Column("nag_minutes", sa.Integer()))
    op.add_column("characters", sa.Column("greeting", sa.Text(), server_default="", nullable=False))
    op.create_index("ix_turns_character_id_at_seq", "turns", ["character_id", "at", "seq"])
    _add_channels()
    _add_notices()


def _add_channels() -> None:
    op.create_table(
        "server_secrets", sa.Column("name", sa.Text(), primary_key=True), sa.Column("value", sa.Text(), nullable=False)
    )
    op.create_table(
        "channels",
        sa.Column("id", sa.Uuid(), primary_key=True),
        _refers("user_id", "users"),
        _refers("key_id", "keys", nullable=True),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("address", sa.Text(), index=True),
        sa.Column("details", JSONB(), nullable=False),
        sa.Column("error", sa.Text()),
        _moment("created_at", now=True),
    )
    op.add_column("notifications", _refers("channel_id", "channels", nullable=True))
    op.add_column("notifications", sa.Column("state", sa.Text(), server_default="pending", nullable=False))
    op.add_column("notifications", sa.Column("parts_sent", sa.Integer(), server_default="0", nullable=False))
    op.add_column("notifications", sa.Column("error", sa.Text()))
    op.add_column("notifications", _moment("created_at", now=True))
    op.create_index("ix_notifications_owed", "notifications", ["try_after"], postgresql_where="state = 'pending'")
    op.create_table(
        "arrivals",
        sa.Column("id", sa.Uuid(), primary_key=True),
        _refers("channel_id", "channels"),
        sa.Column("key", sa.Text(), nullable=False, unique=True),
        sa.Column("content", JSONB(none_as_null=True)),
        sa.Column("tries", sa.Integer(), nullable=False),
        _moment("try_after", now=True),
        _moment("created_at", now=True),
    )


def _add_notices() -> None:
    op.execute("""
        CREATE FUNCTION tell_of_change() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN
            PERFORM pg_notify('changes', coalesce(NEW.user_id, OLD.user_id) || ' ' || TG_ARGV[0]);
            RETURN NULL;
        END $$;
        CREATE FUNCTION tell_of_user() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN
            PERFORM pg_notify('changes', NEW.id || ' ' || TG_ARGV[0]);
            RETURN NULL;
        END $$;
        CREATE TRIGGER tell_of_turn AFTER UPDATE OF last_seq ON users
            FOR EACH ROW EXECUTE FUNCTION tell_of_user('new_turn');
        CREATE TRIGGER tell_of_settings
            AFTER UPDATE OF name, timezone, language, impulses, quiet_from, quiet_until, default_alarm_minutes ON users
            FOR EACH ROW EXECUTE FUNCTION tell_of_user('me');
        CREATE TRIGGER tell_of_change AFTER DELETE OR UPDATE OF superseded ON turns
            FOR EACH ROW EXECUTE FUNCTION tell_of_change('turns');
        CREATE TRIGGER tell_of_change AFTER INSERT OR DELETE ON keys
            FOR EACH ROW EXECUTE FUNCTION tell_of_change('keys');
    """)
    for table in _WATCHED:
        columns = " OF name, persona, shares_data, greeting" if table == "characters" else ""
        op.execute(f"""
            CREATE TRIGGER tell_of_change AFTER INSERT OR DELETE OR UPDATE{columns} ON {table}
            FOR EACH ROW EXECUTE FUNCTION tell_of_change('{"channels" if table == "notifications" else table}')
        """)
