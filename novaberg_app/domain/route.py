"""Where the Router can send a message."""

from typing import Literal, get_args

Route = Literal[
    "chat", "remember", "forget",
    "notes.create", "notes.read", "notes.update", "notes.delete",
    "timeline.create", "timeline.read", "timeline.update", "timeline.delete",
    "directives.create", "directives.read", "directives.update", "directives.delete",
]  # fmt: skip

ROUTES: tuple[Route, ...] = get_args(Route)


def changes_a_store(route: Route) -> bool:
    return route != "chat" and not route.endswith(".read")
