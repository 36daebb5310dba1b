"""Putting an archive's rows into an account. Rows that are already there stay as they are."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from sqlalchemy import delete, exists, func, select, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from novaberg_app.agents.capabilities import CAPABILITIES
from novaberg_app.agents.notes.archive import imported_notes, imported_write
from novaberg_app.facts.upgrade import adopt, join_histories
from novaberg_app.formats.archive_layout import SECTIONS
from novaberg_app.recall.index import Document, Index
from novaberg_app.store.characters import NOVA, free_slug
from novaberg_app.store.forgotten import forgotten_among
from novaberg_app.store.models.actions import DirectiveRow
from novaberg_app.store.models.base import Json, Row
from novaberg_app.store.models.facts import FactRow, FactSourceRow
from novaberg_app.store.models.inner_life import GoalRow, ProfileRow
from novaberg_app.store.models.memory import ForgottenRow, MemoryRow
from novaberg_app.store.models.notes import NoteRow
from novaberg_app.store.models.people import CharacterRow, UserRow
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.store.models.work import PendingWriteRow
from novaberg_app.store.snapshots import assign, typed
from novaberg_app.store.turns import reserve_seqs


def restore(db: Session, index: Index, user_id: UUID, part: str, records: Sequence[Json]) -> int:
    """Return how many were new. The caller holds the user's lock."""
    if part == "settings":
        return _settings(db, user_id, records[0])
    table = SECTIONS[part].table
    rows = [typed(table, record) | {"user_id": user_id} for record in records]
    if table is NoteRow:
        rows = imported_notes(db, user_id, rows)
    if table is PendingWriteRow:
        rows = [imported_write(row) if row["store"] == "notes" else row for row in rows]
    known = set(db.scalars(select(table.id).where(table.id.in_([row["id"] for row in rows]))))
    if table is CharacterRow:
        return sum(_character(db, row, row["id"] in known) for row in rows)
    known |= forgotten_among(db, [row["id"] for row in rows])
    if table is ProfileRow and db.scalar(select(exists().where(ForgottenRow.user_id == user_id))):
        # It may sum up what was forgotten since, and the next pause builds it anew.
        return 0
    rows = _with_parents(db, user_id, table, [row for row in rows if row["id"] not in known])
    if table is TurnRow:
        _renumber(db, user_id, rows)
    if table is GoalRow:
        rows = [row for row in rows if not _has_twin(db, row)]
    added: list[Row] = []
    for row in rows:
        if new := db.scalar(insert(table).values(row).on_conflict_do_nothing().returning(table)):
            added.append(new)
    _rebuild_derived(db, index, added)
    # Archives of version 1 have no sentences, and their statements no `part_of`.
    adopt(db, index, [row for row in added if isinstance(row, FactRow) and not row.text])
    statements = [row for row in added if isinstance(row, FactSourceRow)]
    join_histories(db, index, statements, by_attribute=all("part_of" not in record for record in records))
    return len(added)


def _settings(db: Session, user_id: UUID, settings: Json) -> int:
    """An account that is already in use keeps its own."""
    user = db.get_one(UserRow, user_id)
    if user.last_seq:
        return 0
    assign(user, settings | {"guessed": []})
    return 1


def _character(db: Session, row: Json, known: bool) -> bool:
    """The archive's Nova is remapped onto the account's, and takes her place if she is still unused."""
    if not known:
        db.execute(insert(CharacterRow).values(row | {"slug": free_slug(db, row["user_id"], row["slug"])}))
        return True
    mine = (CharacterRow.id == row["id"], CharacterRow.user_id == row["user_id"], CharacterRow.slug == NOVA)
    unused = [~exists().where(table.character_id == row["id"]) for table in (TurnRow, MemoryRow, DirectiveRow)]
    replaced = update(CharacterRow).where(*mine, *unused, CharacterRow.created_at != row.get("created_at"))
    if db.scalar(replaced.values(row | {"slug": NOVA}).returning(CharacterRow.id)) is None:
        return False
    db.execute(delete(GoalRow).where(GoalRow.character_id == row["id"], GoalRow.origin == "persona"))
    return True


def _with_parents(db: Session, user_id: UUID, table: type[Row], rows: list[Json]) -> list[Json]:
    """Only rows that refer to this user's own. A parent may have been skipped as a double, or forgotten meanwhile."""
    for foreign in table.__table__.foreign_keys:
        name, parent = foreign.parent.name, foreign.column.table
        if name == "user_id":
            continue
        wanted = {row.get(name) for row in rows} - {None}
        there: set[Any] = {
            None,
            *db.scalars(select(parent.c.id).where(parent.c.id.in_(wanted), parent.c.user_id == user_id)),
        }
        kept = []
        for row in rows:
            if row.get(name) in there or foreign.ondelete == "SET NULL":
                kept.append(row if row.get(name) in there else row | {name: None})
                if parent is table.__table__ and not _is_double(db, row):
                    there.add(row["id"])
        rows = kept
    return rows


def _is_double(db: Session, row: Json) -> bool:
    if not row.get("external_id"):
        return False
    return bool(
        db.scalar(
            select(
                exists().where(TurnRow.character_id == row["character_id"], TurnRow.external_id == row["external_id"])
            )
        )
    )


def _renumber(db: Session, user_id: UUID, rows: list[Json]) -> None:
    """Turns keep their numbers in an empty account. In any other they follow those that are there."""
    last = reserve_seqs(db, user_id, 0).start - 1
    for row in rows:
        row["seq"] = last = max(row["seq"], last + 1)
    db.execute(update(UserRow).where(UserRow.id == user_id).values(last_seq=func.greatest(UserRow.last_seq, last)))


def _has_twin(db: Session, goal: Json) -> bool:
    return bool(
        db.scalar(select(exists().where(GoalRow.character_id == goal["character_id"], GoalRow.text == goal["text"])))
    )


def _rebuild_derived(db: Session, index: Index, rows: Sequence[Row]) -> None:
    documents = []
    for row in rows:
        if isinstance(row, TurnRow) and not (row.superseded or row.hidden):
            documents.append(Document.of_turn(row.to_turn(), row.user_id, row.character_id))
        documents += filter(None, (capability.restored(row) for capability in CAPABILITIES.values()))
    index.add(db, documents)
