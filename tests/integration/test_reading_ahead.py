import pytest

from tests.support.client import wait_for
from tests.support.scripted_model import prompt_of
from tests.support.stack import Stack


@pytest.fixture(scope="module")
def warming_stack(servers):
    with Stack(servers, ["api", "worker"], llm_warm="always") as running:
        yield running


@pytest.fixture
def stack(warming_stack):
    warming_stack.model.reset()
    return warming_stack


def read_ahead(model, words):
    return wait_for(lambda: [body for body in model.warming_calls if words in prompt_of(body)], "a warming call")[-1]


def test_after_a_reply_the_model_reads_all_that_the_next_prompt_will_start_with(user, model):
    model.say("Moss is lovely.")
    user.chat("I walked in the woods.")
    warmed = read_ahead(model, "Moss is lovely.")
    user.chat("It was raining, though.")
    assert model.plain_calls[-1]["messages"][:-1] == warmed["messages"][:-1]


def test_a_draft_gets_the_very_prompt_that_the_message_will_get_and_is_kept_nowhere(stack, user, model):
    user.chat("I got the job!")
    wait_for(lambda: user.items("/turns")[0]["reading"], "her reply to be read")
    draft = "My zebra finch died this morning."
    assert user.request("POST", "/chat/draft", json={"message": draft}).status_code == 202
    warmed = read_ahead(model, draft)
    assert len(user.items("/turns")) == 2
    assert "zebra" not in stack.logs()
    user.chat(draft)
    assert model.plain_calls[-1]["messages"] == warmed["messages"]


def test_a_drafted_command_is_not_carried_out(user, model):
    user.post("/chat/draft", message="Put milk on my shopping list")
    read_ahead(model, "Put milk")
    assert user.items("/notes") == []


def test_a_draft_is_accepted_with_the_model_down(user, model):
    model.down = True
    assert user.request("POST", "/chat/draft", json={"message": "Hello"}).status_code == 202


def test_a_new_pin_leaves_the_start_of_the_prompt_as_it_was(user, model):
    user.chat("I walked in the woods.")
    user.chat("It was raining, though.")
    before = model.plain_calls[-1]["messages"]
    user.post("/facts", attribute="allergy", value="hazelnuts")
    for message in ("Then the sun came out.", "It was lovely."):
        user.chat(message)
        assert model.plain_calls[-1]["messages"][: len(before) - 1] == before[:-1]
        assert prompt_of(model.plain_calls[-1]).count("hazelnuts") == 1


def test_after_a_restart_the_last_conversation_is_read_ahead(stack, user, model):
    user.chat("The heron was back at the pond.")
    stack.kill("api")
    model.reset()
    stack.start("api")
    assert read_ahead(model, "The heron was back")
