"""What the exports of ChatGPT, Claude and Open WebUI share: a conversation is a tree, and one branch was kept."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from novaberg_app.errors import because
from novaberg_app.formats.records import Batch, BrokenFile, Findings, Skipped
from novaberg_app.store.models.base import Json


@dataclass(frozen=True)
class Message:
    """`role` is "user" or "assistant" for what was said, and None for a node that holds no message."""

    parent: str | None
    role: str | None
    text: str = ""
    at: datetime | None = None


def each_conversation(entries: Iterable[Any], program: str, read: Callable[[Json], Findings]) -> Findings:
    """Read each entry. One that is no conversation is reported, and keeps none of the others out."""
    is_any_read, number = False, 0
    for number, entry in enumerate(entries, 1):  # noqa: B007
        try:
            yield from list(read(entry))
            is_any_read = True
        except (AttributeError, TypeError, KeyError):
            yield Skipped("conversation", f"It has no messages in the shape that {program} writes.")
    if number and not is_any_read:
        raise BrokenFile(f"No entry of the file has messages in the shape that {program} writes.")


def kept_turns(tree: dict[str, Message], current: str | None, began: datetime | None, prefix: str) -> Findings:
    """Yield the branch that ends at `current`, or else at the newest message."""
    if current not in tree:
        current = max(reversed(tree), key=lambda id: at.timestamp() if (at := tree[id].at) else 0, default=None)
    branch: dict[str, Message] = {}
    while current in tree and current not in branch:
        branch[current] = tree[current]
        current = tree[current].parent
    if abandoned := sum(1 for id, message in tree.items() if id not in branch and message.role):
        yield Skipped("message", because("abandoned_branch"), abandoned)
    turns: list[Json] = []
    at = began
    for id, message in reversed(branch.items()):
        at = message.at or at
        if message.role is None:
            continue
        if message.role not in ("user", "assistant"):
            yield Skipped("message", "It is a system or tool message.")
        elif not message.text.strip():
            yield Skipped("message", because("no_text"))
        elif at is None:
            yield Skipped("message", "It has no time.")
        else:
            turns.append(
                {"role": message.role, "content": message.text, "at": at, "external_id": f"{prefix}:{id[:200]}"}
            )
    if turns:
        yield Batch("turns", turns, rank=turns[0]["at"].timestamp())
