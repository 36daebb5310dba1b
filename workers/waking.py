"""Runs a duty when Postgres tells of a change and when its next work is due, in place of polling for it."""

import time
from collections.abc import Callable
from datetime import datetime
from typing import NoReturn

from novaberg_app import clock
from novaberg_app.store.notices import ANYTHING, Notices, Subscription

# Also the longest sleep while something is ahead: a timer stands still while a laptop's lid is closed.
_SECONDS_BETWEEN_ROUNDS = 1.0
_SECONDS_AT_REST = 3600.0


def run_when_due(notices: Notices, topics: tuple[str, ...], run: Callable[[], datetime | None]) -> NoReturn:
    """`run` does the duty once, and returns when to do it next."""
    with notices.subscribe() as changes:
        while True:
            began, due = time.monotonic(), run()
            time.sleep(max(began + _SECONDS_BETWEEN_ROUNDS - time.monotonic(), 0))
            _wait(changes, {*topics, ANYTHING}, due)


def _wait(changes: Subscription, topics: set[str], due: datetime | None) -> None:
    while True:
        left = (due - clock.now()).total_seconds() if due else _SECONDS_AT_REST
        if topics & changes.wait(max(min(left, _SECONDS_BETWEEN_ROUNDS), 0) if due else left) or left <= 0:
            return
