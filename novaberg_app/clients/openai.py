"""OpenAI's chat API, in which each character is a model."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import Any
from uuid import uuid4

from flask import Response, request
from flask_smorest import Blueprint
from marshmallow import EXCLUDE, Schema, ValidationError, fields, validate
from sqlalchemy import select

from novaberg_app import clock
from novaberg_app.api.context import caller, pair_of, services, transaction
from novaberg_app.api.failures import explained, openai_body_of
from novaberg_app.api.schemas.answer import AnswerSchema
from novaberg_app.api.schemas.common import Text, choice, flag
from novaberg_app.api.sse import ALSO_STREAMED, PING, Happening, LiveReply, event, event_stream
from novaberg_app.channels.sources import listed_sources
from novaberg_app.clients.completion import ClientRequest, complete
from novaberg_app.clients.side_task import answer_side_task
from novaberg_app.clients.transcript import read_transcript
from novaberg_app.domain.text import storable
from novaberg_app.domain.turn import MAX_MESSAGE_CHARACTERS, Pair
from novaberg_app.errors import InvalidInput, NotFound
from novaberg_app.llm.model import Message
from novaberg_app.llm.tokens import estimate_tokens
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.people import CharacterRow
from novaberg_app.work.run import Listener

blueprint = Blueprint(
    "openai", "openai", url_prefix="/v1", description="For OpenAI clients; errors have OpenAI's shape"
)

_ROLES: dict[str, Any] = {"system": "system", "developer": "system", "user": "user", "assistant": "assistant"}


class _Lenient(Schema):
    class Meta:
        unknown = EXCLUDE


class _Content(fields.Field[str]):
    """A string, or a list of parts of which the text counts."""

    def _deserialize(self, value: Any, attr: str | None, data: Any, **options: Any) -> str:
        parts = value if isinstance(value, list) else [value]
        texts = [part.get("text", "") if isinstance(part, dict) else part for part in parts]
        if not all(isinstance(text, str) for text in texts):
            raise ValidationError("Must be a string or a list of content parts.")
        return storable("\n".join(text for text in texts if text))


class OpenAIMessageSchema(_Lenient):
    role = choice((*_ROLES, "tool", "function"), required=True)
    content = _Content(load_default=None)


class StreamOptionsSchema(_Lenient):
    include_usage = flag(load_default=None)


class CompletionRequestSchema(_Lenient):
    model = Text(200, required=True)
    messages = fields.List(fields.Nested(OpenAIMessageSchema), required=True, validate=validate.Length(min=1))
    stream = flag(load_default=None)
    stream_options = fields.Nested(StreamOptionsSchema, load_default=None)


class ModelSchema(Schema):
    id = fields.String(required=True, attribute="slug")
    object = fields.Constant("model")
    created = fields.Function(lambda row: int(row.created_at.timestamp()), metadata={"type": "integer"})
    owned_by = fields.Constant("novaberg")
    name = fields.String(required=True)


class ModelsSchema(Schema):
    object = fields.Constant("list")
    data = fields.List(fields.Nested(ModelSchema), required=True)


class CompletionSchema(Schema):
    id = fields.String(required=True)
    object = fields.Constant("chat.completion")
    created = fields.Integer(required=True)
    model = fields.String(required=True)
    choices = fields.List(fields.Dict(), required=True)
    usage = fields.Dict(required=True, metadata={"description": "Estimated from the request and the reply."})
    novaberg = fields.Nested(AnswerSchema, metadata={"description": "Absent for a client's background prompt."})


@blueprint.get("/models")
@blueprint.response(200, ModelsSchema)
def list_models() -> Json:
    """Your characters"""
    query = select(CharacterRow).where(CharacterRow.user_id == caller().user_id).order_by(CharacterRow.created_at)
    with transaction() as db:
        return {"data": db.scalars(query).all()}


@blueprint.get("/models/<id>")
@blueprint.response(200, ModelSchema)
def show_model(id: str) -> CharacterRow:
    """One character"""
    with transaction() as db:
        return db.get_one(CharacterRow, _pair_for(storable(id)).id)


@blueprint.post("/chat/completions")
@blueprint.doc(**ALSO_STREAMED)
@blueprint.arguments(CompletionRequestSchema)
@blueprint.response(200, CompletionSchema)
def create_completion(given: Json) -> Json | Response:
    """Send the last message; the server's history is the truth"""
    pair = _pair_for(given["model"])
    messages = [Message(_ROLES[m["role"]], m["content"] or "") for m in given["messages"] if m["role"] in _ROLES]
    run = _work_for(pair, messages)
    head = {"id": f"chatcmpl-{uuid4().hex}", "created": int(clock.now().timestamp()), "model": pair.slug}
    if given["stream"]:
        with_usage = bool((given["stream_options"] or {}).get("include_usage"))
        return event_stream(_chunks(_once_under_way(LiveReply(run)), pair, head, messages, with_usage))
    answer = run(Listener())
    message = {"role": "assistant", "content": answer["reply"] + listed_sources(answer, pair.language)}
    choices = [{"index": 0, "message": message, "finish_reason": "stop"}]
    extra = {"novaberg": answer} if "turn_id" in answer else {}
    return head | {"choices": choices, "usage": _usage(messages, answer)} | extra


