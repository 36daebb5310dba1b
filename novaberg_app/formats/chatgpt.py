"""ChatGPT's conversations.json. A conversation is a tree, and only the branch that was kept counts."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from novaberg_app.formats.moments import moment_from
from novaberg_app.formats.records import Batch, BrokenFile, Findings, Reader, Skipped
from novaberg_app.store.models.base import Json


def read_conversations(conversations: Iterable[Any], reader: Reader) -> Findings:
    for number, conversation in enumerate(conversations, 1):
        if not isinstance(conversation, dict) or not isinstance(conversation.get("mapping"), dict):
            raise BrokenFile(f"Entry {number} of the list is not a ChatGPT conversation: it has no `mapping`.")
        try:
            yield from _conversation(conversation, reader.timezone)
        except (AttributeError, TypeError) as error:
            raise BrokenFile(f"Conversation {number} has messages of a shape that ChatGPT does not write.") from error


def _conversation(conversation: Json, zone: str) -> Findings:
    nodes = conversation["mapping"]
    branch = _kept_branch(nodes, conversation.get("current_node"))
    if abandoned := sum(1 for id, node in nodes.items() if id not in branch and node.get("message")):
        yield Skipped("message", "It is on a branch that was edited or regenerated away.", abandoned)
    turns: list[Json] = []
    at = moment_from(conversation.get("create_time"), zone)
    for id, message in branch.items():
        at = moment_from(message.get("create_time"), zone) or at
        text = _text(message.get("content") or {})
        if reason := _reason_to_skip(message, text, at):
            yield Skipped("message", reason)
        elif at:
            role = message["author"]["role"]
            turns.append({"role": role, "content": text, "at": at, "external_id": f"chatgpt:{str(id)[:200]}"})
    if turns:
        yield Batch("turns", turns, rank=turns[0]["at"].timestamp())


def _kept_branch(nodes: Json, current: str | None) -> dict[str, Json]:
    """Its messages by id, oldest first."""
    if current not in nodes:
        current = max(nodes, key=lambda id: (nodes[id].get("message") or {}).get("create_time") or 0, default=None)
    path: Json = {}
    while current in nodes and current not in path:
        path[current] = nodes[current].get("message")
        current = nodes[current].get("parent")
    return {id: message for id, message in reversed(path.items()) if message}


def _text(content: Json) -> str:
    if content.get("content_type", "text") not in ("text", "multimodal_text"):
        return ""
    # A part that is not a string is a picture, or speech with its transcript.
    parts = (part.get("text") if isinstance(part, dict) else part for part in content.get("parts") or ())
    return "\n".join(part for part in parts if isinstance(part, str) and part.strip())


def _reason_to_skip(message: Json, text: str, at: datetime | None) -> str | None:
    hidden = (message.get("metadata") or {}).get("is_visually_hidden_from_conversation")
    spoken = (message.get("author") or {}).get("role") in ("user", "assistant")
    if hidden or not spoken or message.get("recipient") not in ("all", None):
        return "It is a system or tool message."
    if not text:
        return "It holds no text."
    return None if at else "It has no time."
