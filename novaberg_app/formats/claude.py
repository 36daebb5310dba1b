"""Reads the conversations.json of Claude's data export."""

from collections.abc import Iterable
from typing import Any

from novaberg_app.formats.chat_trees import Message, each_conversation, kept_turns
from novaberg_app.formats.moments import moment_from
from novaberg_app.formats.records import Findings, Reader
from novaberg_app.store.models.base import Json

_ROLES = {"human": "user", "assistant": "assistant"}


def read_claude(conversations: Iterable[Any], reader: Reader) -> Findings:
    return each_conversation(conversations, "Claude", lambda each: _conversation(each, reader.timezone))


def _conversation(conversation: Json, zone: str) -> Findings:
    tree: dict[str, Message] = {}
    previous = None
    for number, message in enumerate(conversation["chat_messages"]):
        id = str(message.get("uuid") or f"{conversation['uuid']}:{number}")
        # Older exports name no parents, and hold one branch.
        parent = message.get("parent_message_uuid") or previous
        at = moment_from(message.get("created_at"), zone)
        tree[id], previous = (
            Message(parent, _ROLES.get(str(message.get("sender")).strip().lower(), "tool"), _text(message), at),
            id,
        )
    began = moment_from(conversation.get("created_at"), zone)
    return kept_turns(tree, conversation.get("current_leaf_message_uuid"), began, "claude")


def _text(message: Json) -> str:
    """The field `text` also holds the model's thinking and notes on its tools, so the blocks count."""
    if not (blocks := message.get("content")):
        return str(message.get("text") or "")
    texts = (block.get("text") or "" for block in blocks if block.get("type") in ("text", "voice_note"))
    return "\n\n".join(filter(None, (text.strip() for text in texts)))
