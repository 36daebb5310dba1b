"""Posts the text to a URL, as ntfy takes it. The header Idempotency-Key lets a receiver drop a second copy."""

import base64

from novaberg_app.channels.channel import TIMEOUT_SECONDS, Channel, Destination, Outgoing, failure_for, shortened
from novaberg_app.errors import InvalidInput, because
from novaberg_app.llm.transport import new_session
from novaberg_app.outbound import check_url, guarded_session
from novaberg_app.settings import Settings
from novaberg_app.store.database import Database
from novaberg_app.store.models.base import Json

# ntfy refuses a longer one, or turns it into a file.
_BYTES_OF_A_POST = 4000


def operators_destination(settings: Settings) -> Destination:
    """NOVABERG_NOTIFY_URL is the operator's own, and so may lie in the server's network."""
    return Destination(settings.notify_url, {"operators": True})


class Webhook(Channel):
    label = "Webhook"

    def open(self, settings: Settings, given: Json) -> Destination:
        if not isinstance(given.get("url"), str):
            raise InvalidInput(because("required"), field="url")
        check_url(given["url"], settings.outbound_hosts)
        return Destination(given["url"])

    def send(self, settings: Settings, database: Database, to: Destination, message: Outgoing) -> None:
        url, sender = (to.address or "").replace("{user}", str(message.user_id)), message.sender
        plain = sender.isascii() and sender.isprintable()
        headers = {
            "Content-Type": "text/plain; charset=utf-8",
            "Title": sender.strip() if plain else f"=?UTF-8?B?{base64.b64encode(sender.encode()).decode()}?=",
            "Idempotency-Key": str(message.turn_id),
        }
        with (
            new_session(url) if to.details.get("operators") else guarded_session(settings.outbound_hosts) as session,
            session.post(
                url, message.text.encode(), headers=headers, timeout=TIMEOUT_SECONDS, allow_redirects=False, stream=True
            ) as response,
        ):
            if not 200 <= response.status_code < 300:
                raise failure_for(response.status_code)

    def parts_of(self, text: str) -> list[str]:
        return [shortened(text, _BYTES_OF_A_POST)]


CHANNEL = Webhook()
