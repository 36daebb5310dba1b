"""Joining a note, leaving it, and removing a member. Nobody who goes takes anything from the others."""

from uuid import UUID

from sqlalchemy import delete
from sqlalchemy.orm import Session

from novaberg_app.agents.notes import choices
from novaberg_app.errors import Conflict, Forbidden, NotFound, because
from novaberg_app.recall.index import Index
from novaberg_app.store import invitations
from novaberg_app.store.database import lock_user
from novaberg_app.store.models.notes import InvitationRow, NoteMemberRow, NoteRow
from novaberg_app.store.note_members import lock_notes, members_of, others_in

MAX_MEMBERS = 20


def join(db: Session, index: Index, user_id: UUID, invitation: InvitationRow) -> NoteRow:
    """Spend the invitation, and make the user a member of its note. A refusal leaves the invitation open."""
    if invitation.note_id is None:
        raise Conflict(code="no_note_to_join")
    lock_user(db, user_id)
    lock_notes(db, NoteRow.id == invitation.note_id)
    note = db.get(NoteRow, invitation.note_id, populate_existing=True)
    if note is None:
        raise NotFound(code="unknown_invitation")
    members = members_of(db, [note])[note.id]
    if any(member.user_id == user_id for member in members):
        raise Conflict(code="already_member")
    if len(members) >= MAX_MEMBERS:
        raise Conflict(because("too_many_members", most=MAX_MEMBERS), code="too_many_members")
    invitations.spend(db, invitation)
    db.add(NoteMemberRow(user_id=user_id, note_id=note.id))
    note.was_shared = True
    # A choice among the other notes of this name says nothing about the new one.
    choices.forget(db, user_id, choices.namesakes(db, user_id, note))
    index.put_note(db, note)
    return note


def leave(db: Session, index: Index, note: NoteRow, user_id: UUID) -> None:
    """End a membership. An owner is followed by whoever joined first. The caller holds the note's lock."""
    others = others_in(db, note, user_id)
    if not others:
        raise Conflict(code="last_member")
    if note.user_id == user_id:
        note.user_id = others[0].user_id
    db.execute(
        delete(NoteMemberRow).where(
            NoteMemberRow.note_id == note.id, NoteMemberRow.user_id.in_([user_id, note.user_id])
        )
    )
    db.execute(delete(InvitationRow).where(InvitationRow.note_id == note.id, InvitationRow.user_id == user_id))
    choices.forget(db, user_id, [note])
    index.drop_note(db, note.id, user_id)


def remove(db: Session, index: Index, note: NoteRow, member_id: str, asked_by: UUID) -> None:
    """Remove a member: oneself, or as the owner anybody. The caller holds the note's lock."""
    member = next((each for each in members_of(db, [note])[note.id] if each.id == member_id), None)
    if member is None:
        raise NotFound("This note has no member with this id.")
    if member.user_id != asked_by:
        if note.user_id != asked_by:
            raise Forbidden(code="only_the_owner")
        # They may know a code that somebody else has made.
        db.execute(delete(InvitationRow).where(InvitationRow.note_id == note.id))
    leave(db, index, note, member.user_id)
