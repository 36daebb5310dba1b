"""Publishing Celery chains by task name. A publish may be lost; the sweeper makes up for it."""

import logging
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from queue import Full, Queue
from typing import Literal
from uuid import UUID

from celery import Celery, chain
from kombu.exceptions import KombuError
from redis import Redis, RedisError

from novaberg_app.settings import verified

log = logging.getLogger(__name__)

# `timely` is for the clock's work and `slow` for model calls and bulk work, so that neither waits for the other.
QueueName = Literal["nodes", "timely", "slow"]

_TIMEOUTS = {"socket_timeout": 1.0, "socket_connect_timeout": 1.0}


@dataclass(frozen=True)
class Task:
    name: str
    queue: QueueName


class Broker:
    def __init__(self, url: str) -> None:
        url = verified(url)
        self._celery = Celery("novaberg", broker=url, set_as_current=False)
        self._celery.conf.update(
            task_publish_retry=False,
            task_ignore_result=True,
            broker_transport_options=_TIMEOUTS | {"max_retries": 0},
        )
        self._redis = Redis.from_url(
            url.replace("redis+socket://", "unix://").replace("virtual_host=", "db="), retry=None, **_TIMEOUTS
        )
        self._outgoing: Queue[tuple[UUID, Sequence[Task]]] = Queue(maxsize=200)
        self._sender: threading.Thread | None = None
        self._starting = threading.Lock()

    def publish(self, job_id: UUID, tasks: Sequence[Task]) -> bool:
        signatures = [
            self._celery.signature(task.name, args=(str(job_id),), queue=task.queue, immutable=True) for task in tasks
        ]
        try:
            chain(signatures, app=self._celery).apply_async()
        except (KombuError, RedisError, OSError) as error:
            log.warning("Redis did not take a job (%s); the sweeper will publish it", type(error).__name__)
            return False
        return True

    def publish_soon(self, job_id: UUID, tasks: Sequence[Task]) -> None:
        """Publish from another thread, so that a frozen Redis never delays a reply."""
        with self._starting:
            if self._sender is None or not self._sender.is_alive():
                self._sender = threading.Thread(target=self._send_forever, name="publisher", daemon=True)
                self._sender.start()
        with suppress(Full):
            self._outgoing.put_nowait((job_id, tasks))

    def waiting(self, queue: QueueName) -> int | None:
        """Return how many messages the queue holds, or None if Redis does not answer."""
        try:
            length = self._redis.llen(queue)
        except (RedisError, OSError):
            return None
        return length if isinstance(length, int) else None

    def _send_forever(self) -> None:
        while True:
            self.publish(*self._outgoing.get())
