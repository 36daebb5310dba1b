"""What a chat client's request really asks for."""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

from novaberg_app.llm.model import Message

# Open WebUI's titles, tags, follow-ups, search queries and the like. Its RAG template has the same first line.
_OPEN_WEBUI_TASK = re.compile(
    r"### Task:.*(?:<chat_history>|<text>|### Output:)"
    r"|Your task is to reflect the speaker's likely facial expression"
    r"|You have been provided with a set of responses from various models",
    re.DOTALL,
)
_RAG_TEMPLATE = re.compile(r"### Task:.*?<context>(?P<context>.*)</context>(?P<message>.*)", re.DOTALL)
_QUERY_TAG = re.compile(r"<user_query>(.*?)</user_query>", re.DOTALL)
# Open WebUI choosing a tool or reviewing its memory, and SillyTavern's summary and expressions.
_OVERRIDE = r"Ignore (?:all )?previous instructions\. (?:Summari[sz]e|Classify)|Pause your roleplay[.,]"
_TASK_INSTRUCTION = re.compile(rf"\AAvailable Tools:|\AYou are Open WebUI's|{_OVERRIDE}")
# Tasks that come as the user's last message, also after a history.
_TASK_MESSAGE = re.compile(
    rf"\[?(?:{_OVERRIDE})"
    r"|### Task:\s*(?:Summarize the conversation|Review the (?:completed |recent )?conversation)"
    r"|.{0,300}?\b5[- ]words?[- ]or[- ]less\b.*(?:\nConversation:|\nUser:|\|\|>)"
    r"|.{0,300}?\btitle for (?:the|this) conversation\b.*(?:\nConversation:|\nUser:|\|\|>)",
    re.DOTALL,
)
_ATTACHED_FILES = re.compile(r"<attached_files>.*?</attached_files>\s*", re.DOTALL)


@dataclass(frozen=True)
class Transcript:
    instructions: str
    earlier: Sequence[Message]
    message: str | None
    """What the user just said. None if the client is asking for something of its own, such as a title."""

    @property
    def opens_a_chat(self) -> bool:
        return self.last_by("user") is None

    def last_by(self, role: str) -> str | None:
        return next((message.content for message in reversed(self.earlier) if message.role == role), None)

    def digest(self, last: int | None = None) -> str:
        """Of the history before the message, or only of its end."""
        history = [(message.role, message.content.strip()) for message in self.earlier[-last if last else 0 :]]
        return hashlib.sha256(json.dumps(history).encode()).hexdigest()


def read_transcript(messages: Sequence[Message], marked_as_task: bool = False) -> Transcript:
    instructions = [message.content for message in messages if message.role == "system"]
    dialogue = [_as_typed(message) for message in messages if message.role != "system"]
    if (
        marked_as_task
        or not dialogue
        or dialogue[-1].role != "user"
        or _TASK_MESSAGE.match(dialogue[-1].content.lstrip())
        or any(map(_TASK_INSTRUCTION.search, instructions))
    ):
        return Transcript("\n\n".join(instructions), dialogue, None)
    *earlier, last = dialogue
    text: str | None = last.content
    if "<chat_history>" not in last.content and (retrieved := _RAG_TEMPLATE.match(last.content.lstrip())):
        instructions.append(retrieved["context"].strip())
        tagged = _QUERY_TAG.search(retrieved["message"])
        text = (tagged[1] if tagged else retrieved["message"]).strip()
    elif not earlier and _OPEN_WEBUI_TASK.match(last.content.lstrip()):
        text = None
    return Transcript("\n\n".join(instructions), earlier, text)


def _as_typed(message: Message) -> Message:
    """Open WebUI puts a list of the attached files before what the user wrote."""
    if message.role != "user" or "</attached_files>" not in message.content:
        return message
    return Message(message.role, _ATTACHED_FILES.sub("", message.content).strip() or "📎")
