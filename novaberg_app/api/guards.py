"""What every request passes before its view: the host check, the key, and the limits on its body."""

import ipaddress
import json
import re
from contextlib import suppress
from typing import NoReturn
from urllib.parse import urlsplit

from flask import Flask, Response, request
from werkzeug.exceptions import RequestEntityTooLarge, UnsupportedMediaType

from novaberg_app.api.access import authenticate
from novaberg_app.api.context import services
from novaberg_app.errors import MalformedBody, TooLarge

MAX_JSON_BYTES = 8 * 2**20
MAX_JSON_DEPTH = 64

_ALWAYS_TRUSTED = ("localhost", "host.docker.internal", "host.containers.internal")
_UPLOADS = ("files", "audio")
_PROBES = ("/healthz", "/readyz")
_SAFETY_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; manifest-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def install(app: Flask) -> None:
    app.config["MAX_CONTENT_LENGTH"] = MAX_JSON_BYTES + 1
    for guard in (_check_host, authenticate, _check_json_body):
        app.before_request(guard)
    app.after_request(_add_safety_headers)


def _check_host() -> None:
    """Against DNS rebinding, which needs a name: a bare address is always fine."""
    if request.path in _PROBES:
        return
    settings = services().settings
    name = _host_name(request.host)
    with suppress(ValueError):
        ipaddress.ip_address(name)
        return
    configured = [settings.host, urlsplit(settings.public_url).netloc, *re.split(r"[,\s]+", settings.trusted_hosts)]
    if not name or name not in (*_ALWAYS_TRUSTED, *map(_host_name, configured)):
        error = MalformedBody(f"The host name {name[:80]!r} is not in NOVABERG_PUBLIC_URL or NOVABERG_TRUSTED_HOSTS.")
        error.code = "untrusted_host"
        raise error


def _host_name(address: str) -> str:
    try:
        return urlsplit(f"//{address}").hostname or ""
    except ValueError:
        return ""


def _check_json_body() -> None:
    if request.method not in ("POST", "PATCH", "PUT") or request.url_rule is None or request.blueprint in _UPLOADS:
        return
    try:
        body = request.get_data()
    except RequestEntityTooLarge:
        body = None
    if body is None or len(body) > MAX_JSON_BYTES:
        raise TooLarge(f"A JSON body may have at most {MAX_JSON_BYTES // 2**20} MB.")
    if not body:
        return
    if not request.is_json:
        raise UnsupportedMediaType("Send the body as JSON, with the header Content-Type: application/json.")
    try:
        too_deep = _is_deeper_than(json.loads(body, parse_constant=_refuse_constant), MAX_JSON_DEPTH)
    except RecursionError:
        too_deep = True
    except ValueError as error:
        cause = "it is not UTF-8" if isinstance(error, UnicodeDecodeError) else error
        raise MalformedBody(f"The body is not valid JSON: {cause}.") from error
    if too_deep:
        raise MalformedBody(f"The body is nested deeper than {MAX_JSON_DEPTH} levels.")


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON number")


def _is_deeper_than(value: object, levels: int) -> bool:
    level = [value]
    for _ in range(levels):
        children = (
            each.values() if isinstance(each, dict) else each for each in level if isinstance(each, dict | list)
        )
        level = [child for group in children for child in group if isinstance(child, dict | list)]
    return bool(level)


def _add_safety_headers(response: Response) -> Response:
    for name, value in _SAFETY_HEADERS.items():
        response.headers.setdefault(name, value)
    return response
