"""What every request passes before its view: the host check, the key, and the limits on its body."""

import io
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
from novaberg_app.errors import Forbidden, MalformedBody, TooLarge, because

MAX_JSON_BYTES = 8 * 2**20
MAX_JSON_DEPTH = 64
MAX_BYTES_WITH_PICTURES = 512 * 2**20

_ATTACHMENT = re.compile(rb'("data:[\w/\\.+-]{1,80};base64,)(?:[A-Za-z0-9+/=]++|\\/)++')
_OVERLAP = 128
_ALWAYS_TRUSTED = ("localhost", "host.docker.internal", "host.containers.internal")
_UPLOADS = ("files", "audio", "uploads")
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
    for guard in (_check_host, _check_origin, authenticate, _check_json_body):
        app.before_request(guard)
    app.after_request(_add_safety_headers)


def _check_host() -> None:
    """Against DNS rebinding, which needs a name: a bare address is always fine."""
    if request.path in _PROBES:
        return
    name = _host_name(request.host)
    with suppress(ValueError):
        ipaddress.ip_address(name)
        return
    if not _is_trusted(name):
        raise MalformedBody(
            f"The host name {name[:80]!r} is not in NOVABERG_PUBLIC_URL or NOVABERG_TRUSTED_HOSTS.",
            code="untrusted_host",
        )


def _check_origin() -> None:
    """MCP asks its servers to refuse the pages of other sites."""
    if request.blueprint == "mcp" and request.origin is not None:
        name = _host_name(request.origin.partition("//")[2])
        if name not in (_host_name(request.host), "127.0.0.1", "::1") and not _is_trusted(name):
            raise Forbidden(f"The origin {name[:80]!r} is not in NOVABERG_PUBLIC_URL or NOVABERG_TRUSTED_HOSTS.")


def _is_trusted(name: str) -> bool:
    settings = services().settings
    configured = [settings.host, urlsplit(settings.public_url).netloc, *re.split(r"[,\s]+", settings.trusted_hosts)]
    return bool(name) and name in (*_ALWAYS_TRUSTED, *map(_host_name, configured))


def _host_name(address: str) -> str:
    try:
        return urlsplit(f"//{address}").hostname or ""
    except ValueError:
        return ""


def _check_json_body() -> None:
    if request.method not in ("POST", "PATCH", "PUT") or request.url_rule is None or request.blueprint in _UPLOADS:
        return
    try:
        if request.blueprint == "openai":
            _drop_attachments()
        body = request.get_data()
    except RequestEntityTooLarge:
        body = None
    if body is None or len(body) > MAX_JSON_BYTES:
        size = MAX_JSON_BYTES // 2**20
        raise TooLarge(because("larger_than", f"A JSON body may have at most {size} MB.", megabytes=size))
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


def _drop_attachments() -> None:
    """Clients send every picture of a chat again with each message. Only text is read, so they do not count."""
    request.max_content_length = MAX_BYTES_WITH_PICTURES
    kept, rest = io.BytesIO(), b""
    while kept.tell() <= MAX_JSON_BYTES and (block := request.stream.read(2**20)):
        text = rest + block
        # An attachment that the block's end cuts off is carried over as its opening alone.
        text = _ATTACHMENT.sub(rb"\1", text)
        kept.write(text[:-_OVERLAP])
        rest = text[-_OVERLAP:]
    request.stream = io.BytesIO(kept.getvalue() + rest)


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
