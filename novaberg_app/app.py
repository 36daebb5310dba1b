"""The Flask app."""

import threading
from contextlib import suppress

from flask import Flask
from sqlalchemy.exc import SQLAlchemyError

from novaberg_app import api, logs, web
from novaberg_app.errors import NovabergError
from novaberg_app.nlp.unloading import unload_when_idle
from novaberg_app.pipeline.cache_warming import read_last_conversation_ahead
from novaberg_app.services import Services, build
from novaberg_app.settings import Settings

# They hold 300 MB and load again in a second or two. The page has them loaded while a message is typed.
_SECONDS_UNTIL_NETWORKS_UNLOAD = 60


def create_app(services: Services | None = None) -> Flask:
    """Without `services`, the app is set up from the environment, as gunicorn does it."""
    if services is None:
        settings = Settings.from_env()
        logs.configure(settings.log_format)
        unload_when_idle(_SECONDS_UNTIL_NETWORKS_UNLOAD)
        services = build(settings)
        threading.Thread(target=_warm_up, args=(services,), name="warm-up", daemon=True).start()
    app = Flask(__name__, static_folder=None)
    api.install(app, services)
    app.register_blueprint(web.blueprint)
    return app


def _warm_up(services: Services) -> None:
    # /readyz meets the same error, and reports it.
    with suppress(NovabergError, SQLAlchemyError):
        services.warm_up()
        read_last_conversation_ahead(services)
