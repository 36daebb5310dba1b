"""Sends to a Telegram chat. What comes back is handled in novaberg_app/telegram."""

import hashlib
import re
import secrets
from datetime import timedelta

from novaberg_app.channels.bot_api import Bot
from novaberg_app.channels.channel import Channel, Destination, Outgoing, Undelivered
from novaberg_app.errors import InvalidInput, because
from novaberg_app.settings import Settings
from novaberg_app.store.database import Database
from novaberg_app.store.models.base import Json

CODE_LASTS = timedelta(hours=1)
# Telegram counts in UTF-16, where an emoji is two.
_UNITS_OF_A_MESSAGE = 4096
_BREAKS = [re.compile(pattern) for pattern in (r"\n\s*\n", r"\n", r"[.!?] ", r" ")]


def digest_of(code: str) -> str:
    return hashlib.sha256(code.encode(errors="replace")).hexdigest()


class Telegram(Channel):
    label = "Telegram"

    def open(self, settings: Settings, given: Json) -> Destination:
        if not settings.telegram_token:
            raise InvalidInput(because("telegram_off"))
        code = secrets.token_hex(8)
        return Destination(None, {"code": digest_of(code), "character": given["character"]}, {"code": code})

    def send(self, settings: Settings, database: Database, to: Destination, message: Outgoing) -> None:
        if not settings.telegram_token:
            raise Undelivered(because("telegram_off"))
        buttons = [
            {"text": each.label[:64], "callback_data": f"{message.turn_id.hex}:{place}"}
            for place, each in enumerate(message.answers)
        ]
        rows = [buttons] if len(buttons) <= 2 else [[button] for button in buttons]
        keyboard = {"reply_markup": {"inline_keyboard": rows}} if buttons else {}
        # Without `parse_mode`, the text stays text. A preview would have Telegram fetch a link in it.
        plain = {"text": message.text, "link_preview_options": {"is_disabled": True}}
        Bot(settings).call("sendMessage", chat_id=int(to.address or 0), **plain, **keyboard)

    def parts_of(self, text: str) -> list[str]:
        parts = []
        while text := text.strip():
            room = text.encode("utf-16-le")[: 2 * _UNITS_OF_A_MESSAGE].decode("utf-16-le", "ignore")
            ends = ([found.end() for found in pattern.finditer(room, len(room) // 2)] for pattern in _BREAKS)
            end = len(room) if room == text else next((each[-1] for each in ends if each), len(room))
            parts.append(text[:end].rstrip())
            text = text[end:]
        return parts


CHANNEL = Telegram()
