"""The parts of a split series know each other, monthly series reach short months, and settings can be guesses."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import ARRAY

revision = "0011"
down_revision = "0010"

# A rule from a file keeps its meaning, and a counted one its dates.
_REACH_SHORT_MONTHS = """
    UPDATE events SET rrule = regexp_replace(rrule, ';BYMONTHDAY=\\d+', '') || CASE day
        WHEN 29 THEN ';BYMONTHDAY=28,29;BYSETPOS=-1' WHEN 30 THEN ';BYMONTHDAY=28,29,30;BYSETPOS=-1'
        ELSE ';BYMONTHDAY=-1' END
    FROM (
        SELECT id, coalesce(
            substring(rrule FROM 'BYMONTHDAY=(\\d+)')::int, extract(day FROM starts_at AT TIME ZONE timezone)) AS day
        FROM events
        WHERE uid IS NULL AND rrule ~ '^FREQ=MONTHLY(;(INTERVAL|UNTIL|BYMONTHDAY)=\\w+)*$'
            AND timezone IN (SELECT name FROM pg_timezone_names)
    ) AS monthly
    WHERE monthly.id = events.id AND day > 28
"""


def upgrade() -> None:
    op.add_column("events", sa.Column("series_id", sa.Uuid()))
    op.create_index(
        "ix_events_last_alarm_at", "events", ["last_alarm_at"], postgresql_where=sa.text("last_alarm_at IS NOT NULL")
    )
    op.add_column("users", sa.Column("guessed", ARRAY(sa.Text()), nullable=False, server_default="{}"))
    op.execute(_REACH_SHORT_MONTHS)
