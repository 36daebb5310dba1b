"""Invitations to a note, and to an account."""

from uuid import UUID

from marshmallow import Schema, fields
from sqlalchemy.orm import Session

from novaberg_app.agents.notes import sharing
from novaberg_app.api.access import is_admin_key, open_to
from novaberg_app.api.context import api_blueprint, caller, services, transaction
from novaberg_app.api.paging import page
from novaberg_app.api.schemas.common import Moment, PageQuery, Text, choice, page_schema, timezone_field
from novaberg_app.api.schemas.note import NoteSchema, shown_note
from novaberg_app.errors import Forbidden, NotFound
from novaberg_app.store import accounts, invitations
from novaberg_app.store.database import lock_user
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.notes import InvitationRow, NoteRow
from novaberg_app.store.models.people import UserRow
from novaberg_app.store.note_members import lock_note, required

blueprint = api_blueprint("invitations", "Invitations to a note, and to an account")


class NoteInvitationSchema(Schema):
    admin_key = Text(1000, metadata={"description": "With it, somebody who has no account can open one."})


class AccountInvitationSchema(Schema):
    admin_key = Text(1000, required=True)


class InvitationSchema(Schema):
    id = fields.UUID(required=True)
    note_id = fields.UUID(required=True, allow_none=True)
    opens_account = fields.Boolean(required=True)
    created_at = Moment(required=True)
    expires_at = Moment(required=True)
    code = fields.String(metadata={"description": "Only in the answer that creates it. It works once."})
    url = fields.String(metadata={"description": "The same as a link to the page."})


class CodeSchema(Schema):
    code = Text(500, required=True, metadata={"description": "An invitation's code or link."})


class PreviewSchema(Schema):
    invited_by = fields.String(required=True)
    title = fields.String(required=True, allow_none=True, metadata={"description": "The note's, if it is to one."})
    opens_account = fields.Boolean(required=True)


class SignUpSchema(CodeSchema):
    name = Text(100, required=True)
    timezone = timezone_field(load_default="UTC")
    language = choice(accounts.LANGUAGES, load_default="en")


class NewAccountSchema(Schema):
    url = fields.String(required=True, metadata={"description": "A link that signs one browser in, once."})


@blueprint.post("/notes/<uuid:id>/invitations")
@blueprint.arguments(NoteInvitationSchema, required=False)
@blueprint.response(201, InvitationSchema)
def invite_to_note(given: Json, id: UUID) -> Json:
    """A code that lets one person join this note, within seven days"""
    with transaction() as db:
        return _invitation(db, required(lock_note(db, caller().user_id, id)).id, given.get("admin_key"))


@blueprint.post("/notes/join")
@blueprint.arguments(CodeSchema)
@blueprint.response(200, NoteSchema)
def join_note(given: Json) -> Json:
    """Become a member of the note that a code is for"""
    with transaction() as db:
        note = sharing.join(db, services().index, caller().user_id, invitations.find(db, given["code"]))
        return shown_note(db, note)


@blueprint.get("/invitations")
@blueprint.arguments(PageQuery, location="query")
@blueprint.response(200, page_schema(InvitationSchema))
def list_invitations(args: Json) -> Json:
    """Open invitations: yours, and those to your notes"""
    query = invitations.open_invitations(caller().user_id)
    with transaction() as db:
        rows, cursor = page(db, query, args, InvitationRow.created_at, InvitationRow.id)
    return {"items": rows, "next": cursor}


@blueprint.post("/invitations")
@blueprint.arguments(AccountInvitationSchema)
@blueprint.response(201, InvitationSchema)
def invite_to_account(given: Json) -> Json:
    """A code that lets one person open an account, and shares nothing"""
    with transaction() as db:
        lock_user(db, caller().user_id)
        return _invitation(db, None, given["admin_key"])


@blueprint.delete("/invitations/<uuid:id>")
@blueprint.response(204)
def withdraw_invitation(id: UUID) -> None:
    """Withdraw an invitation"""
    with transaction() as db:
        invitation = db.scalar(invitations.open_invitations(caller().user_id).where(InvitationRow.id == id))
        if invitation is None:
            raise NotFound("There is no open invitation with this id.")
        invitations.spend(db, invitation)


@blueprint.post("/invitations/preview")
@blueprint.doc(security=[])
@blueprint.arguments(CodeSchema)
@blueprint.response(200, PreviewSchema)
@open_to("anyone")
def preview_invitation(given: Json) -> Json:
    """Who invites, and to what; the code stays unused"""
    with transaction() as db:
        invitation = invitations.find(db, given["code"])
        note = db.get(NoteRow, invitation.note_id) if invitation.note_id else None
        name = db.get_one(UserRow, invitation.user_id).name
    return {"invited_by": name, "title": note.title if note else None, "opens_account": invitation.opens_account}


@blueprint.post("/invitations/sign-up")
@blueprint.doc(security=[])
@blueprint.arguments(SignUpSchema)
@blueprint.response(201, NewAccountSchema)
@open_to("anyone")
def sign_up(given: Json) -> Json:
    """Open an account with an invitation of the admin's, and join its note if it has one"""
    with transaction() as db:
        invitation = invitations.find(db, given.pop("code"))
        if not invitation.opens_account:
            raise Forbidden(code="needs_an_account")
        user = accounts.create_user(db, **given)
        if invitation.note_id:
            sharing.join(db, services().index, user.id, invitation)
        else:
            invitations.spend(db, invitation)
        return {"url": accounts.sign_in_link(db, user.id, services().settings.base_url)}


def _invitation(db: Session, note_id: UUID | None, admin_key: str | None) -> Json:
    if admin_key is not None and not is_admin_key(admin_key.strip()):
        raise Forbidden(code="wrong_admin_key", field="admin_key")
    row, code = invitations.create(db, caller().user_id, note_id, opens_account=admin_key is not None)
    stored = {name: getattr(row, name, None) for name in InvitationSchema().fields}
    return stored | {"code": code, "url": invitations.link_for(code, services().settings.base_url)}