def _pair_for(model: str) -> Pair:
    try:
        with transaction() as db:
            return pair_of(db, model)
    except NotFound as error:
        missing = NotFound(f"{error} GET /v1/models lists the ones you have.")
        missing.code = "model_not_found"
        raise missing from error


def _work_for(pair: Pair, messages: list[Message]) -> Callable[[Listener], Json]:
    task = _header("X-Novaberg-Task")
    transcript = read_transcript(messages, marked_as_task=task not in (None, "None"))
    if not any(message.content.strip() for message in messages):
        raise InvalidInput("There is no text in them.", field="messages")
    if transcript.message is None:
        return partial(answer_side_task, services(), messages)
    if not transcript.message.strip() or len(transcript.message) > MAX_MESSAGE_CHARACTERS:
        raise InvalidInput(
            f"The last one must have 1 to {MAX_MESSAGE_CHARACTERS:,} characters of text.", field="messages"
        )
    asked = ClientRequest(
        transcript,
        transcript.message,
        chat_id=_header("X-Novaberg-Chat-Id") or _header("X-OpenWebUI-Chat-Id"),
        is_retry=_header("X-Stainless-Retry-Count") not in (None, "0"),
        idempotency_key=_header("Idempotency-Key"),
    )
    return partial(complete, services(), pair, asked)


def _header(name: str) -> str | None:
    """A placeholder such as {{TASK}} that the client left unfilled counts as absent."""
    return re.sub(r"\{\{\w+\}\}", "", storable(request.headers.get(name, ""))).strip()[:255] or None


def _once_under_way(reply: LiveReply) -> Iterator[Happening]:
    """A model that is down at once gets a real 503, which clients retry, and not an error inside a 200."""
    happenings = (happening for happening in reply if happening[0] != "stage")
    name, value = first = next(happenings)
    if name == "error":
        raise value
    return chain([first], happenings)


def _chunks(
    happenings: Iterator[Happening], pair: Pair, head: Json, messages: list[Message], with_usage: bool
) -> Iterator[str]:
    def chunk(delta: Json, finish_reason: str | None = None, **more: Any) -> str:
        choices = [{"index": 0, "delta": delta, "finish_reason": finish_reason}]
        return event(head | {"object": "chat.completion.chunk", "choices": choices} | more)

    yield chunk({"role": "assistant", "content": ""})
    for name, value in happenings:
        if name == "delta":
            yield chunk({"content": value})
        elif name == "error":
            yield event(openai_body_of(explained(value)))
        elif name == "done":
            if sources := listed_sources(value, pair.language):
                yield chunk({"content": sources})
            yield chunk({}, "stop", **({"novaberg": AnswerSchema().dump(value)} if "turn_id" in value else {}))
            if with_usage:
                yield chunk({}, choices=[], usage=_usage(messages, value))
            yield "data: [DONE]\n\n"
        else:
            yield PING


def _usage(messages: list[Message], answer: Json) -> Json:
    asked = sum(len(message.content) for message in messages) // 4 + 1
    answered = estimate_tokens(answer["reply"])
    return {"prompt_tokens": asked, "completion_tokens": answered, "total_tokens": asked + answered}
