"""What one user or one client does keeps nobody else waiting, and nothing polls."""

import errno
import socket
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta

import pytest
import requests

from novaberg_app.api import disk
from novaberg_app.api.failures import explained
from novaberg_app.llm.transport import new_session
from novaberg_app.settings import verified
from novaberg_app.store.database import lock_user
from tests.support.client import wait_for
from tests.support.stack import Stack


def reminders(user):
    return [turn for turn in user.items("/turns") if turn["origin"] == "reminder"]


def remind_soon(user):
    user.post("/events", title="Tea", remind_at=(datetime.now(UTC) + timedelta(seconds=2)).isoformat())


def test_jobs_and_reminders_wake_the_worker_without_beat(servers):
    with Stack(servers, ("api", "worker", "slow-worker")) as stack:
        user = stack.new_user()
        user.post("/turns", turns=[{"role": "user", "content": "Hello", "at": "2024-01-01T10:00:00Z"}])
        user.settle()
        remind_soon(user)
        assert wait_for(lambda: reminders(user))


def test_a_reminder_does_not_wait_for_another_users(stack, user):
    stuck = stack.new_user()
    remind_soon(stuck)
    with stack.services.database.transaction() as db:
        lock_user(db, stuck.id)
        remind_soon(user)
        assert wait_for(lambda: reminders(user))
    assert wait_for(lambda: reminders(stuck))


def test_half_sent_requests_and_one_users_streams_leave_room_for_others(stack, user):
    with ExitStack() as held:
        for _ in range(70):
            held.enter_context(socket.create_connection(("127.0.0.1", stack.ports["api"]))).sendall(
                b"GET / HTTP/1.1\r\n"
            )
        streams = [held.enter_context(user.request("GET", "/stream", stream=True)) for _ in range(49)]
        assert [each.status_code for each in streams] == [200] * 48 + [429]
        other = stack.new_user()
        assert held.enter_context(other.request("GET", "/stream", stream=True)).ok
        assert other.chat("Hello")["reply"]
        assert requests.get(f"{stack.url}/healthz", timeout=60).ok


def test_a_full_disk_is_named(tmp_path, monkeypatch):
    assert explained(OSError(errno.ENOSPC, "No space")).code == "disk_full"
    (tmp_path / "postgres").mkdir()
    assert not disk.is_full(tmp_path)
    monkeypatch.setattr(disk, "_BYTES_NEEDED", 2**62)
    assert disk.is_full(tmp_path)


@pytest.mark.parametrize(
    ("host", "may_use_proxy"),
    [("192.168.1.5", False), ("ntfy", False), ("nas.local", False), ("[::1]", False), ("example.org", True)],
)
def test_text_for_the_local_network_takes_no_proxy(host, may_use_proxy):
    assert new_session(f"http://{host}/topic").trust_env is may_use_proxy


def test_redis_over_tls_checks_the_certificate():
    assert verified("rediss://host/0") == "rediss://host/0?ssl_cert_reqs=required"
