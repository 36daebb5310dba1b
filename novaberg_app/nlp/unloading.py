"""Holds something large that is loaded on first use, and can be given back while nobody needs it."""

import ctypes
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Generic, TypeVar

T = TypeVar("T")

_seconds_until_unloaded = 0.0


def unload_when_idle(seconds: float) -> None:
    """From now on, unload what this process loads once it was not used for so long."""
    global _seconds_until_unloaded
    _seconds_until_unloaded = seconds


class Loadable(Generic[T]):
    def __init__(self, load: Callable[[], T]) -> None:
        self._load = load
        self._lock = threading.Lock()
        # A forked process inherits a model without its threads. It can neither use nor safely free that one.
        self._by_process: dict[int, T] = {}
        self._used_at = 0.0

    def get(self) -> T:
        with self._lock:
            if os.getpid() not in self._by_process:
                self._by_process[os.getpid()] = self._load()
                _release_freed_memory()
                if seconds := _seconds_until_unloaded:
                    threading.Thread(target=self._unload_after, args=(seconds,), name="unloading", daemon=True).start()
            self._used_at = time.monotonic()
            return self._by_process[os.getpid()]

    def _unload_after(self, seconds: float) -> None:
        left = seconds
        while left > 0:
            time.sleep(left)
            left = self._used_at + seconds - time.monotonic()
        with self._lock:
            # Whoever is using it this very moment holds a reference of their own.
            del self._by_process[os.getpid()]
        _release_freed_memory()


def _release_freed_memory() -> None:
    """glibc keeps what was freed. Other C libraries lack the function."""
    with suppress(AttributeError):
        ctypes.CDLL(None).malloc_trim(0)
