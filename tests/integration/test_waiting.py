"""What is sent before the model has finished, and what the trace says of the wait."""

import json

import requests

from tests.support.client import events_of
from tests.support.memory import add_past
from tests.support.scripted_model import Hang, Raw, Reply


def first_text(user, message):
    """Return it while the model still hangs, and then stop the reply."""
    with user.request("POST", "/chat", json={"message": message, "stream": True}, stream=True) as response:
        text = next(data["text"] for name, data, _ in events_of(response) if name == "delta")
    user.post("/chat/stop")
    return text


def test_a_command_with_talk_is_confirmed_before_the_model_answers(user, model):
    model.say(Hang())
    text = first_text(user, "I had such a lovely day at the lake. Put sunscreen on the shopping list.")
    assert text == user.items("/turns")[0]["content"] == "New list “Shopping list”: sunscreen."


def test_her_words_follow_the_confirmation_and_add_up_to_the_stored_reply(user, model):
    model.say("The lake sounds wonderful.")
    events = user.chat_streamed("I had such a lovely day at the lake. Put sunscreen on the shopping list.")
    sent = "".join(data["text"] for name, data in events if name == "delta")
    assert sent == events[-1][1]["reply"] == "New list “Shopping list”: sunscreen.\n\nThe lake sounds wonderful."


def test_an_answer_is_released_as_soon_as_it_is_borne_out(user, model):
    add_past(user, "I lent my drill to Kemal.")
    model.say(Reply(chunks=["Good question. ", "You lent it to Kemal. ", "And "], ending="hang"))
    assert first_text(user, "who has my drill?") == "Good question. You lent it to Kemal."


def test_what_follows_a_released_answer_is_still_held_to_the_evidence(user, model):
    add_past(user, "I lent my drill to Kemal.")
    model.say("You lent it to Kemal. You also own three chainsaws. Do you need it back?")
    events = user.chat_streamed("who has my drill?")
    sent = "".join(data["text"] for name, data in events if name == "delta")
    assert sent == events[-1][1]["reply"] == "You lent it to Kemal. Do you need it back?"


def test_the_trace_and_the_metrics_count_the_tokens_that_were_read_anew(stack, user, model):
    usage = {"prompt_tokens": 900, "prompt_tokens_details": {"cached_tokens": 860}, "completion_tokens": 3}
    model.say(Raw([json.dumps({"choices": [{"message": {"content": "Hi Sam."}}], "usage": usage}).encode()]))
    step = next(each for each in user.chat("Hello")["trace"] if each["node"] == "responder")
    assert (step["tokens_read"], step["tokens_written"]) == (40, 3)
    assert 'novaberg_tokens_read_total{node="responder",path="reply"}' in requests.get(f"{stack.url}/metrics").text
