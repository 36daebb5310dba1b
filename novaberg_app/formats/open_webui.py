"""Reads Open WebUI's JSON export of one chat or of all."""

import re
from collections.abc import Iterable
from typing import Any

from novaberg_app.formats.chat_trees import Message, each_conversation, kept_turns
from novaberg_app.formats.moments import moment_from
from novaberg_app.formats.records import Findings, Reader
from novaberg_app.store.models.base import Json

# The model's reasoning and its calls of tools, which the page shows folded.
_FOLDED = re.compile(r'<details\s+type="[^"]*".*?(?:</details>|\Z)|<think>.*?(?:</think>|\Z)', re.S)


def read_open_webui(chats: Iterable[Any], reader: Reader) -> Findings:
    return each_conversation(chats, "Open WebUI", lambda each: _conversation(each, reader.timezone))


def _conversation(entry: Json, zone: str) -> Findings:
    chat = entry.get("chat") or entry
    history = chat.get("history") or {}
    began = moment_from(entry.get("created_at") or chat.get("timestamp"), zone)
    if messages := history.get("messages"):
        tree = {id: _message(each, each.get("parentId"), zone) for id, each in messages.items()}
        return kept_turns(tree, history.get("currentId"), began, "open_webui")
    tree, previous = {}, None
    for number, each in enumerate(chat["messages"]):
        id = str(each.get("id") or f"{entry.get('id') or began}:{number}")
        tree[id], previous = _message(each, previous, zone), id
    return kept_turns(tree, previous, began, "open_webui")


def _message(message: Json, parent: str | None, zone: str) -> Message:
    role, text = (message.get("role") or "tool").strip().lower(), _text(message.get("content"))
    if role == "assistant":
        said = (item.get("content") for item in message.get("output") or () if item.get("type") == "message")
        text = _FOLDED.sub("", text).strip() or "\n\n".join(map(_text, said)).strip()
    return Message(parent, role, text, moment_from(message.get("timestamp"), zone))


def _text(content: str | list[Json] | None) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(part["text"] for part in content or () if part.get("text"))
