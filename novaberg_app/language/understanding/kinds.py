"""The kinds of request on which the tagger and the Router can agree, though each has labels of its own."""

from dataclasses import dataclass
from typing import Literal

from novaberg_app.domain.route import Route
from novaberg_app.language.requests import Request
from novaberg_app.language.understanding.decision import Effect

Kind = Literal[
    "event", "alarm", "items", "read", "move", "removal", "rename", "undo", "remember", "forget", "directive",
    "withdrawal", "directives", "untick",
]  # fmt: skip


@dataclass(frozen=True)
class Labels:
    effect: Effect
    labels: tuple[str, ...]
    """The tagger's."""
    routes: tuple[Route, ...]


KINDS: dict[Kind, Labels] = {
    "event": Labels("create", ("remind", "timer", "alarm", "event", "mention"), ("timeline.create",)),
    "alarm": Labels("create", ("pre_alarm", "remind"), ("timeline.create", "timeline.update")),
    "items": Labels("create", ("list_add", "list_hint", "todo", "note"), ("notes.create", "notes.update")),
    "read": Labels("read", ("agenda", "find", "list_read"), ("timeline.read", "notes.read")),
    "move": Labels("change", ("move", "snooze", "detail"), ("timeline.update",)),
    "removal": Labels(
        "change",
        ("cancel", "list_remove", "list_tick", "list_clear"),
        ("timeline.delete", "timeline.update", "notes.delete", "notes.update"),
    ),
    "rename": Labels("change", ("rename", "rewrite"), ("timeline.update", "notes.update")),
    "undo": Labels("change", ("undo", "cancel"), ("timeline.delete", "notes.delete", "directives.delete", "forget")),
    "remember": Labels("create", ("remember", "note"), ("remember",)),
    "forget": Labels("change", ("forget",), ("forget",)),
    "directive": Labels("create", ("directive",), ("directives.create", "directives.update")),
    "withdrawal": Labels(
        "change", ("withdraw", "rewrite"), ("directives.create", "directives.update", "directives.delete")
    ),
    "directives": Labels("read", ("directives",), ("directives.read",)),
    "untick": Labels("create", ("list_untick",), ("notes.update",)),
}
_BY_VERB: dict[str, Kind] = {
    "alarm": "alarm", "read": "read", "move": "move", "snooze": "move", "delete": "removal", "tick": "removal",
    "clear": "removal", "rename": "rename", "change": "rename", "undo": "undo", "remember": "remember",
    "forget": "forget", "untick": "untick",
}  # fmt: skip


def kind_of(request: Request) -> Kind:
    if request.store == "directives":
        return "directive" if request.verb == "create" else "directives" if request.verb == "read" else "withdrawal"
    return _BY_VERB.get(request.verb) or ("event" if request.store == "timeline" else "items")
