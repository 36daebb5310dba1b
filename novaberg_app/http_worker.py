"""Gunicorn's thread worker, except that clients which never finish their request cannot take all its threads."""

import socket
import threading
from contextlib import suppress
from typing import Any

from gunicorn.workers.gthread import ThreadWorker

_MOST_STILL_SENDING = 128


class Worker(ThreadWorker):  # type: ignore[misc]
    """With too many connections that may still be sending, it stops reading from the oldest.

    That ends one which has stalled, and does nothing to one whose request has arrived.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._sending: dict[Any, None] = {}
        self._sending_lock = threading.Lock()

    def enqueue_req(self, conn: Any) -> None:
        with self._sending_lock:
            self._sending[conn] = None
            oldest = next(iter(self._sending)) if len(self._sending) > _MOST_STILL_SENDING else None
            self._sending.pop(oldest, None)
        if oldest:
            with suppress(OSError):
                oldest.sock.shutdown(socket.SHUT_RD)
        super().enqueue_req(conn)

    def finish_request(self, conn: Any, fs: Any) -> None:
        with self._sending_lock:
            self._sending.pop(conn, None)
        super().finish_request(conn, fs)

    def handle_request(self, req: Any, conn: Any) -> Any:
        # A stream stays open for hours, and has no body to wait for.
        if req.method == "GET":
            with self._sending_lock:
                self._sending.pop(conn, None)
        return super().handle_request(req, conn)
