"""Reminders reach a user's channels, and no URL of a user's reaches the server's own network."""

import socket
import threading
import time
from contextlib import suppress
from datetime import UTC, datetime
from ipaddress import ip_address

import pytest
import requests

from novaberg_app.channels.kinds import webhook
from novaberg_app.outbound import Unreachable, guarded_session, may_reach
from tests.support.client import wait_for
from tests.support.receivers import PushKeys, Receiver


def ring(user, title="Tee für Jörg"):
    return user.post("/events", kind="reminder", title=title, starts_at=datetime.now(UTC).isoformat())


def latest_delivery(user):
    return next(iter(user.items("/channels")[0]["deliveries"]), {})


def test_a_push_is_signed_and_only_its_browser_can_read_it(user):
    keys = PushKeys()
    with Receiver(lambda *_: (201, {}, b"")) as service:
        user.post("/channels", kind="webpush", subscription=keys.subscription(f"{service.url}/secret-path"))
        event = ring(user)
        wait_for(lambda: latest_delivery(user).get("state") == "sent")
    ((_, headers, body),) = service.received
    push = keys.decrypt(body)
    assert (push["body"], push["event_id"]) == ("Reminder: Tee für Jörg", event["id"])
    assert [answer["label"] for answer in push["answers"]] == ["Done", "Snooze"]
    assert user.get("/channels/setup")["public_key"] in headers["Authorization"]
    assert b"Tee" not in body
    assert "secret-path" not in user.request("GET", "/channels").text + user.request("GET", "/export").text


def test_a_delivery_is_retried_and_shows_its_state(user):
    statuses = [500]
    with Receiver(lambda *_: (statuses[-1], {}, b"")) as receiver:
        user.post("/channels", kind="webhook", url=receiver.url)
        ring(user)
        wait_for(lambda: latest_delivery(user).get("error") == "The server answered with status 500.")
        assert [latest_delivery(user)[name] for name in ("cause", "values")] == ["server_status", {"status": 500}]
        statuses.append(200)
        wait_for(lambda: latest_delivery(user)["state"] == "sent")
    assert user.items("/channels")[0]["error"] is None


def test_an_ended_subscription_is_not_tried_again(user):
    with Receiver(lambda *_: (410, {}, b"")) as service:
        user.post("/channels", kind="webpush", **PushKeys().subscription(service.url))
        ring(user)
        wait_for(lambda: latest_delivery(user).get("state") == "failed")
    assert (len(service.received), user.items("/channels")[0]["error"]) == (
        1,
        "The browser has ended this subscription.",
    )


def test_a_channel_that_hangs_holds_up_nobody_else(user, stack):
    other, released = stack.new_user(), threading.Event()
    with Receiver(lambda *_: released.wait(60) and (200, {}, b"")) as hanging, Receiver() as quick:
        user.post("/channels", kind="webhook", url=hanging.url)
        other.post("/channels", kind="webhook", url=quick.url)
        for number in range(20):
            ring(user, f"Number {number}")
        wait_for(lambda: hanging.received)
        ring(other)
        wait_for(lambda: quick.received)
        assert {body for *_, body in hanging.received} == {hanging.received[0][2]}
        released.set()
    user.delete(f"/channels/{user.items('/channels')[0]['id']}")


@pytest.mark.parametrize(
    "body",
    [
        {"kind": "webpush", "endpoint": "https://push.example/1", "keys": {"p256dh": "AAAA", "auth": "AAAA"}},
        {"kind": "webhook", "url": "file:///etc/hostname"},
        {"kind": "webhook", "url": "http://127.0.0.2:1/"},
        {"kind": "pigeon"},
    ],
)
def test_a_channel_that_cannot_work_is_refused(user, body):
    assert user.request("POST", "/channels", json=body).status_code == 422


@pytest.mark.parametrize(
    "address",
    ["127.0.0.1", "10.1.2.3", "192.168.0.9", "169.254.1.1", "100.64.0.1", "0.0.0.0", "224.0.0.1", "::1", "fd00::1",
     "fe80::1", "::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::"],
)  # fmt: skip
def test_the_check_refuses_every_address_that_is_not_public(address):
    assert not may_reach("some.example", 443, ip_address(address), "")


def test_the_check_allows_public_addresses_and_what_the_operator_lists():
    private = ip_address("192.168.0.9")
    assert may_reach("some.example", 443, ip_address("93.184.216.34"), "")
    assert all(may_reach("NAS", 443, private, each) for each in ("nas", "other, nas:443", "192.168.0.0/24"))
    assert not any(may_reach("nas", 443, private, each) for each in ("nas:80", "nas.example", "192.168.1.0/24"))


def test_a_redirect_is_checked_too():
    with Receiver() as inner, Receiver(lambda *_: (302, {"Location": inner.url}, b"")) as outer:
        with guarded_session(f"127.0.0.1:{outer.port}") as session, pytest.raises(Unreachable):
            session.get(outer.url, timeout=5)
        assert (len(outer.received), inner.received) == (1, [])


@pytest.mark.parametrize("status", [400, 413])
def test_a_message_that_is_refused_is_given_up_and_holds_up_no_other(user, status):
    with Receiver(lambda _path, _headers, body: (status if b"First" in body else 200, {}, b"")) as receiver:
        user.post("/channels", kind="webhook", url=receiver.url)
        ring(user, "First")
        wait_for(lambda: latest_delivery(user).get("state") == "failed")
        ring(user, "Second")
        wait_for(lambda: latest_delivery(user)["state"] == "sent")
    assert len(receiver.received) == 2


def test_a_long_text_is_shortened_to_what_ntfy_takes():
    (part,) = webhook.CHANNEL.parts_of("Grüße " * 2000)
    assert (len(part.encode()) <= 4096, part[:6], part[-1]) == (True, "Grüße ", "…")


def test_a_server_that_drips_bytes_meets_a_deadline():
    def drip(server):
        with suppress(OSError), server.accept()[0] as connection:
            connection.sendall(b"HTTP/1.1 200 OK\r\nX-Endless: ")
            while connection.send(b"."):
                time.sleep(0.05)

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=drip, args=(server,), daemon=True).start()
        with pytest.raises(requests.Timeout), guarded_session("127.0.0.1", seconds=0.5) as session:
            session.get(f"http://127.0.0.1:{server.getsockname()[1]}", timeout=20)
