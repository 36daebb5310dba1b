"""What all routes share: access, guards, errors, paging and schemas. `install` puts the API together."""

from pkgutil import resolve_name

from flask import Flask
from flask.json.provider import DefaultJSONProvider
from flask_smorest import Api

from novaberg_app import __version__
from novaberg_app.agents.capabilities import CAPABILITIES
from novaberg_app.api import failures, guards
from novaberg_app.api.schemas.common import ErrorSchema
from novaberg_app.services import Services

# In the order of the API's reference. The capabilities add their own.
_ROUTES = (
    "routes.users", "routes.chat", "routes.turns", "routes.past_turns", "routes.memories", "routes.facts",
    "routes.people", "routes.stream", "routes.emotions", "routes.characters", "routes.jobs", "routes.inner_life",
    "routes.channels", "routes.files", "routes.research", "routes.tools", "clients.openai", "clients.audio",
    "clients.mcp", "routes.health",
)  # fmt: skip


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
    declared = (name for capability in CAPABILITIES.values() for name in capability.routes)
    for name in (*(f"novaberg_app.{module}:blueprint" for module in _ROUTES), *declared):
        api.register_blueprint(resolve_name(name))
    # Answers may gain fields, and a generated client must not take that for an error.
    for schema in api.spec.components.schemas.values():
        schema.pop("additionalProperties", None)
