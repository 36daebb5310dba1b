"""Calendar subscriptions."""

from typing import Any
from urllib.parse import unquote, urlsplit
from uuid import UUID

from marshmallow import Schema, fields
from sqlalchemy import select

from novaberg_app import clock
from novaberg_app.api.context import api_blueprint, caller, owned, services, transaction
from novaberg_app.api.paging import page
from novaberg_app.api.routes.files import SkippedSchema
from novaberg_app.api.schemas.common import Moment, PageQuery, Text, page_schema
from novaberg_app.errors import Conflict
from novaberg_app.formats.calendar_fetch import checked_address
from novaberg_app.formats.subscriptions import start_refresh
from novaberg_app.store.database import lock_user
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.calendars import CalendarRow

blueprint = api_blueprint("calendars", "Calendars elsewhere, whose events are shown here and cannot be changed")

MAX_CALENDARS = 30
_SECONDS_BEFORE_ANSWERING = 10


class _Sealed(Text):
    def _serialize(self, value: str | None, attr: str | None, obj: Any, **options: Any) -> str:
        return services().vault.shown(value or "")


class CalendarChangeSchema(Schema):
    name = Text(100)
    url = Text(4000, metadata={"description": "An https or webcal address."})
    username = Text(200, allow_none=True)
    password = Text(1000, blank=True, allow_none=True, load_only=True)


class CalendarSchema(CalendarChangeSchema):
    id = fields.UUID(dump_only=True)
    url = _Sealed(4000, required=True, metadata={"description": "An https or webcal address."})
    synced_at = Moment(dump_only=True, allow_none=True)
    error = fields.String(dump_only=True, allow_none=True, metadata={"description": "Why the last refresh failed."})
    skipped = fields.List(fields.Nested(SkippedSchema), dump_only=True)


@blueprint.get("/calendars")
@blueprint.arguments(PageQuery, location="query")
@blueprint.response(200, page_schema(CalendarSchema))
def list_calendars(args: Json) -> Json:
    """Your subscriptions, oldest first"""
    with transaction() as db:
        query = select(CalendarRow).where(CalendarRow.user_id == caller().user_id)
        rows, cursor = page(db, query, args, CalendarRow.created_at, CalendarRow.id, newest_first=False)
    return {"items": rows, "next": cursor}


@blueprint.post("/calendars")
@blueprint.arguments(CalendarSchema)
@blueprint.response(201, CalendarSchema)
def subscribe(given: Json) -> CalendarRow:
    """Subscribe to a calendar and fetch it; `synced_at` or `error` tells how that went"""
    given, vault = _with_checked_address(given), services().vault
    with transaction() as db:
        lock_user(db, caller().user_id)
        others = db.scalars(select(CalendarRow).where(CalendarRow.user_id == caller().user_id)).all()
        if any((vault.shown(each.url), each.username) == (given["url"], given.get("username")) for each in others):
            raise Conflict("You already subscribe to this calendar.")
        if len(others) >= MAX_CALENDARS:
            raise Conflict(f"You can subscribe to {MAX_CALENDARS} calendars.")
        named = {"name": urlsplit(given["url"]).hostname} | _sealed(given)
        db.add(row := CalendarRow(user_id=caller().user_id, checked_at=clock.now(), **named))
    return _refreshed(row.id)


@blueprint.get("/calendars/<uuid:id>")
@blueprint.response(200, CalendarSchema)
def show_calendar(id: UUID) -> CalendarRow:
    """One subscription"""
    return _own(id)


@blueprint.patch("/calendars/<uuid:id>")
@blueprint.arguments(CalendarChangeSchema)
@blueprint.response(200, CalendarSchema)
def change_calendar(changes: Json, id: UUID) -> CalendarRow:
    """Rename a subscription, or give it another address or login"""
    changes = _with_checked_address(changes)
    with transaction() as db:
        row = owned(db, CalendarRow, id, "calendar")
        if "url" in changes and urlsplit(changes["url"]).netloc != urlsplit(services().vault.shown(row.url)).netloc:
            # A password is for the server that it was given for.
            row.password = None
        for name, value in _sealed(changes).items():
            setattr(row, name, value)
        row.validators = {}
    return row if changes.keys() <= {"name"} else _refreshed(id)


@blueprint.post("/calendars/<uuid:id>/refresh")
@blueprint.response(200, CalendarSchema)
def refresh_calendar(id: UUID) -> CalendarRow:
    """Fetch it now"""
    return _refreshed(_own(id).id)


@blueprint.delete("/calendars/<uuid:id>")
@blueprint.response(204)
def unsubscribe(id: UUID) -> None:
    """End a subscription, and remove the copies of its events"""
    with transaction() as db:
        lock_user(db, caller().user_id)
        db.delete(owned(db, CalendarRow, id, "calendar"))


def _with_checked_address(given: Json) -> Json:
    """A login that is part of the address is taken out of it, since the address is shown."""
    if "url" not in given:
        return given
    checked_address(given["url"], services().settings.outbound_hosts)
    parts = urlsplit(given["url"].strip())
    login = {"username": unquote(parts.username), "password": unquote(parts.password or "")} if parts.username else {}
    return (
        given
        | ({} if given.get("username") else login)
        | {"url": parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()}
    )


def _sealed(given: Json) -> Json:
    return given | {name: services().vault.seal(given[name]) for name in ("url", "password") if given.get(name)}


def _own(id: UUID) -> CalendarRow:
    with transaction() as db:
        return owned(db, CalendarRow, id, "calendar")


def _refreshed(id: UUID) -> CalendarRow:
    start_refresh(services(), id).join(_SECONDS_BEFORE_ANSWERING)
    return _own(id)
