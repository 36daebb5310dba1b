from datetime import UTC, datetime
from uuid import uuid4

import pytest

from novaberg_app.domain.reading import Reading
from novaberg_app.domain.turn import Turn
from novaberg_app.emotion.streams import nova_stream, user_stream
from novaberg_app.emotion.vector import conversation_vector

NOW = datetime(2027, 3, 2, 18, tzinfo=UTC)
HAPPY = Reading("joy", 0.6)


def vector_after(*readings, said="So it goes.", her_last="I see."):
    turns = []
    for reading in readings:
        turns.append(Turn(uuid4(), len(turns), "assistant", her_last, NOW, "UTC"))
        turns.append(Turn(uuid4(), len(turns), "user", said, NOW, "UTC", reading=reading))
    return conversation_vector(user_stream(readings), nova_stream([], readings[-1]), turns)


@pytest.mark.parametrize(
    ("reading", "stance"),
    [
        (Reading("sadness", 0.8), "be_present"),
        (Reading("sadness", 0.55), "mirror"),
        (Reading("stress", 0.75, dynamic="help-seeking", intent="task"), "affirm"),
        (Reading("rage", 0.8), "mirror"),
        (Reading("rage", 0.8, dynamic="attack"), "be_present"),
        (Reading("neutral", 0.3, intent="knowledge"), "inform"),
        (Reading("curiosity", 0.4, intent="creative"), "spark"),
    ],
)
def test_the_stance_after_a_happy_start(reading, stance):
    assert vector_after(HAPPY, HAPPY, reading).stance == stance


def test_a_stirred_user_gets_short_sentences():
    assert vector_after(Reading("enthusiasm", 0.85)).short_sentences
    assert not vector_after(Reading("contentment", 0.35)).short_sentences


def test_length_follows_the_user():
    lengths = [vector_after(HAPPY, HAPPY, said="word " * words).length for words in (5, 40, 120)]
    assert lengths == ["short", "medium", "long"]


def test_she_does_not_ask_twice_in_a_row():
    assert vector_after(HAPPY).ends_on_question
    assert not vector_after(HAPPY, her_last="How was it?").ends_on_question
