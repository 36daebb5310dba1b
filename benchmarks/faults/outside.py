"""Stands in, on loopback, for each person's webhook, and a calendar that changes and sometimes fails."""

from collections import defaultdict
from random import Random

from tests.support.receivers import Receiver
from tests.support.sample_files import calendar_of


class Outside(Receiver):
    def __init__(self, seed):
        super().__init__(self._respond)
        self.delivered = defaultdict(set)
        self.is_steady = False
        self._random = Random(seed)
        self._version = 0

    def titles(self):
        return [f"Shift {number}" for number in range(self._version, self._version + 3)]

    def _respond(self, path, headers, _body):
        self.received.clear()
        trouble = not self.is_steady and self._random.random() < 0.2
        if path.startswith("/hook/"):
            if not trouble:
                self.delivered[path].add(headers["Idempotency-Key"])
            return 503 if trouble else 200, {}, b""
        self._version += not self.is_steady
        events = (f"UID:{title}\nSUMMARY:{title}\nDTSTART:20400101T080000Z" for title in self.titles())
        return 200, {}, b"" if trouble else calendar_of(*events).encode()
