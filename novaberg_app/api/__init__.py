"""The HTTP API: blueprints in routes/, their shapes in schemas/, and what they share beside them."""

from pkgutil import resolve_name

from flask import Flask
from flask.json.provider import DefaultJSONProvider
from flask_smorest import Api

from novaberg_app import __version__
from novaberg_app.agents.capabilities import CAPABILITIES
from novaberg_app.api import failures, guards
from novaberg_app.api.routes import (
    audio,
    channels,
    characters,
    chat,
    circle,
    emotions,
    facts,
    files,
    health,
    inner_life,
    jobs,
    mcp,
    memories,
    openai,
    past,
    people,
    stream,
    turns,
)
from novaberg_app.api.schemas.common import ErrorSchema
from novaberg_app.services import Services

_ROUTES = (
    people,
    chat,
    turns,
    past,
    memories,
    facts,
    circle,
    stream,
    emotions,
    characters,
    jobs,
    inner_life,
    channels,
    files,
    openai,
    audio,
    mcp,
    health,
)


class _Json(DefaultJSONProvider):
    sort_keys = False
    ensure_ascii = False


class _Api(Api):
    ERROR_SCHEMA = ErrorSchema

    def _register_error_handlers(self) -> None:
        failures.install(self._app)


def install(app: Flask, services: Services) -> None:
    app.extensions["novaberg"] = services
    app.json = _Json(app)
    app.config.update(
        API_TITLE="Novaberg",
        API_VERSION=__version__,
        OPENAPI_VERSION="3.1.0",
        OPENAPI_URL_PREFIX="/",
        API_SPEC_OPTIONS={
            "security": [{"key": []}],
            "components": {"securitySchemes": {"key": {"type": "http", "scheme": "bearer"}}},
        },
    )
    guards.install(app)
    api = _Api(app)
    declared = (resolve_name(name) for capability in CAPABILITIES.values() for name in capability.routes)
    for blueprint in (*(module.blueprint for module in _ROUTES), *declared):
        api.register_blueprint(blueprint)
    # Answers may gain fields, and a generated client must not take that for an error.
    for schema in api.spec.components.schemas.values():
        schema.pop("additionalProperties", None)
