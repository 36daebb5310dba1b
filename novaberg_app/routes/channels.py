"""Where reminders and impulses go beside the chat."""

from uuid import UUID, uuid5

from marshmallow import INCLUDE, Schema, fields
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from novaberg_app.api.context import api_blueprint, caller, owned, pair_of, services, transaction
from novaberg_app.api.paging import page_of
from novaberg_app.api.schemas.common import CauseSchema, Moment, PageQuery, Text, character_field, choice, page_schema
from novaberg_app.channels.kinds import channel_kinds
from novaberg_app.channels.kinds.webpush import public_key
from novaberg_app.errors import Conflict, because
from novaberg_app.store.database import lock_user
from novaberg_app.store.models.actions import DeliveryState, NotificationRow
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.channels import ChannelRow
from novaberg_app.store.models.people import KeyRow

blueprint = api_blueprint("channels", "Where reminders and impulses go beside the chat")

_MOST_CHANNELS = 20
_DELIVERIES_SHOWN = 5


class NewChannelSchema(Schema):
    class Meta:
        # Each kind reads fields of its own.
        unknown = INCLUDE

    kind = choice(channel_kinds(), required=True)
    name = Text(100)
    subscription = fields.Dict(metadata={"description": "For `webpush`: the browser's PushSubscription as JSON."})
    url = Text(2000, metadata={"description": "For `webhook`."})
    character = character_field()


class DeliverySchema(CauseSchema):
    turn_id = fields.UUID(required=True)
    state = choice(DeliveryState, required=True)
    tries = fields.Integer(required=True)
    error = fields.String(required=True, allow_none=True)
    created_at = Moment(required=True)


class ChannelSchema(CauseSchema):
    id = fields.UUID(required=True)
    kind = fields.String(required=True)
    name = fields.String(required=True)
    linked = fields.Boolean(required=True)
    removable = fields.Boolean(required=True, metadata={"description": "False for NOVABERG_NOTIFY_URL."})
    current = fields.Boolean(required=True, metadata={"description": "It belongs to the browser that is asking."})
    error = fields.String(required=True, allow_none=True, metadata={"description": "What keeps it from working."})
    deliveries = fields.List(fields.Nested(DeliverySchema), required=True, metadata={"description": "Newest first."})
    code = fields.String(metadata={"description": "For `telegram`, once: send the bot `/start CODE` within an hour."})


class ChannelSetupSchema(Schema):
    public_key = fields.String(required=True, metadata={"description": "The `applicationServerKey` for Web Push."})
    telegram = fields.Boolean(required=True, metadata={"description": "Whether this server has a bot."})


@blueprint.get("/channels")
@blueprint.arguments(PageQuery, location="query")
@blueprint.response(200, page_schema(ChannelSchema))
def list_channels(args: Json) -> Json:
    """Your channels, each with its latest deliveries; their addresses are never shown"""
    mine = select(ChannelRow).where(ChannelRow.user_id == caller().user_id).order_by(ChannelRow.created_at)
    with transaction() as db:
        rows, cursor = page_of([*([None] if services().settings.notify_url else []), *db.scalars(mine)], args)
        return {"items": [_shown(db, row) for row in rows], "next": cursor}


@blueprint.get("/channels/setup")
@blueprint.response(200, ChannelSetupSchema)
def show_setup() -> Json:
    """What a client needs to know before it adds a channel"""
    return {"public_key": public_key(services().database), "telegram": bool(services().settings.telegram_token)}


@blueprint.post("/channels")
@blueprint.arguments(NewChannelSchema)
@blueprint.response(201, ChannelSchema)
def create_channel(given: Json) -> Json:
    """Add a channel; one of yours with the same address is replaced"""
    channel, user_id = channel_kinds()[given["kind"]], caller().user_id
    to, vault = channel.open(services().settings, given), services().vault
    with transaction() as db:
        lock_user(db, user_id)
        pair_of(db, given["character"])
        mine = ChannelRow.user_id == user_id
        for other in db.scalars(select(ChannelRow).where(mine, ChannelRow.kind == given["kind"])).all():
            if (other.address and vault.shown(other.address)) == to.address:
                db.delete(other)
        if (db.scalar(select(func.count()).where(mine)) or 0) >= _MOST_CHANNELS:
            raise Conflict(because("too_many_channels", most=_MOST_CHANNELS))
        row = ChannelRow(user_id=user_id, kind=given["kind"], name=given.get("name", channel.label))
        row.address, row.details = to.address and vault.seal(to.address), to.details
        if channel.ends_with_its_browser:
            row.key_id = db.scalar(select(KeyRow.id).where(KeyRow.id == caller().key_id, KeyRow.scope == "session"))
        db.add(row)
        db.flush()
        return _shown(db, row) | to.shown_once


@blueprint.get("/channels/<uuid:id>")
@blueprint.response(200, ChannelSchema)
def show_channel(id: UUID) -> Json:
    """One channel"""
    with transaction() as db:
        return _shown(db, None if id == _operators_id() else owned(db, ChannelRow, id, "channel"))


@blueprint.delete("/channels/<uuid:id>")
@blueprint.response(204)
def delete_channel(id: UUID) -> None:
    """Remove a channel, with what is still owed to it"""
    if id == _operators_id():
        raise Conflict("The operator has set this channel, in NOVABERG_NOTIFY_URL.")
    with transaction() as db:
        db.delete(owned(db, ChannelRow, id, "channel"))


def _operators_id() -> UUID | None:
    return uuid5(caller().user_id, "notify_url") if services().settings.notify_url else None


def _shown(db: Session, row: ChannelRow | None) -> Json:
    """None stands for NOVABERG_NOTIFY_URL."""
    its = (NotificationRow.user_id == caller().user_id, NotificationRow.channel_id == (row.id if row else None))
    latest = select(NotificationRow).where(*its).order_by(NotificationRow.created_at.desc()).limit(_DELIVERIES_SHOWN)
    deliveries = db.scalars(latest).all()
    tried = next((each for each in deliveries if each.tries), None)
    return {
        "id": row.id if row else _operators_id(),
        "kind": row.kind if row else "webhook",
        "name": row.name if row else "NOVABERG_NOTIFY_URL",
        "linked": row is None or row.address is not None,
        "removable": row is not None,
        "current": row is not None and row.key_id == caller().key_id,
        "error": (row.error if row else None) or (tried.error if tried else None),
        "deliveries": deliveries,
    }
