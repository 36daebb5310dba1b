"""One-time codes that let somebody join a note or open an account. Only a code's digest is stored."""

import re
import secrets
from datetime import timedelta
from uuid import UUID

from sqlalchemy import ColumnElement, Select, delete, func, or_, select
from sqlalchemy.orm import Session

from novaberg_app.errors import Conflict, NotFound, because
from novaberg_app.store.accounts import digest_of
from novaberg_app.store.models.notes import InvitationRow, NoteRow
from novaberg_app.store.note_members import visible_to

LIFETIME = timedelta(days=7)
MAX_OPEN = 50

# No two of them look alike. Sixteen hold 78 bits, which nobody guesses at any rate of requests.
_LETTERS = "23456789ABCDEFGHJKMNPQRSTVWXYZ"
_GROUPS, _GROUP_LENGTH = 4, 4
_IN_LINK = "#join="


def create(db: Session, user_id: UUID, note_id: UUID | None, *, opens_account: bool) -> tuple[InvitationRow, str]:
    """Return a new invitation and its code. The caller holds the user's lock."""
    theirs = InvitationRow.user_id == user_id
    db.execute(delete(InvitationRow).where(theirs, ~_is_open()))
    if db.scalars(select(func.count()).where(theirs)).one() >= MAX_OPEN:
        raise Conflict(because("too_many_invitations", most=MAX_OPEN), code="too_many_invitations")
    code = "-".join("".join(secrets.choice(_LETTERS) for _ in range(_GROUP_LENGTH)) for _ in range(_GROUPS))
    expires_at = db.scalar(select(func.now() + LIFETIME))
    row = InvitationRow(
        user_id=user_id, note_id=note_id, opens_account=opens_account, digest=_digest(code), expires_at=expires_at
    )
    db.add(row)
    db.flush()
    return row, code


def link_for(code: str, base_url: str) -> str:
    """Put the code into the fragment, which reaches no log and which link previews do not spend."""
    return f"{base_url}/{_IN_LINK}{code}"


def find(db: Session, code: str) -> InvitationRow:
    """Return the open invitation with this code, however it was typed, or with this link."""
    row = db.scalar(select(InvitationRow).where(InvitationRow.digest == _digest(code), _is_open()))
    if row is None:
        raise NotFound(code="unknown_invitation")
    return row


def spend(db: Session, invitation: InvitationRow) -> None:
    """Use it up. Of two who try at once, the second is refused."""
    if db.scalar(delete(InvitationRow).where(InvitationRow.id == invitation.id).returning(InvitationRow.id)) is None:
        raise NotFound(code="unknown_invitation")


def open_invitations(user_id: UUID) -> Select[InvitationRow]:
    """Select those that the user has made, and those to any note of theirs."""
    to_their_notes = InvitationRow.note_id.in_(select(NoteRow.id).where(visible_to(user_id)))
    return select(InvitationRow).where(or_(InvitationRow.user_id == user_id, to_their_notes), _is_open())


def _is_open() -> ColumnElement[bool]:
    return InvitationRow.expires_at > func.now()


def _digest(code: str) -> str:
    return digest_of(re.sub(r"[\W_]", "", code.rpartition(_IN_LINK)[2]).upper())
