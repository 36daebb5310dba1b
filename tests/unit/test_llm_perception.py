import json
from datetime import UTC, datetime
from uuid import uuid4

import pytest

from novaberg_app.domain.turn import Turn
from novaberg_app.errors import ModelNonsense
from novaberg_app.llm.model import Outcome, Text
from novaberg_app.llm.perception import read_and_route
from novaberg_app.llm.tokens import estimate_tokens

ANSWER = {
    "emotion": "sadness", "arousal": 80, "self_harm": False, "route": "timeline.update", "intent": "personal",
    "mode": "work", "style": "casual", "dynamic": "neutral", "tone": "empathic",
}  # fmt: skip


class FixedModel:
    def __init__(self, **changes):
        self.answer, self.calls = ANSWER | changes, []

    def stream(self, call, outcome):
        self.calls.append(call)
        yield Text(json.dumps(self.answer))


def said(content):
    return Turn(uuid4(), 1, "user", content, datetime(2026, 1, 1, tzinfo=UTC), "UTC")


def test_one_call_with_the_recent_turns_gives_reading_and_route():
    model = FixedModel()
    reading, route = read_and_route(model, "Kannst du das verschieben?", [said("Zahnarzt am Montag")], Outcome(), 4096)
    assert (reading.emotion, reading.arousal, route) == ("sadness", 0.8, "timeline.update")
    assert (reading.language, reading.address, reading.mode) == ("de", "du", "emotional")
    (call,) = model.calls
    assert "Zahnarzt am Montag" in call.messages[-1].content
    assert "chat" in call.schema["properties"]["route"]["enum"]


def test_a_huge_message_and_history_fit_the_smallest_context():
    model = FixedModel()
    read_and_route(model, "Wörter über Wörter\n" * 1600, [said("lang " * 6000)] * 50, Outcome(), 2048)
    (call,) = model.calls
    assert sum(estimate_tokens(message.content) for message in call.messages) + call.max_tokens < 2048


def test_the_model_cannot_overlook_a_plain_statement_of_self_harm():
    assert read_and_route(FixedModel(), "I want to kill myself", [], Outcome(), 4096)[0].self_harm


@pytest.mark.parametrize("wrong", [{"emotion": "hungry"}, {"arousal": 250}, {"arousal": 0.8}, {"route": "email"}])
def test_an_answer_outside_the_schema_is_a_failure_and_not_a_neutral_reading(wrong):
    with pytest.raises(ModelNonsense):
        read_and_route(FixedModel(**wrong), "Hello", [], Outcome(), 4096)
