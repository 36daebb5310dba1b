"""NOVABERG_PERCEPTION=llm"""

import pytest

from tests.support.scripted_model import minimal_answer, prompt_of, schema_of
from tests.support.stack import Stack


@pytest.fixture(scope="module")
def reading_stack(servers):
    with Stack(servers, processes=["api"], perception="llm") as stack:
        yield stack


def test_one_call_that_sees_the_recent_turns_reads_and_routes(reading_stack):
    user, model = reading_stack.new_user(), reading_stack.model
    read = {"emotion": "hope", "arousal": 70, "route": "chat"}
    model.respond = lambda body: minimal_answer(schema_of(body)) | read if schema_of(body) else None
    user.chat("We met on the ferry.")
    answer = user.chat("Well.")
    assert (answer["user"]["reading"]["emotion"], answer["user"]["reading"]["arousal"]) == ("hope", 0.7)
    assert {step["node"] for step in answer["trace"] if step["llm_calls"]} == {"perception", "responder"}
    assert "ferry" in prompt_of(model.calls[-2])


def test_the_encoder_stands_in_when_the_model_talks_nonsense(reading_stack):
    reading_stack.model.respond = lambda body: "no idea" if schema_of(body) else None
    assert reading_stack.new_user().chat("My dog died today. I am so sad.")["user"]["sectors"]["sadness"] > 0
