"""Remembers which note a user means, where several have one name."""

from collections.abc import Sequence
from uuid import UUID

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from novaberg_app.language.names import same_name
from novaberg_app.store.models.notes import NoteChoiceRow, NoteRow
from novaberg_app.store.note_members import visible_notes


def chosen_ids(db: Session, user_id: UUID) -> set[UUID]:
    return set(db.scalars(select(NoteChoiceRow.note_id).where(NoteChoiceRow.user_id == user_id)))


def as_chosen(db: Session, user_id: UUID, notes: list[NoteRow]) -> list[NoteRow]:
    """Leave out the notes whose namesake among these the user has chosen."""
    ids = chosen_ids(db, user_id) if len(notes) > 1 else set()
    titles = [note.title for note in notes if note.id in ids]
    return [note for note in notes if note.id in ids or not any(same_name(note.title, title) for title in titles)]


def namesakes(db: Session, user_id: UUID, note: NoteRow) -> list[NoteRow]:
    """Return the user's notes with this one's name, itself included."""
    return [each for each in db.scalars(visible_notes(user_id)) if same_name(each.title, note.title)]


def remember(db: Session, user_id: UUID, note: NoteRow) -> None:
    forget(db, user_id, namesakes(db, user_id, note))
    db.add(NoteChoiceRow(user_id=user_id, note_id=note.id))


def forget(db: Session, user_id: UUID, notes: Sequence[NoteRow]) -> None:
    named = NoteChoiceRow.note_id.in_([note.id for note in notes])
    db.execute(delete(NoteChoiceRow).where(NoteChoiceRow.user_id == user_id, named))
