"""The page and the API reference: static files that talk to the public API and to nothing else."""

from pathlib import Path

from flask import Blueprint, Response, send_from_directory

from novaberg_app.api.access import open_to
from novaberg_app.packs import LANGUAGES, causes

blueprint = Blueprint("web", __name__)

_FILES = Path(__file__).with_name("static")


@blueprint.get("/")
@open_to("anyone")
def page() -> Response:
    return _send("index.html")


@blueprint.get("/docs")
@open_to("anyone")
def reference() -> Response:
    return _send("docs.html")


@blueprint.get("/service-worker.js")
@open_to("anyone")
def service_worker() -> Response:
    """A worker's scope is the folder that it is served from."""
    return _send("js/notification-worker.js")


@blueprint.get("/causes.json")
@open_to("anyone")
def causes_in_words() -> dict[str, dict[str, str]]:
    return {language: causes(language) for language in LANGUAGES}


@blueprint.get("/static/<path:name>")
@open_to("anyone")
def asset(name: str) -> Response:
    return _send(name)


def _send(name: str) -> Response:
    # Browsers ask again on every load, so an upgrade never mixes old and new modules.
    return send_from_directory(_FILES, name, max_age=0)
