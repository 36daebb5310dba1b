"""Web Push: the browser's push service carries the message, encrypted for that browser alone."""

import base64
import json
from dataclasses import asdict
from functools import partial
from http import HTTPStatus
from typing import Any

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec
from sqlalchemy.dialects.postgresql import insert

from novaberg_app.channels.channel import (
    TIMEOUT_SECONDS,
    Channel,
    Destination,
    Outgoing,
    Rejected,
    Undelivered,
    failure_for,
)
from novaberg_app.errors import InvalidInput, because
from novaberg_app.outbound import check_url, guarded_session
from novaberg_app.settings import Settings
from novaberg_app.store.database import Database
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.channels import ServerSecretRow

_SECRET = "vapid"
# Most push services take 4,096 bytes with the encryption's own, and Mozilla's for Android about 2,700.
_BYTES_OF_A_PUSH = 2500
# Push services want to know who sends, and Apple's refuses a local host or an address.
_CONTACT = "mailto:novaberg@example.org"
_SECONDS_KEPT = 24 * 3600
_AUTH_BYTES = 16


def server_key(database: Database) -> ec.EllipticCurvePrivateKey:
    """Return the key that signs pushes, and make it if there is none. With another, every subscription would end."""
    with database.transaction() as db:
        if db.get(ServerSecretRow, _SECRET) is None:
            made = ec.generate_private_key(ec.SECP256R1()).private_numbers().private_value
            db.execute(insert(ServerSecretRow).values(name=_SECRET, value=f"{made:x}").on_conflict_do_nothing())
        return ec.derive_private_key(int(db.get_one(ServerSecretRow, _SECRET).value, 16), ec.SECP256R1())


def public_key(database: Database) -> str:
    """Return it as a browser's `applicationServerKey`."""
    point = (serialization.Encoding.X962, serialization.PublicFormat.UncompressedPoint)
    return base64.urlsafe_b64encode(server_key(database).public_key().public_bytes(*point)).decode().rstrip("=")


class WebPush(Channel):
    label = "Browser"
    ends_with_its_browser = True

    def open(self, settings: Settings, given: Json) -> Destination:
        subscription = given.get("subscription") or given
        try:
            endpoint, keys = subscription["endpoint"], {name: subscription["keys"][name] for name in ("p256dh", "auth")}
            receiver, auth = (base64.urlsafe_b64decode(f"{key}==") for key in keys.values())
            ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), receiver)
            if len(auth) != _AUTH_BYTES or not isinstance(endpoint, str) or not endpoint.isprintable():
                raise ValueError
        except (KeyError, TypeError, ValueError) as error:
            raise InvalidInput("Send the browser's own, with `endpoint` and `keys`.", field="subscription") from error
        check_url(endpoint, settings.outbound_hosts)
        return Destination(endpoint, {"keys": keys})

    def send(self, settings: Settings, database: Database, to: Destination, message: Outgoing) -> None:
        # Imported late: it brings aiohttp, which a server without subscriptions need not hold in memory.
        from py_vapid import Vapid
        from pywebpush import WebPushException, webpush

        with guarded_session(settings.outbound_hosts) as session:
            session.post = partial(session.post, allow_redirects=False)  # type: ignore[method-assign]
            try:
                webpush(
                    {"endpoint": to.address, "keys": to.details["keys"]},
                    _payload(message),
                    Vapid(server_key(database)),
                    {"sub": _CONTACT},
                    timeout=TIMEOUT_SECONDS,
                    ttl=_SECONDS_KEPT,
                    headers={"Urgency": "high" if message.event_id else "normal"},
                    requests_session=session,
                )
            except WebPushException as error:
                raise _refusal(error.response) from None


def _payload(message: Outgoing) -> str:
    answers = [asdict(each) for each in message.answers if message.event_id]
    fields: Json = {"title": message.sender, "character": message.character, "answers": answers}
    fields |= {"turn_id": str(message.turn_id), "event_id": message.event_id and str(message.event_id)}
    body = message.text
    while len((payload := json.dumps(fields | {"body": body}, ensure_ascii=False)).encode()) > _BYTES_OF_A_PUSH:
        body = f"{body[: len(body) * 3 // 4]}…"
    return payload


def _refusal(response: Any) -> Undelivered:
    status = getattr(response, "status_code", 0)
    if status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
        return Rejected(because("push_ended"))
    wait = response.headers.get("Retry-After", "") if status else ""
    return failure_for(status, min(int(wait), 3600) if wait.isdecimal() else None)


CHANNEL = WebPush()
