"""A turn as the API shows it, with its writes and the state of its background work."""

from collections.abc import Sequence

from marshmallow import Schema, fields
from sqlalchemy import select
from sqlalchemy.orm import Session

from novaberg_app.api.schemas.answer import ReadingSchema, ReplyDetailsSchema
from novaberg_app.api.schemas.common import CauseSchema, Moment, choice
from novaberg_app.domain.route import Route
from novaberg_app.domain.turn import Origin, Role
from novaberg_app.domain.write import Source, WriteStatus
from novaberg_app.store.dispatcher import writes_of
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.people import CharacterRow
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.store.models.work import JobRow


class WriteSchema(CauseSchema):
    id = fields.UUID(required=True)
    store = fields.String(required=True)
    action = fields.String(required=True)
    source = choice(Source, required=True)
    status = choice(WriteStatus, required=True)
    reason = fields.String(required=True, allow_none=True)
    target_id = fields.UUID(required=True, allow_none=True)
    group = fields.Function(
        lambda write: write.payload.get("series_id"),
        metadata={"type": ["string", "null"], "description": "A turn's writes with the same one are undone together."},
    )


class TurnSchema(Schema):
    id = fields.UUID(required=True)
    seq = fields.Integer(required=True)
    character = fields.String(required=True)
    reply_to = fields.UUID(required=True, allow_none=True)
    role = choice(Role, required=True)
    content = fields.String(required=True)
    at = Moment(required=True)
    origin = choice(Origin, required=True)
    speaker = fields.String(required=True, allow_none=True)
    external_id = fields.String(required=True, allow_none=True)
    event_id = fields.UUID(allow_none=True, metadata={"description": "On a reminder, and on an answer sent with it."})
    attachments = fields.List(fields.UUID(), metadata={"description": "The documents that it was sent with."})
    superseded = fields.Boolean(required=True)
    reading = fields.Nested(ReadingSchema, required=True, allow_none=True)
    route = choice(Route, required=True, allow_none=True)
    gist = fields.String(required=True, allow_none=True)
    background = choice(("pending", "done", "failed"), required=True)
    writes = fields.List(fields.Nested(WriteSchema), required=True)
    answer = fields.Nested(ReplyDetailsSchema, required=True, allow_none=True)


def shown_turns(db: Session, rows: Sequence[TurnRow]) -> list[Json]:
    ids = [row.id for row in rows]
    named = CharacterRow.id.in_({row.character_id for row in rows})
    slugs = dict(db.execute(select(CharacterRow.id, CharacterRow.slug).where(named)).all())
    shown: dict[object, Json] = {
        row.id: {name: getattr(row, name, None) for name in TurnSchema._declared_fields}
        | {"character": slugs[row.character_id], "background": "done", "writes": []}
        for row in rows
    }
    # Jobs first: a job that ends in between then shows as pending, and never as done without its writes.
    for turn_id, status in db.execute(select(JobRow.turn_id, JobRow.status).where(JobRow.turn_id.in_(ids))):
        if shown[turn_id]["background"] != "pending":
            shown[turn_id]["background"] = "failed" if status == "failed" else "pending"
    for write in writes_of(db, ids):
        shown[write.turn_id]["writes"].append(write)
    return list(shown.values())
