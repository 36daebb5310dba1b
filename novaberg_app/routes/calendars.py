"""Calendar subscriptions, and calendars that are linked by CalDAV."""

from dataclasses import asdict
from typing import Any
from urllib.parse import unquote, urlsplit
from uuid import UUID

from marshmallow import Schema, fields
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from novaberg_app import clock
from novaberg_app.api.context import api_blueprint, caller, owned, services, transaction
from novaberg_app.api.paging import page
from novaberg_app.api.schemas.common import CauseSchema, Moment, PageQuery, Text, choice, flag, page_schema
from novaberg_app.caldav import links
from novaberg_app.caldav.discovery import Found, discover, same_calendar
from novaberg_app.caldav.rounds import sync_now
from novaberg_app.caldav.webdav import Server
from novaberg_app.errors import Conflict, InvalidInput, because
from novaberg_app.formats.calendar_fetch import checked_address
from novaberg_app.formats.subscriptions import start_refresh
from novaberg_app.routes.files import SkippedSchema
from novaberg_app.store.database import lock_user
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.calendars import CalendarEntryRow, CalendarRow, Ringer

blueprint = api_blueprint("calendars", "Calendars elsewhere, subscribed to read or linked to read and write")

MAX_CALENDARS = 30
_SECONDS_BEFORE_ANSWERING = 10
_ADDRESS = "An https or webcal address. With `writable`, that of a CalDAV calendar or server."


class _Sealed(Text):
    def _serialize(self, value: str | None, attr: str | None, obj: Any, **options: Any) -> str:
        return services().vault.shown(value or "")


class LoginSchema(Schema):
    url = Text(4000, required=True, metadata={"description": "A CalDAV server or calendar, or the provider's domain."})
    username = Text(200, allow_none=True)
    password = Text(1000, blank=True, allow_none=True, load_only=True)


class FoundCalendarSchema(Schema):
    url = fields.String()
    name = fields.String()
    read_only = fields.Boolean()
    linked = fields.Boolean()


class CalendarChangeSchema(LoginSchema):
    name = Text(100)
    url = Text(4000, metadata={"description": _ADDRESS})
    writable = flag(metadata={"description": "It is linked by CalDAV, and changes go both ways."})
    is_default = flag(data_key="default", metadata={"description": "New appointments go here. It implies `writable`."})
    rings = choice(Ringer, metadata={"description": "Who rings for the alarms of a linked calendar."})


class CalendarSchema(CalendarChangeSchema, CauseSchema):
    id = fields.UUID(dump_only=True)
    url = _Sealed(4000, required=True, metadata={"description": _ADDRESS})
    synced_at = Moment(dump_only=True, allow_none=True)
    error = fields.String(dump_only=True, allow_none=True, metadata={"description": "Why the last refresh failed."})
    error_code = fields.String(dump_only=True, allow_none=True)
    read_only = fields.Boolean(dump_only=True, metadata={"description": "Its server says that it takes no changes."})
    waiting = fields.Integer(dump_only=True, metadata={"description": "How many changes have yet to be sent."})
    skipped = fields.List(fields.Nested(SkippedSchema), dump_only=True)


@blueprint.get("/calendars")
@blueprint.arguments(PageQuery, location="query")
@blueprint.response(200, page_schema(CalendarSchema))
def list_calendars(args: Json) -> Json:
    """Your calendars, oldest first"""
    with transaction() as db:
        query = select(CalendarRow).where(CalendarRow.user_id == caller().user_id)
        rows, cursor = page(db, query, args, CalendarRow.created_at, CalendarRow.id, newest_first=False)
        return {"items": [_shown(db, row) for row in rows], "next": cursor}


@blueprint.post("/calendars/discover")
@blueprint.arguments(LoginSchema)
@blueprint.response(200, page_schema(FoundCalendarSchema))
def discover_calendars(given: Json) -> Json:
    """The calendars that a login has on a CalDAV server, the main one first. Nothing is stored"""
    given = _without_login_in_address(given)
    found = _discover(given)
    with transaction() as db:
        linked = [url for row, url in _with_addresses(db) if row.writable]
    items = [asdict(each) | {"linked": any(same_calendar(each.url, url) for url in linked)} for each in found]
    return {"items": items, "next": None}


@blueprint.post("/calendars")
@blueprint.arguments(CalendarSchema)
@blueprint.response(201, CalendarSchema)
def subscribe(given: Json) -> Json:
    """Subscribe to a calendar, or with `writable` link one, and fetch it; `synced_at` or `error` tells how that went

    Of a server's calendars, the one with this `name` is linked, or else the main one.
    """
    if _is_to_be_linked(given, was_linked=False):
        return _refreshed(_link(_without_login_in_address(given)))
    given = _with_checked_address(given)
    with transaction() as db:
        lock_user(db, caller().user_id)
        for other, url in _with_addresses(db):
            if other.writable and same_calendar(url, given["url"]):
                raise Conflict(code="calendar_linked")
            if (url, other.username) == (given["url"], given.get("username")):
                raise Conflict(because("already_subscribed"))
        row = _add(db, {"name": urlsplit(given["url"]).hostname} | _sealed(given))
    return _refreshed(row)


@blueprint.get("/calendars/<uuid:id>")
@blueprint.response(200, CalendarSchema)
def show_calendar(id: UUID) -> Json:
    """One calendar"""
    return _current(id)


