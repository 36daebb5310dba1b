"""Shares the network out step by step: the most urgent request goes on, and the others keep their place."""

import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Turns:
    """A lower priority is more urgent. Requests of one priority take turns in the order in which they ask."""

    def __init__(self, interrupt: Callable[[], None]) -> None:
        self._interrupt, self._changed = interrupt, threading.Condition()
        self._open: Counter[int] = Counter()
        self._asking: list[tuple[int, int]] = []
        self._running: int | None = None

    @contextmanager
    def request(self, priority: int) -> Iterator[None]:
        """Hold off all that is less urgent, also between the steps, and break off the step that it is in."""
        with self._changed:
            self._open[priority] += 1
            if self._running is not None and self._running > priority:
                self._interrupt()
        try:
            yield
        finally:
            with self._changed:
                self._open -= Counter([priority])
                self._changed.notify_all()

    @contextmanager
    def step(self, priority: int, seconds: float) -> Iterator[bool]:
        """Yield whether its turn has come within the time."""
        me = (priority, threading.get_ident())

        def is_next() -> bool:
            first = min(self._asking, key=lambda each: each[0])
            return self._running is None and first == me and priority <= min(self._open)

        with self._changed:
            self._asking.append(me)
            has_turn = self._changed.wait_for(is_next, seconds)
            self._asking.remove(me)
            self._running = priority if has_turn else self._running
        try:
            yield has_turn
        finally:
            with self._changed:
                self._running = None if has_turn else self._running
                self._changed.notify_all()
