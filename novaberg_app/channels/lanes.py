"""Runs work in one thread for each key, so that a slow receiver holds up only what is meant for it."""

import logging
import threading
from collections.abc import Callable, Hashable

from novaberg_app.store.database import DATABASE_AWAY

log = logging.getLogger(__name__)


class Lanes:
    def __init__(self, name: str) -> None:
        self._name = name
        self._lock = threading.Lock()
        self._running: dict[Hashable, threading.Thread] = {}

    def start(self, key: Hashable, work: Callable[[], object]) -> threading.Thread:
        """Return the key's thread. If it is busy, nothing new is started."""
        with self._lock:
            if key not in self._running:
                self._running[key] = threading.Thread(target=self._run, args=(key, work), name=self._name, daemon=True)
                self._running[key].start()
            return self._running[key]

    def is_busy(self, key: Hashable) -> bool:
        return key in self._running

    def _run(self, key: Hashable, work: Callable[[], object]) -> None:
        try:
            work()
        except DATABASE_AWAY:
            log.warning("%s found Postgres away", self._name)
        except Exception:
            log.exception("%s failed", self._name)
        finally:
            with self._lock:
                del self._running[key]