@blueprint.patch("/calendars/<uuid:id>")
@blueprint.arguments(CalendarChangeSchema)
@blueprint.response(200, CalendarSchema)
def change_calendar(changes: Json, id: UUID) -> Json:
    """Rename a calendar, give it another address or login, make it the default, or choose who rings"""
    before, vault = _own(id), services().vault
    is_linked, url = _is_to_be_linked(changes, was_linked=before.writable), vault.shown(before.url)
    changes = _without_login_in_address(changes) if is_linked else _with_checked_address(changes)
    if "url" in changes and urlsplit(changes["url"]).netloc != urlsplit(url).netloc:
        # A password is for the server that it was given for.
        changes = {"password": None} | changes
    if is_linked and changes.get("url") == url:
        del changes["url"]
    if is_linked and ("url" in changes or not before.writable):
        login = {"url": url, "username": before.username, "password": vault.shown(before.password or "")} | changes
        changes["url"] = _chosen(_discover(login), changes.get("name", before.name)).url
    with transaction() as db:
        lock_user(db, caller().user_id)
        row = owned(db, CalendarRow, id, "calendar")
        if is_linked and "url" in changes:
            if any(
                each.writable and each is not row and same_calendar(at, changes["url"])
                for each, at in _with_addresses(db)
            ):
                raise Conflict(code="calendar_linked")
            if row.writable and url and not same_calendar(url, changes["url"]):
                links.release(db, row)
        if "url" in changes or not is_linked:
            row.validators = {}
        links.configure(db, row, _sealed(changes) | {"writable": is_linked})
    return _current(id) if changes.keys() <= {"name", "is_default", "rings"} else _refreshed(row)


@blueprint.post("/calendars/<uuid:id>/refresh")
@blueprint.response(200, CalendarSchema)
def refresh_calendar(id: UUID) -> Json:
    """Fetch it now, and send what is waiting"""
    return _refreshed(_own(id))


@blueprint.delete("/calendars/<uuid:id>")
@blueprint.response(204)
def unsubscribe(id: UUID) -> None:
    """End a subscription or a link, and remove the copies of its events. Nothing is deleted on its server"""
    with transaction() as db:
        lock_user(db, caller().user_id)
        row = owned(db, CalendarRow, id, "calendar")
        if row.writable:
            links.release(db, row)
        db.delete(row)


def _is_to_be_linked(given: Json, *, was_linked: bool) -> bool:
    is_linked = bool(given.get("writable", was_linked or given.get("is_default")))
    if was_linked and not is_linked:
        raise InvalidInput("Remove the linked calendar, and subscribe to it instead.", field="writable")
    if not is_linked and (given.get("is_default") or given.get("rings", "both") != "both"):
        raise InvalidInput(
            "Only a writable calendar can be the default one, or leave the ringing to others.", field="writable"
        )
    return is_linked


def _link(given: Json) -> CalendarRow:
    """A subscription to the same calendar becomes the link."""
    found = _chosen(_discover(given), given.get("name"))
    values = _sealed({"username": None, "password": None} | given | {"url": found.url, "writable": True})
    with transaction() as db:
        lock_user(db, caller().user_id)
        same = [row for row, url in _with_addresses(db) if same_calendar(url, found.url)]
        if any(row.writable for row in same):
            raise Conflict(code="calendar_linked")
        row = same[0] if same else _add(db, {"name": found.name, "url": values["url"]})
        links.configure(db, row, values | {"validators": {}, "synced_at": None})
    return row


def _discover(login: Json) -> list[Found]:
    server = Server(login.get("username"), login.get("password") or "", services().settings.outbound_hosts)
    return discover(server, login["url"])


def _chosen(found: list[Found], name: str | None) -> Found:
    return next((each for each in found if each.name.casefold() == (name or "").casefold()), found[0])


def _with_addresses(db: Session) -> list[tuple[CalendarRow, str]]:
    rows = db.scalars(select(CalendarRow).where(CalendarRow.user_id == caller().user_id))
    return [(row, services().vault.shown(row.url)) for row in rows]


def _add(db: Session, values: Json) -> CalendarRow:
    if (db.scalar(select(func.count()).where(CalendarRow.user_id == caller().user_id)) or 0) >= MAX_CALENDARS:
        raise Conflict(f"You can subscribe to {MAX_CALENDARS} calendars.")
    db.add(row := CalendarRow(user_id=caller().user_id, checked_at=clock.now(), **values))
    db.flush()
    return row


def _with_checked_address(given: Json) -> Json:
    if "url" in given:
        checked_address(given["url"], services().settings.outbound_hosts)
    return _without_login_in_address(given)


def _without_login_in_address(given: Json) -> Json:
    """A login that is part of the address is taken out of it, since the address is shown."""
    if "url" not in given:
        return given
    try:
        parts = urlsplit(given["url"].strip())
    except ValueError:
        raise InvalidInput(because("not_https")) from None
    login = {"username": unquote(parts.username), "password": unquote(parts.password or "")} if parts.username else {}
    url = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl() if parts.netloc else given["url"].strip()
    return given | ({} if given.get("username") else login) | {"url": url}


def _sealed(given: Json) -> Json:
    return given | {name: services().vault.seal(given[name]) for name in ("url", "password") if given.get(name)}


def _own(id: UUID) -> CalendarRow:
    with transaction() as db:
        return owned(db, CalendarRow, id, "calendar")


def _shown(db: Session, row: CalendarRow) -> Json:
    owed = (CalendarEntryRow.calendar_id == row.id, CalendarEntryRow.try_after.is_not(None))
    shown = {name: getattr(row, name, None) for name in CalendarSchema().dump_fields}
    return shown | {"waiting": db.scalar(select(func.count()).where(*owed))}


def _current(id: UUID) -> Json:
    with transaction() as db:
        return _shown(db, owned(db, CalendarRow, id, "calendar"))


def _refreshed(row: CalendarRow) -> Json:
    if row.writable:
        sync_now(services(), row.id, _SECONDS_BEFORE_ANSWERING)
    else:
        start_refresh(services(), row.id).join(_SECONDS_BEFORE_ANSWERING)
    return _current(row.id)
