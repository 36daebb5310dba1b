"""Has the model server read prompts into its cache while nobody is waiting for it."""

import logging
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from uuid import UUID

from novaberg_app.errors import NovabergError

log = logging.getLogger(__name__)

_SECONDS_BETWEEN_LOOKS = 0.2

Reading = Callable[[Callable[[], bool]], object]
"""Makes one warming call. It is given that call's `abandon_if`."""


class CacheWarmer:
    """Runs one reading at a time on a thread of its own, and of each conversation only the newest.

    `reserve` keeps background calls off the server. It is held for `linger` more seconds, since typing goes on.
    On one of `outages`, what is waiting is dropped.
    """

    def __init__(
        self,
        reserve: Callable[[], AbstractContextManager[object]] = nullcontext,
        linger: float = 0,
        outages: tuple[type[Exception], ...] = (),
    ) -> None:
        self._outages = outages
        self._reserve = reserve
        self._linger = linger
        self._changed = threading.Condition()
        self._waiting: dict[UUID, Reading] = {}
        self._running: UUID | None = None
        self._abandoned = False
        self._has_thread = False

    def submit(self, conversation: UUID, reading: Reading) -> None:
        with self._changed:
            self._waiting[conversation] = reading
            self._changed.notify_all()
            self._start()

    def clear_for_reply(self, conversation: UUID, is_stopped: Callable[[], bool] = lambda: False) -> None:
        """Clear the server for a reply. The conversation's own reading is awaited: the reply needs it anyway."""
        with self._changed:
            self._waiting.clear()
            self._abandoned = self._running not in (None, conversation)
            while not self._changed.wait_for(lambda: self._running != conversation, _SECONDS_BETWEEN_LOOKS):
                if is_stopped():
                    return

    def _start(self) -> None:
        if self._waiting and not self._has_thread:
            self._has_thread = True
            threading.Thread(target=self._work, name="cache-warmer", daemon=True).start()

    def _work(self) -> None:
        try:
            with self._reserve():
                while reading := self._next():
                    self._read(reading)
        except self._outages:
            with self._changed:
                self._waiting.clear()
        finally:
            with self._changed:
                self._running, self._has_thread = None, False
                self._changed.notify_all()
                self._start()

    def _next(self) -> Reading | None:
        with self._changed:
            self._running, self._abandoned = None, False
            self._changed.notify_all()
            if not self._changed.wait_for(lambda: self._waiting, self._linger):
                return None
            self._running = next(iter(self._waiting))
            return self._waiting.pop(self._running)

    def _read(self, reading: Reading) -> None:
        try:
            reading(lambda: self._abandoned)
        except NovabergError as error:
            # The next message meets the same error, and reports it.
            log.debug("The cache was not warmed: %s", type(error).__name__)
