"""Notes with members, items with ids, and invitations."""

import json
from typing import Any
from uuid import uuid4, uuid5

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.add_column("notes", sa.Column("was_shared", sa.Boolean(), server_default=sa.false(), nullable=False))
    joined_at = sa.Column("joined_at", sa.DateTime(timezone=True), server_default=sa.func.now(), nullable=False)
    _create("note_members", joined_at, unique=("note_id", "user_id"))
    _create("note_choices", unique=("note_id", "user_id"))
    _create(
        "invitations",
        sa.Column("opens_account", sa.Boolean(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        unique=("digest",),
    )
    _identify_items()
    _add_notices()
    _add_handover()


def _create(table: str, *columns: sa.Column[Any], unique: tuple[str, ...]) -> None:
    parents = {"user_id": "users.id", "note_id": "notes.id"}
    op.create_table(
        table,
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("user_id", sa.Uuid(), nullable=False),
        sa.Column("note_id", sa.Uuid(), nullable=table == "invitations"),
        *columns,
        *(
            sa.ForeignKeyConstraint([name], [parent], name=op.f(f"fk_{table}_{name}"), ondelete="CASCADE")
            for name, parent in parents.items()
        ),
        sa.PrimaryKeyConstraint("id", name=op.f(f"pk_{table}")),
        sa.UniqueConstraint(*unique, name=op.f(f"uq_{table}_{'_'.join(unique)}")),
    )
    for name in parents:
        op.create_index(op.f(f"ix_{table}_{name}"), table, [name])


def _identify_items() -> None:
    db = op.get_bind()
    save = sa.text("UPDATE notes SET items = CAST(:items AS jsonb) WHERE id = :id")
    for id, user_id, items in db.execute(sa.text("SELECT id, user_id, items FROM notes WHERE items <> '[]'")).all():
        owner = str(uuid5(id, str(user_id)))
        marked = [
            {"done": False} | item | {"id": str(uuid4()), "added_by": owner, "changed_by": owner} for item in items
        ]
        db.execute(save, {"id": id, "items": json.dumps(marked)})


def _add_notices() -> None:
    op.execute("""
        CREATE FUNCTION tell_members() RETURNS trigger LANGUAGE plpgsql AS $$
        DECLARE
            note uuid;
        BEGIN
            IF TG_TABLE_NAME = 'notes' THEN note := NEW.id; ELSE note := coalesce(NEW.note_id, OLD.note_id); END IF;
            PERFORM pg_notify('changes', user_id || ' ' || TG_ARGV[0]) FROM (
                SELECT user_id FROM notes WHERE id = note
                UNION SELECT user_id FROM note_members WHERE note_id = note
                UNION SELECT coalesce(OLD.user_id, NEW.user_id)) AS told;
            RETURN NULL;
        END $$;
        CREATE TRIGGER tell_members AFTER UPDATE ON notes
            FOR EACH ROW EXECUTE FUNCTION tell_members('notes');
        CREATE TRIGGER tell_members AFTER INSERT OR DELETE ON note_members
            FOR EACH ROW EXECUTE FUNCTION tell_members('notes');
        CREATE TRIGGER tell_members AFTER INSERT OR DELETE ON invitations
            FOR EACH ROW EXECUTE FUNCTION tell_members('invitations');
        CREATE TRIGGER tell_of_change AFTER INSERT OR DELETE ON note_choices
            FOR EACH ROW EXECUTE FUNCTION tell_of_change('notes');
    """)


def _add_handover() -> None:
    # In the database, so that erasing a user stays one DELETE, and no way of doing it can take a shared note along.
    op.execute("""
        CREATE FUNCTION hand_over_notes() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN
            PERFORM FROM notes WHERE user_id = OLD.id OR id IN (SELECT note_id FROM note_members WHERE user_id = OLD.id)
                ORDER BY id FOR NO KEY UPDATE;
            WITH heirs AS (
                DELETE FROM note_members WHERE id IN (
                    SELECT DISTINCT ON (note_id) member.id FROM note_members AS member JOIN notes ON notes.id = note_id
                    WHERE notes.user_id = OLD.id ORDER BY note_id, joined_at, member.id)
                RETURNING note_id, user_id)
            UPDATE notes SET user_id = heirs.user_id FROM heirs WHERE notes.id = heirs.note_id;
            RETURN OLD;
        END $$;
        CREATE TRIGGER hand_over_notes BEFORE DELETE ON users FOR EACH ROW EXECUTE FUNCTION hand_over_notes();
    """)
