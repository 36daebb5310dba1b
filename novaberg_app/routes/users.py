"""Users, their settings, their keys, and the page's sessions."""

from uuid import UUID

from flask import Response, request
from marshmallow import Schema, fields, validate
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from novaberg_app.api.access import cookie_name, open_to, require_own_page
from novaberg_app.api.context import api_blueprint, caller, owned, services, transaction
from novaberg_app.api.paging import page
from novaberg_app.api.schemas.common import Moment, PageQuery, Text, choice, flag, page_schema, timezone_field
from novaberg_app.api.stale import Expecting, refuse_if_stale
from novaberg_app.domain.event import MAX_DEFAULT_ALARM_MINUTES
from novaberg_app.store import accounts, jobs
from novaberg_app.store.characters import translate_nova
from novaberg_app.store.database import lock_user
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.people import KeyRow, UserRow
from novaberg_app.store.snapshots import snapshot
from novaberg_app.timeline.preferences import apply_default_alarm, follow_time_zone

blueprint = api_blueprint("users", "Users, settings, keys and signing in")


class NewUserSchema(Schema):
    id = fields.UUID(dump_only=True)
    name = Text(100, required=True)
    timezone = timezone_field(load_default="UTC")
    language = choice(accounts.LANGUAGES, load_default="en")
    key = fields.String(dump_only=True)


class MeSchema(Expecting):
    id = fields.UUID(dump_only=True)
    name = Text(100)
    timezone = timezone_field()
    language = choice(accounts.LANGUAGES)
    impulses = flag(metadata={"description": "Whether characters may speak first."})
    web = flag(metadata={"description": "Whether she may search the web, open links and fetch the weather."})
    quiet_from = fields.Time("%H:%M", metadata={"description": "Equal to `quiet_until` for no quiet hours."})
    quiet_until = fields.Time("%H:%M")
    default_alarm_minutes = fields.Integer(
        allow_none=True,
        strict=True,
        validate=validate.Range(0, MAX_DEFAULT_ALARM_MINUTES),
        metadata={"description": "How long before an appointment to remind of it, unless it says; null for never."},
    )
    guessed = fields.List(
        choice(accounts.GUESSED), dump_only=True, metadata={"description": "Taken from the machine, and not set since."}
    )
    pending_jobs = fields.Integer(dump_only=True)


class NewKeySchema(Schema):
    name = Text(100, required=True)
    scope = choice(("full", "calendar"), load_default="full")


class KeySchema(Schema):
    id = fields.UUID(required=True)
    name = fields.String(required=True)
    scope = choice(("full", "calendar", "session"), required=True)
    created_at = Moment(required=True)
    used_at = Moment(allow_none=True, metadata={"description": "When it was last used, to ten minutes."})
    current = fields.Function(lambda key: getattr(key, "id", None) == caller().key_id, metadata={"type": "boolean"})
    key = fields.String(metadata={"description": "Only in the answer that creates it."})


class SignInSchema(Schema):
    token = Text(200, required=True)
    name = Text(100, load_default="Browser", metadata={"description": "What GET /keys calls this browser."})


class SignInLinkSchema(Schema):
    url = fields.String(required=True)


@blueprint.post("/users")
@blueprint.arguments(NewUserSchema)
@blueprint.response(201, NewUserSchema)
@open_to("admin")
def create_user(given: Json) -> Json:
    """Create a user, with the admin key"""
    with transaction() as db:
        user = accounts.create_user(db, **given)
        return snapshot(user) | {"key": accounts.create_key(db, user.id, "First key")[1]}


@blueprint.get("/me")
@blueprint.response(200, MeSchema)
def show_me() -> Json:
    """Settings, and how much background work is left"""
    with transaction() as db:
        return _me(db, db.get_one(UserRow, caller().user_id))


@blueprint.patch("/me")
@blueprint.arguments(MeSchema)
@blueprint.response(200, MeSchema)
def change_me(changes: Json) -> Json:
    """Change settings

    In a new time zone, repeating reminders and all-day events keep their local time, and all else keeps its moment.
    """
    with transaction() as db:
        lock_user(db, caller().user_id)
        user = db.get_one(UserRow, caller().user_id)
        refuse_if_stale(db, changes, MeSchema, lambda: _me(db, user))
        zone, alarm, language = user.timezone, user.default_alarm_minutes, user.language
        for name, value in changes.items():
            setattr(user, name, value)
        user.guessed = [name for name in user.guessed if name not in changes]
        if user.timezone != zone:
            follow_time_zone(db, user, zone)
        if user.language != language:
            translate_nova(db, user, language)
        if user.default_alarm_minutes != alarm:
            apply_default_alarm(db, user)
        return _me(db, user)


def _me(db: Session, user: UserRow) -> Json:
    settings = {name: getattr(user, name, None) for name in MeSchema().fields}
    return settings | {"pending_jobs": jobs.count_pending(db, user.id)}


@blueprint.get("/keys")
@blueprint.arguments(PageQuery, location="query")
@blueprint.response(200, page_schema(KeySchema))
def list_keys(args: Json) -> Json:
    """Keys and signed-in browsers"""
    query = select(KeyRow).where(KeyRow.user_id == caller().user_id, KeyRow.scope != "link")
    with transaction() as db:
        rows, cursor = page(db, query, args, KeyRow.created_at, KeyRow.id)
    return {"items": rows, "next": cursor}


@blueprint.post("/keys")
@blueprint.arguments(NewKeySchema)
@blueprint.response(201, KeySchema)
def create_key(given: Json) -> Json:
    """Create a key for one device; it is shown once"""
    with transaction() as db:
        key, secret = accounts.create_key(db, caller().user_id, **given)
    return snapshot(key) | {"created_at": key.created_at, "key": secret}


@blueprint.delete("/keys/<uuid:id>")
@blueprint.response(204)
def revoke_key(id: UUID) -> None:
    """Revoke a key"""
    with transaction() as db:
        db.delete(owned(db, KeyRow, id, "key"))


@blueprint.post("/sign-in-links")
@blueprint.response(201, SignInLinkSchema)
def create_sign_in_link() -> Json:
    """A link that signs one browser in, once"""
    with transaction() as db:
        return {"url": accounts.sign_in_link(db, caller().user_id, services().settings.base_url, caller().key_id)}


@blueprint.post("/session")
@blueprint.doc(security=[])
@blueprint.arguments(SignInSchema)
@blueprint.response(204)
@open_to("anyone")
def sign_in(given: Json) -> Response:
    """Trade the token of a sign-in link for the page's cookie"""
    require_own_page()
    with transaction() as db:
        _, secret = accounts.redeem_link(db, given["token"], given["name"])
    response = Response(status=204)
    over_tls = request.is_secure or request.headers.get("Origin", "").startswith("https:")
    lifetime = accounts.LIFETIMES["session"]
    response.set_cookie(cookie_name(), secret, lifetime, httponly=True, samesite="Strict", secure=over_tls)
    return response


@blueprint.delete("/session")
@blueprint.response(204)
def sign_out() -> Response:
    """End the page's session"""
    with transaction() as db:
        db.execute(delete(KeyRow).where(KeyRow.id == caller().key_id, KeyRow.scope == "session"))
    response = Response(status=204)
    response.delete_cookie(cookie_name())
    return response
