"""Reads ChatGPT's conversations.json."""

import re
from collections.abc import Iterable
from typing import Any

from novaberg_app.errors import because
from novaberg_app.formats.chat_trees import Message, each_conversation, kept_turns
from novaberg_app.formats.moments import moment_from
from novaberg_app.formats.records import Findings, Reader, Skipped
from novaberg_app.store.models.base import Json

# Citations, names and widgets stand between characters of the private use area: start, kind, separator, end.
_MARK = re.compile("( ?)\ue200([^\ue200-\ue202]*)\ue202?([^\ue200\ue201]*)\ue201")
_LEFTOVER = re.compile("[\ue200-\ue206]| ?【[^【】†]{0,40}†[^【】]{0,200}】")
_SECOND_OF_LIST = re.compile(r'\[\s*"[^"]*"\s*,\s*"((?:[^"\\]|\\.)*)"')


def read_conversations(conversations: Iterable[Any], reader: Reader) -> Findings:
    return each_conversation(conversations, "ChatGPT", lambda each: _conversation(each, reader.timezone))


def _conversation(conversation: Json, zone: str) -> Findings:
    if conversation.get("is_do_not_remember") is True:
        yield Skipped("conversation", because("not_to_remember"))
        return
    tree = {id: _message(node, zone) for id, node in conversation["mapping"].items()}
    began = moment_from(conversation.get("create_time"), zone)
    yield from kept_turns(tree, conversation.get("current_node"), began, "chatgpt")


def _message(node: Json, zone: str) -> Message:
    if not (message := node.get("message")):
        return Message(node.get("parent"), None)
    hidden = (message.get("metadata") or {}).get("is_visually_hidden_from_conversation")
    is_spoken = not hidden and message.get("recipient") in ("all", None)
    role = ((message.get("author") or {}).get("role") if is_spoken else None) or "tool"
    text = _text(message.get("content") or {})
    text = _LEFTOVER.sub("", _MARK.sub(_words_of, text)) if role == "assistant" else text
    return Message(node.get("parent"), role, text, moment_from(message.get("create_time"), zone))


def _text(content: Json) -> str:
    if content.get("content_type", "text") not in ("text", "multimodal_text"):
        return ""
    # A part that is not a string is a picture, or speech with its transcript.
    parts = (part.get("text") if isinstance(part, dict) else part for part in content.get("parts") or ())
    return "\n".join(part for part in parts if isinstance(part, str) and part.strip())


def _words_of(mark: re.Match[str]) -> str:
    """A name or a link's title is part of the sentence. A citation or a widget is not."""
    space, kind, content = mark.groups()
    if kind.endswith("entity") and (name := _SECOND_OF_LIST.match(content)):
        return space + name[1].replace('\\"', '"')
    return space + content.partition("\ue202")[0] if kind in ("url", "link", "link_title", "video") else ""
