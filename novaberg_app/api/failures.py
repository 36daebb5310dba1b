"""Every failure leaves the API in one shape, with a message that names the cause."""

import logging
from collections.abc import Iterator
from typing import Any

from flask import Flask, Response, has_app_context, jsonify, request
from werkzeug.exceptions import HTTPException, MethodNotAllowed

from novaberg_app.api import disk
from novaberg_app.api.context import services
from novaberg_app.domain.text import storable_json
from novaberg_app.errors import InvalidInput, NovabergError, Reason, SetupError
from novaberg_app.store.database import DATABASE_AWAY, cause_of
from novaberg_app.store.models.base import Json

log = logging.getLogger(__name__)


def install(app: Flask) -> None:
    app.register_error_handler(Exception, _respond)


def explained(error: BaseException) -> NovabergError:
    if isinstance(error, NovabergError):
        return error
    if isinstance(error, HTTPException):
        return _from_http(error)
    may_be_full = isinstance(error, DATABASE_AWAY) and has_app_context()
    if disk.means_full_disk(error) or (may_be_full and disk.is_full(services().settings.home)):
        log.warning("The disk is full")
        return SetupError(code="disk_full")
    if isinstance(error, DATABASE_AWAY):
        log.warning("Postgres is away (%s)", cause_of(error))
        away = SetupError(code="database_unavailable")
        away.retry_after = 2
        return away
    log.error("A request failed", exc_info=error)
    return NovabergError(f"Novaberg failed on this request ({cause_of(error)}). The API's log shows where.")


def body_of(error: NovabergError) -> Json:
    cause = {"cause": error.reason.cause, "values": error.reason.values, "field": error.field}
    return {"error": storable_json({"code": error.code, "message": str(error), **cause})}


def openai_body_of(error: NovabergError) -> Json:
    kinds = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}
    kind = kinds.get(error.status, "server_error" if error.status >= 500 else "invalid_request_error")
    return {"error": body_of(error)["error"] | {"type": kind, "param": None}}


def _respond(raised: Exception) -> Response:
    error = explained(raised)
    for_openai = request.path.startswith("/v1/")
    response = jsonify(openai_body_of(error) if for_openai else body_of(error))
    response.status_code = 400 if for_openai and error.status == 422 else error.status
    if error.retry_after:
        response.headers["Retry-After"] = str(error.retry_after)
    if error.status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    if isinstance(raised, MethodNotAllowed):
        response.headers["Allow"] = ", ".join(raised.valid_methods or ())
    return response


def _from_http(http: HTTPException) -> NovabergError:
    by_location = getattr(http, "data", {}).get("messages")
    if by_location and http.code == 422:
        first, *others = (each for messages in by_location.values() for each in complaints_in(messages))
        text = " ".join([first.reason, *map(str, others[:4])])
        return InvalidInput(Reason(text, first.reason.cause, first.reason.values), field=first.field)
    plain = {404: "There is nothing at this path.", 405: f"This path does not take {request.method}."}
    code = "too_large" if http.code == 413 else http.name.lower().replace(" ", "_")
    error = NovabergError(plain.get(http.code or 0) or http.description or http.name, code=code)
    error.status = http.code or 500
    return error


def complaints_in(messages: Any, path: str = "") -> Iterator[InvalidInput]:
    """marshmallow's nested messages, as errors such as `turns.3.role: Must be one of: user, assistant.`"""
    if isinstance(messages, dict):
        for name, inner in messages.items():
            yield from complaints_in(inner, path if name == "_schema" else f"{path}.{str(name)[:64]}".lstrip("."))
    elif isinstance(messages, list):
        for inner in messages:
            yield from complaints_in(inner, path)
    else:
        yield InvalidInput(messages, field=path or "body")
