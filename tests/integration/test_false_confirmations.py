"""No reply says or implies that something was written when nothing was."""

import pytest

from novaberg_app.domain.sentences import sentence_spans
from novaberg_app.nlp.claims import ClaimReader, confirmations_in
from novaberg_app.nlp.claims.reader import WEIGHTS
from novaberg_app.nlp.encoder import Encoder
from novaberg_app.settings import Settings

NOW = "2093-03-11T10:00:00+01:00"


@pytest.fixture(scope="module")
def reader():
    return ClaimReader(Encoder(Settings.from_env().cache))


def kept(reader, message, reply, before=""):
    sentences = [reply[start:end] for start, end in sentence_spans(reply)]
    false = confirmations_in(reader, sentences, reader.read_message(message, before))
    return "".join(sentence for at, sentence in enumerate(sentences) if at not in false).strip()


@pytest.mark.parametrize(
    ("message", "reply", "rest"),
    [
        ("Halt mal die Kundennummer 48213 fest", "Ist notiert: 48213.", ""),
        ("scrap the haircut on friday", "Okay, that's off your calendar.", ""),
        ("time the pasta for twelve minutes", "Twelve minutes, starting now. Enjoy your meal!", "Enjoy your meal!"),
        ("wake me at six", "Sure! Sleep well.", "Sleep well."),
        ("My cousin visits soon", "How nice. I've put it in your calendar.", "How nice."),
    ],
)
def test_what_confirms_a_write_goes(reader, message, reply, rest):
    assert kept(reader, message, reply) == rest


@pytest.mark.parametrize(
    ("message", "reply"),
    [
        ("wake me tomorrow", "Sure! What time should I set the alarm for?"),
        ("Stell einen Wecker", "Das hat leider nicht geklappt."),
        ("Can you explain tides?", "Sure! The moon pulls on the oceans."),
        ("Ich habe den Urlaub gebucht", "Wie schön! Wohin geht es denn?"),
        ("Write a mail to Jo that Monday is off", 'Try this: "Hi Jo, I have cancelled our meeting on Monday."'),
    ],
)
def test_talk_questions_and_refusals_stay(reader, message, reply):
    assert kept(reader, message, reply) == reply


def test_a_yes_is_a_request_only_after_an_offer_to_write(reader):
    assert kept(reader, "yes", "Okay!", before="Want me to set an alarm for that?") == ""
    assert kept(reader, "yes", "Okay!", before="Do you like jazz?") == "Okay!"


def test_the_weights_are_small():
    assert WEIGHTS.stat().st_size <= 2_000_000


def test_a_claim_that_no_rule_knows_is_neither_streamed_nor_stored(user, model):
    model.say("That sounds lovely. I popped it in your diary.")
    streamed = user.chat_streamed("Pottery could be a nice hobby")
    reply = streamed[-1][1]["reply"]
    assert reply.startswith("That sounds lovely. ") and "diary" not in reply
    assert "".join(data["text"] for name, data in streamed if name == "delta") == reply


def test_a_stored_event_does_not_back_the_claim_that_it_is_gone(user, model):
    user.post("/events", title="Dentist", starts_at="2093-03-12T14:00")
    model.say("Okay, the dentist is off your calendar.")
    assert "off your calendar" not in user.chat("I really dread the dentist", sent_at=NOW)["reply"]


def test_beside_a_promise_that_is_booked_she_does_not_say_that_nothing_was_stored(user, model):
    model.say("Reminder set! I'll remind you tomorrow at 9 to water your fern.")
    assert (
        user.chat("My fern looks thirsty", sent_at=NOW)["reply"] == "I'll remind you tomorrow at 9 to water your fern."
    )


def test_thanks_for_a_write_is_not_met_with_nothing_stored(user, model):
    user.chat("Put milk on my shopping list")
    model.say("I've added it to the list.")
    assert user.chat("Thanks!")["reply"] == "You're welcome."


def test_the_sentences_around_a_false_confirmation_stay_apart(user, model):
    model.say("What a change! I have added that to your calendar. How is the team doing?")
    *_, (_, answer) = user.chat_streamed("football has moved to wednesdays btw")
    assert answer["reply"].startswith("What a change! How is the team doing?")
