"""Talking: a message, an edit, or another go at the last reply."""

from collections.abc import Callable, Iterator
from functools import partial
from uuid import UUID

from flask import Response
from marshmallow import Schema, fields, validate

from novaberg_app.api.context import api_blueprint, owned, pair_of, services, transaction
from novaberg_app.api.failures import body_of, explained
from novaberg_app.api.schemas.answer import AnswerSchema
from novaberg_app.api.schemas.common import Moment, Text, character_field, flag
from novaberg_app.api.sse import ALSO_STREAMED, PING, LiveReply, event, event_stream
from novaberg_app.domain.turn import MAX_MESSAGE_CHARACTERS
from novaberg_app.pipeline import exchange
from novaberg_app.pipeline.cache_warming import read_draft_ahead
from novaberg_app.store.characters import pair_by_id
from novaberg_app.store.exchange_lock import stop_exchange
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.work.run import Listener

blueprint = api_blueprint("chat", "Talking to a character")


class RegenerateSchema(Schema):
    stream = flag(
        load_default=False,
        metadata={"description": "Answer with the events `stage` {node}, `delta` {text}, and `done` or `error`."},
    )


class ChatSchema(RegenerateSchema):
    message = Text(MAX_MESSAGE_CHARACTERS, required=True)
    character = character_field()
    sent_at = Moment(load_default=None, metadata={"description": "The clock for this exchange; by default now."})
    replaces = fields.UUID(load_default=None, metadata={"description": "Your last turn, to edit it."})
    event_id = fields.UUID(load_default=None, metadata={"description": "Of the reminder that the message answers."})
    attachments = fields.List(
        fields.UUID(),
        load_default=list,
        validate=validate.Length(max=10),
        metadata={"description": "Ids of the documents that it is about."},
    )


class DraftSchema(Schema):
    message = Text(MAX_MESSAGE_CHARACTERS, blank=True, required=True)
    character = character_field()


class StopSchema(Schema):
    character = character_field()


class ChatHeaders(Schema):
    idempotency_key = Text(255, data_key="Idempotency-Key", load_default=None)


@blueprint.post("/chat")
@blueprint.doc(**ALSO_STREAMED)
@blueprint.arguments(ChatSchema)
@blueprint.arguments(ChatHeaders, location="headers")
@blueprint.response(200, AnswerSchema)
def chat(given: Json, headers: Json) -> Json | Response:
    """Send a message

    The same Idempotency-Key waits for or repeats the answer. After a 503 the message is kept, and a retry answers it.
    """
    with transaction() as db:
        pair = pair_of(db, given["character"])
    asked = exchange.ChatRequest(
        given["message"],
        given["sent_at"],
        given["replaces"],
        headers["idempotency_key"],
        event_id=given["event_id"],
        attachments=tuple(dict.fromkeys(given["attachments"])),
    )
    return _answer(partial(exchange.chat, services(), pair, asked), given["stream"])


@blueprint.post("/chat/draft")
@blueprint.arguments(DraftSchema)
@blueprint.response(202, Schema)
def draft(given: Json) -> Json:
    """Let the model read a message that is still being typed, so that the reply starts sooner

    Nothing is stored or logged. With an empty message, the model reads the conversation so far.
    """
    with transaction() as db:
        pair = pair_of(db, given["character"])
    services().load_networks()
    read_draft_ahead(services(), pair.id, given["message"])
    return {}


@blueprint.post("/chat/stop")
@blueprint.arguments(StopSchema, required=False)
@blueprint.response(204)
def stop(given: Json) -> None:
    """End the reply that is being made, and store what was sent of it. A client that merely leaves stops nothing"""
    with transaction() as db:
        pair = pair_of(db, given["character"])
    stop_exchange(services().database, pair.id)


@blueprint.post("/turns/<uuid:id>/regenerate")
@blueprint.doc(**ALSO_STREAMED)
@blueprint.arguments(RegenerateSchema, required=False)
@blueprint.response(200, AnswerSchema)
def regenerate(given: Json, id: UUID) -> Json | Response:
    """Replace the last reply; the message's own actions are not run again"""
    with transaction() as db:
        pair = pair_by_id(db, owned(db, TurnRow, id, "turn").character_id)
    return _answer(partial(exchange.regenerate, services(), pair, id), given["stream"])


def _answer(run: Callable[[Listener], Json], stream: bool) -> Json | Response:
    return event_stream(_events(LiveReply(run))) if stream else run(Listener())


def _events(reply: LiveReply) -> Iterator[str]:
    for name, value in reply:
        match name:
            case "stage":
                yield event({"node": value}, name)
            case "delta":
                yield event({"text": value}, name)
            case "done":
                yield event(AnswerSchema().dump(value), name)
            case "error":
                yield event(body_of(explained(value)), name)
            case _:
                yield PING
