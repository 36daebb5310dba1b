"""Where the Router can send a message."""

from typing import Literal, get_args

Route = Literal[
    "chat", "remember", "forget",
    "notes.create", "notes.read", "notes.update", "notes.delete",
    "timeline.create", "timeline.read", "timeline.update", "timeline.delete",
    "directives.create", "directives.read", "directives.update", "directives.delete",
    "lookup",
]  # fmt: skip

# The outputs of the Router's network. A look-up is found by `tools.choice`.
ROUTES: tuple[Route, ...] = tuple(route for route in get_args(Route) if route != "lookup")


def reaches_a_store(route: Route | None) -> bool:
    return route not in (None, "chat", "lookup")


def changes_a_store(route: Route) -> bool:
    return reaches_a_store(route) and not route.endswith(".read")
