"""Stopping a reply, and clients that stall."""

import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from tests.support.client import wait_for
from tests.support.scripted_model import Hang, Reply


def stopped(user, model, message):
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(user.chat_streamed, message)
        wait_for(lambda: model.plain_calls)
        user.post("/chat/stop")
        return answer.result()[-1][1]


def test_a_stopped_reply_frees_the_model_and_the_next_message_is_answered(user, model):
    model.say(Hang(), "Here I am.")
    assert stopped(user, model, "Tell me a long story")["stopped"]
    assert model.hung_up.wait(30)
    assert user.chat("Still there?")["reply"] == "Here I am."


def test_what_was_sent_of_a_stopped_reply_is_what_is_stored(user, model):
    model.say(Reply(chunks=["Once there was a fox. ", "It lived ", "in "], ending="hang"))
    answer = stopped(user, model, "Tell me a long story")
    assert user.items("/turns")[0]["content"] == answer["reply"]
    assert answer["reply"] in ("Once there was a fox.", "…")


def test_stopping_with_no_reply_under_way_stops_no_later_one(user):
    user.post("/chat/stop")
    assert not user.chat("Hello")["stopped"]


def test_the_api_answers_beside_more_stalled_clients_than_it_has_threads(stack, user):
    with ExitStack() as sockets:
        for _ in range(520):
            stalled = sockets.enter_context(socket.create_connection(("127.0.0.1", stack.ports["api"])))
            stalled.sendall(b"GET /healthz HTTP/1.1\r\nHo")
        assert user.request("GET", "/me", timeout=60).ok
