"""Who may see a note. Every look-up of a user's notes goes through here."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID, uuid5

from sqlalchemy import ColumnElement, Select, or_, select, union_all
from sqlalchemy.orm import Session

from novaberg_app.errors import NotFound
from novaberg_app.store.database import lock_user
from novaberg_app.store.models.notes import NoteMemberRow, NoteRow
from novaberg_app.store.models.people import UserRow


@dataclass(frozen=True)
class Member:
    id: str
    user_id: UUID
    name: str
    owner: bool


def member_id(note_id: UUID, user_id: UUID) -> str:
    """Return the id under which a user appears in one note. It tells the others nothing about the account."""
    return str(uuid5(note_id, str(user_id)))


def visible_to(user_id: UUID) -> ColumnElement[bool]:
    # As a union, since Postgres would answer an OR of the two by reading everybody's notes.
    own = select(NoteRow.id).where(NoteRow.user_id == user_id).correlate(None)
    return NoteRow.id.in_(union_all(own, select(NoteMemberRow.note_id).where(NoteMemberRow.user_id == user_id)))


def visible_notes(user_id: UUID) -> Select[NoteRow]:
    return select(NoteRow).where(visible_to(user_id))


def find_note(db: Session, user_id: UUID, note_id: UUID | None) -> NoteRow | None:
    return db.scalar(visible_notes(user_id).where(NoteRow.id == note_id).execution_options(populate_existing=True))


def lock_note(db: Session, user_id: UUID, note_id: UUID | None) -> NoteRow | None:
    """Return the note, and keep other members from changing it or its members until the transaction ends."""
    lock_user(db, user_id)
    # All shared notes in one order, or two members who each undo writes to two lists could wait for each other.
    lock_notes(db, visible_to(user_id), or_(NoteRow.id == note_id, NoteRow.was_shared))
    # A statement of its own sees a removal that was committed while this one waited.
    return find_note(db, user_id, note_id)


def lock_notes(db: Session, *which: ColumnElement[bool]) -> None:
    """Lock these notes, and before that keep their members' accounts from being deleted.

    Deleting an account takes its row first and its notes second. The other order here would be a deadlock.
    """
    ids = select(NoteRow.id).where(*which)
    members = union_all(
        select(NoteRow.user_id).where(*which), select(NoteMemberRow.user_id).where(NoteMemberRow.note_id.in_(ids))
    )
    db.execute(select(UserRow.id).where(UserRow.id.in_(members)).with_for_update(read=True, key_share=True))
    db.execute(ids.order_by(NoteRow.id).with_for_update(key_share=True))


def required(note: NoteRow | None) -> NoteRow:
    """Return the note. Somebody else's is as absent as one that never was."""
    if note is None:
        raise NotFound("There is no note with this id.")
    return note


def members_of(db: Session, notes: Sequence[NoteRow]) -> dict[UUID, list[Member]]:
    """Return each note's members by its id: the owner, and then the others as they joined."""
    ids = [note.id for note in notes]
    owners = select(NoteRow.id, UserRow.id, UserRow.name).join(UserRow).where(NoteRow.id.in_(ids))
    joined = select(NoteMemberRow.note_id, UserRow.id, UserRow.name).join(UserRow).where(NoteMemberRow.note_id.in_(ids))
    members: dict[UUID, list[Member]] = {id: [] for id in ids}
    for query in (owners, joined.order_by(NoteMemberRow.joined_at, NoteMemberRow.id)):
        for note_id, user_id, name in db.execute(query):
            members[note_id].append(Member(member_id(note_id, user_id), user_id, name, query is owners))
    return members


def others_in(db: Session, note: NoteRow, user_id: UUID) -> list[Member]:
    members = members_of(db, [note])[note.id] if note.was_shared else []
    return [member for member in members if member.user_id != user_id]


def readers_of(db: Session, note: NoteRow) -> Sequence[UserRow]:
    """Return the members in whose recall the note belongs."""
    joined = db.scalars(select(NoteMemberRow.user_id).where(NoteMemberRow.note_id == note.id)).all()
    # One who has only just joined may be deleting their account, and then waits for this note's lock.
    query = select(UserRow).where(UserRow.id.in_([note.user_id, *joined]))
    return db.scalars(query.with_for_update(read=True, key_share=True, skip_locked=True)).all()
