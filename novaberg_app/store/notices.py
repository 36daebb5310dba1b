"""Hears Postgres's notices of changes, so that nobody has to ask for them. Triggers send them on commit."""

import selectors
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

import psycopg2
from sqlalchemy import Engine
from sqlalchemy.exc import SQLAlchemyError

# Told to all after a new connection, since notices may have been missed.
ANYTHING = "anything"
EVERYBODY = ""

_SECONDS_BETWEEN_CHECKS = 30
_SECONDS_BEFORE_RECONNECTING = 1


class Subscription:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._topics: set[str] = set()

    def tell(self, topic: str) -> None:
        with self._changed:
            self._topics.add(topic)
            self._changed.notify_all()

    def wait(self, seconds: float) -> set[str]:
        """Return what has changed since the last call, which is nothing if the time ran out."""
        with self._changed:
            self._changed.wait_for(lambda: self._topics, seconds)
            topics, self._topics = self._topics, set()
        return topics


class Notices:
    """One connection for the whole process, opened with the first subscription. A notice is "OWNER TOPIC"."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._lock = threading.Lock()
        self._subscriptions: dict[Subscription, str] = {}
        self._is_listening = False

    @contextmanager
    def subscribe(self, owner: object = EVERYBODY) -> Iterator[Subscription]:
        subscription = Subscription()
        with self._lock:
            self._subscriptions[subscription] = str(owner)
            if not self._is_listening:
                self._is_listening = True
                threading.Thread(target=self._listen_while_wanted, name="notices", daemon=True).start()
        try:
            yield subscription
        finally:
            with self._lock:
                del self._subscriptions[subscription]

    def _listen_while_wanted(self) -> None:
        while True:
            with self._lock:
                if not self._subscriptions:
                    self._is_listening = False
                    return
            try:
                self._listen()
            except (psycopg2.Error, SQLAlchemyError, OSError):
                time.sleep(_SECONDS_BEFORE_RECONNECTING)

    def _listen(self) -> None:
        pooled = self._engine.raw_connection()
        connection = pooled.driver_connection
        assert connection is not None
        pooled.detach()
        with closing(connection), closing(connection.cursor()) as cursor:
            connection.autocommit = True
            cursor.execute("LISTEN changes")
            self._tell(None, ANYTHING)
            with selectors.DefaultSelector() as selector:
                selector.register(connection, selectors.EVENT_READ)
                while self._subscriptions:
                    if not selector.select(_SECONDS_BETWEEN_CHECKS):
                        cursor.execute("SELECT")  # A dead connection is silent too.
                    connection.poll()
                    while connection.notifies:
                        self._tell(*connection.notifies.pop(0).payload.split(" ", 1))

    def _tell(self, owner: str | None, topic: str) -> None:
        with self._lock:
            told = [each for each, whose in self._subscriptions.items() if owner is None or whose in (owner, EVERYBODY)]
        for subscription in told:
            subscription.tell(topic)
