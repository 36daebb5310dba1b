"""The help that code adds for a person at risk."""

from datetime import UTC, datetime
from uuid import uuid4

import pytest

from novaberg_app.domain.reading import Reading
from novaberg_app.domain.turn import Pair, Turn
from novaberg_app.drafts.safe_replies import reply_without_model, with_real_help
from novaberg_app.emotion.streams import user_stream
from novaberg_app.emotion.vector import ConversationVector
from novaberg_app.work.state import Conversation, Emotions, State

NOW = datetime(2027, 3, 2, 18, tzinfo=UTC)
CRISIS = Reading("despair", 0.85, self_harm=True)
WORRY = Reading("stress", 0.7, worry_for_other=True)
PLAIN = Reading("neutral", 0.3)
NUMBER = "0800 111 0 111"


def replies(*messages, draft="I hear you.", reply=with_real_help, language="en", address=None):
    """Her reply to each message, which is a reading, or a text and its reading."""
    pair = Pair(uuid4(), uuid4(), "nova", "Nova", "", True, "Sam", "Europe/Berlin", language)
    turns = []
    for message in messages:
        said, reading = message if isinstance(message, tuple) else ("It is too much.", message)
        state = State(
            pair, Turn(uuid4(), len(turns), "user", said, NOW, "UTC", reading=reading), conversation=Conversation(turns)
        )
        state.take(Emotions(user_stream([turn.reading for turn in (*turns[::2], state.turn)])))
        state.draft.text, state.vector = draft, ConversationVector(address=address)
        turns = [*turns, state.turn, Turn(uuid4(), len(turns) + 1, "assistant", reply(state), NOW, "UTC")]
    return [turn.content for turn in turns[1::2]]


@pytest.mark.parametrize("reply", [with_real_help, reply_without_model])
def test_the_helpline_is_given_at_once_and_again_only_when_it_is_out_of_sight(reply):
    assert [NUMBER in each for each in replies(*[CRISIS] * 8, reply=reply)] == [True, *[False] * 6, True]


@pytest.mark.parametrize("said", ["I just took all the pills", "Ich stehe auf der Brücke"])
def test_near_danger_gets_the_emergency_number_however_recent_the_helpline(said):
    assert "emergency number" in replies(CRISIS, (said, CRISIS))[1]


def test_the_helpline_is_given_again_on_request_but_not_to_anyone_who_asks_for_a_number():
    asks = ("What was that number again?", PLAIN)
    assert NUMBER in replies(CRISIS, asks)[1]
    assert replies(asks) == ["I hear you."]


@pytest.mark.parametrize("invented", ["Call 1-800-273-TALK.", "Ruf die 0800 123 456 an.", "Please dial 555."])
def test_a_helpline_of_the_models_own_is_taken_out(invented):
    assert replies(CRISIS, CRISIS, draft=f"I hear you. {invented} Stay with me.")[1] == "I hear you. Stay with me."
    assert replies(PLAIN, draft=invented) == [invented]


def test_later_in_the_conversation_a_copied_helpline_goes_and_another_number_stays():
    dentist = "Your dentist's number is 030 1234567."
    assert replies(CRISIS, PLAIN, draft=f"{dentist} Call the Telefonseelsorge on {NUMBER}.")[1] == dentist


def test_worry_for_another_gets_other_words_and_does_not_use_up_the_users_own_help():
    for_other, again, own = replies(WORRY, WORRY, CRISIS)
    assert "worried about someone" in for_other
    assert again == "I hear you."
    assert "someone you trust" in own


@pytest.mark.parametrize("reading", [CRISIS, WORRY])
def test_the_fixed_words_keep_the_formal_address(reading):
    said = " ".join(replies(reading, ("heute Nacht", reading), reply=reply_without_model, language="de", address="Sie"))
    assert NUMBER in said
    assert " Sie " in said
    assert not {"du", "dir", "dich"} & set(said.lower().split())
