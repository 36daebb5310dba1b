"""Times the steps of a path, and counts their model calls."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from novaberg_app.llm.model import Outcome
from novaberg_app.store.totals import Timing


class Stopwatch:
    def __init__(self) -> None:
        self.timings: list[Timing] = []
        self._outcomes: list[Outcome] = []

    def new_outcome(self) -> Outcome:
        """Return the record of one model call, which counts for the step that is being timed."""
        self._outcomes.append(Outcome())
        return self._outcomes[-1]

    @contextmanager
    def timing(self, step: str) -> Iterator[None]:
        started = time.perf_counter()
        try:
            yield
        finally:
            calls, self._outcomes = self._outcomes, []
            timing = Timing(step, time.perf_counter() - started)
            for call in calls:
                timing.model_calls += call.requests
                timing.tokens_read += max((call.prompt_tokens or 0) - call.cached_tokens, 0)
                timing.tokens_written += call.completion_tokens or 0
                timing.seconds_waited += call.seconds_waited
            self.timings.append(timing)
