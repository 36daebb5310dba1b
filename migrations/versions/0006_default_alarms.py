"""The default alarm of appointments, and the event that a turn is about."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("users", sa.Column("default_alarm_minutes", sa.Integer(), server_default="30"))
    # Events that are already stored keep the alarm that they have, or none.
    op.add_column("events", sa.Column("alarm_is_default", sa.Boolean(), server_default=sa.false(), nullable=False))
    op.add_column("turns", sa.Column("event_id", sa.Uuid()))
    op.execute(
        "UPDATE turns SET event_id = (plan #>> '{focus,id}')::uuid "
        "WHERE origin = 'reminder' AND plan #>> '{focus,id}' ~ '^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$'"
    )
