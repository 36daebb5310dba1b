"""Server-sent events, and replies that are sent while they are made."""

import json
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from flask import Response, stream_with_context

from novaberg_app.store.models.base import Json
from novaberg_app.work.run import Listener

PING = ": ping\n\n"
SECONDS_BETWEEN_PINGS = 5.0
ALSO_STREAMED: Json = {"responses": {200: {"content": {"text/event-stream": {}}}}}

Happening = tuple[str, Any]


def event(data: object, name: str | None = None, id: int | None = None) -> str:
    # Escaped to ASCII, since some clients take U+2028 for the end of a line.
    lines = {"id": id, "event": name, "data": json.dumps(data, default=str)}
    return "".join(f"{field}: {value}\n" for field, value in lines.items() if value is not None) + "\n"


def event_stream(events: Iterable[str]) -> Response:
    return Response(
        stream_with_context(iter(events)),
        content_type="text/event-stream; charset=utf-8",
        headers={"X-Accel-Buffering": "no"},
    )


class LiveReply(Listener):
    """Runs an exchange in a thread of its own, so that it is finished and stored even if the client leaves.

    Iterating gives `stage`, `delta` and `ping`, and at the end `done` with the answer or `error` with the exception.
    A refusal that comes before any work is raised at once, and so still gets its HTTP status.
    """

    streams = True

    def __init__(self, exchange: Callable[[Listener], Json]) -> None:
        self._happenings: SimpleQueue[Happening] = SimpleQueue()
        threading.Thread(target=self._run, args=(exchange,), name="exchange").start()
        self._first = self._next()
        if self._first[0] == "error":
            raise self._first[1]

    def stage(self, node: str) -> None:
        self._happenings.put(("stage", node))

    def delta(self, text: str) -> None:
        self._happenings.put(("delta", text))

    def __iter__(self) -> Iterator[Happening]:
        happening = self._first
        yield happening
        while happening[0] not in ("done", "error"):
            yield (happening := self._next())

    def _next(self) -> Happening:
        with suppress(Empty):
            return self._happenings.get(timeout=SECONDS_BETWEEN_PINGS)
        return "ping", None

    def _run(self, exchange: Callable[[Listener], Json]) -> None:
        try:
            self._happenings.put(("done", exchange(self)))
        except Exception as error:  # noqa: BLE001 - handed to the request's thread, which reports it
            self._happenings.put(("error", error))
