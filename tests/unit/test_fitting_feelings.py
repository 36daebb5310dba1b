"""Nova's feeling fits the user's news, and the reply's shape fits the message."""

from datetime import UTC, datetime
from uuid import uuid4

import pytest
from hypothesis import given
from hypothesis import strategies as st

from novaberg_app.domain.reading import EMOTIONS, Reading
from novaberg_app.domain.turn import Pair, Turn
from novaberg_app.emotion.canon import valence
from novaberg_app.emotion.damping import Damping
from novaberg_app.emotion.forces import goal_force, memory_force
from novaberg_app.emotion.streams import nova_stream, user_stream
from novaberg_app.emotion.vector import conversation_vector
from novaberg_app.pipeline.nodes.ei_calc import compute_emotions
from novaberg_app.work.state import Conversation, State

NOW = datetime(2027, 3, 2, 18, tzinfo=UTC)
THRILLED, GRIEF, PLAIN = Reading("enthusiasm", 0.9), Reading("sadness", 0.78), Reading("neutral", 0.3)
CRISIS = Reading("despair", 0.85, self_harm=True)


def after(*readings, said="So it goes."):
    """The user's and her readings by turns, starting and ending with the user's."""
    turns = [
        Turn(uuid4(), at, "assistant" if at % 2 else "user", said, NOW, "UTC", reading=reading)
        for at, reading in enumerate(readings)
    ]
    state = State(
        Pair(uuid4(), uuid4(), "nova", "Nova", "", True, "Sam", "UTC", "en"),
        turns[-1],
        conversation=Conversation(turns[:-1]),
    )
    state.take(compute_emotions(None, state))
    state.vector = conversation_vector(state.user, state.emotions.nova, turns)
    return state


def test_bad_news_ends_a_good_mood_and_the_answer_says_so():
    nova = after(THRILLED, THRILLED, GRIEF).emotions.nova
    assert [(each.emotion, each.weight, each.arousal) for each in nova.feelings] == [
        ("sadness", 0.66, 0.66),
        ("enthusiasm", 0.21, 0.2),
    ]
    assert [each.emotion for each in nova.shown] == ["sadness"]
    assert nova.to_json()["damping"] == {"cause": "bad_news", "factor": 0.22}


@given(
    st.lists(st.builds(Reading, st.sampled_from(EMOTIONS), st.floats(0, 1)), max_size=8),
    st.builds(Reading, st.sampled_from([each for each in EMOTIONS if valence(each) == "negative"]), st.floats(0.6, 1)),
)
def test_no_mood_memory_or_goal_makes_her_glad_at_bad_news(own, news):
    nova = nova_stream(own, news, [memory_force("m", "joy", 1, 1, 0), goal_force("g", "hope", 1)])
    assert all(valence(each.emotion) != "positive" for each in [*nova.shown, *nova.forces])


def test_quiet_bad_news_after_a_happy_start_also_ends_it():
    assert after(THRILLED, THRILLED, Reading("insecurity", 0.5)).emotions.nova.emotion == "insecurity"


def test_the_good_mood_does_not_echo_back_a_turn_later():
    assert after(THRILLED, THRILLED, GRIEF, GRIEF, PLAIN).emotions.nova.feelings == []


@pytest.mark.parametrize(("next_message", "emotion"), [(PLAIN, "neutral"), (Reading("joy", 0.6), "joy")])
def test_her_condolences_end_when_the_user_has_moved_on(next_message, emotion):
    nova = after(GRIEF, GRIEF, next_message).emotions.nova
    assert (nova.emotion, nova.conflict, nova.damping) == (emotion, False, Damping("moved_on", 0.0))


@pytest.mark.parametrize("next_message", [GRIEF, Reading("neutral", 0.3, intent="personal")])
def test_she_stays_sad_while_the_user_stays_with_it(next_message):
    assert after(GRIEF, GRIEF, next_message).emotions.nova.emotion == "sadness"


def test_after_a_crisis_she_stays_careful():
    assert not after(CRISIS).user.careful
    state = after(CRISIS, GRIEF, *[PLAIN] * 10, Reading("joy", 0.5, intent="creative"))
    assert (state.user.crisis, state.user.careful, state.vector.stance) == (False, True, "affirm")


def test_worry_for_somebody_else_is_no_crisis_of_the_user():
    state = after(Reading("stress", 0.6, worry_for_other=True))
    assert (state.user.worried, state.user.crisis, state.vector.stance) == (True, False, "affirm")


def test_a_reading_stored_without_the_worry_field_loads():
    assert not user_stream([Reading.from_json({"emotion": "joy", "arousal": 0.5, "self_harm": False})]).worried


TASKS = """Give me a recipe for lasagne|do you have a good pancake recipe?|Explain how vaccines work
how do i make risotto
Can you give me an overview of the French Revolution?|List ten houseplants for a dark room|Plan a weekend in Rome
Tell me a story about a fox!|I need a training plan for a 10k|What's the difference between a virus and a bacterium?
Hast du ein Rezept für Linsensuppe?|erklär mir mal die Relativitätstheorie|Wie backt man Sauerteigbrot?
Könnten Sie mir bitte erklären, wie eine Wärmepumpe arbeitet?|Gib mir einen Überblick über die Römer
Erzähl mir eine Gutenachtgeschichte|Ich brauche einen Trainingsplan|Fass den Artikel zusammen|Rezept für Pizza bitte"""
NO_TASKS = """I tried a new recipe today|That's a long story|How do you feel?|Explain it in one sentence
I want to tell you a story|Ich hab heute ein Rezept beim Arzt geholt|Wie geht es dir?|Put milk on my list"""
GOODBYES = """good night|Okay, bye!|gotta go, talk later|Thanks, see you tomorrow|I'm off to bed|night nova|ttyl
Gute Nacht!|tschüss|ok bis morgen|Ich muss los.|Ich geh jetzt schlafen|Danke, schönen Abend noch|Auf Wiedersehen"""
NO_GOODBYES = """I had a good night|I have to go to Berlin on Monday|Ich muss das bis morgen abgeben
I take care of my dad
Wir hatten einen schönen Abend|I see you like jazz"""


def cases(text):
    return text.replace("\n", "|").split("|")


@pytest.mark.parametrize(
    ("said", "long"), [(said, kind is TASKS) for kind in (TASKS, NO_TASKS) for said in cases(kind)]
)
def test_a_task_gets_room(said, long):
    vector = after(Reading("enthusiasm", 0.75), said=said).vector
    assert (vector.length == "long", not vector.short_sentences) == (long, long)


@pytest.mark.parametrize(
    ("said", "leaves"), [(said, kind is GOODBYES) for kind in (GOODBYES, NO_GOODBYES) for said in cases(kind)]
)
def test_a_goodbye_gets_no_question(said, leaves):
    vector = after(Reading("contentment", 0.4), said=said).vector
    assert (vector.goodbye, vector.ends_on_question) == (leaves, not leaves)


def test_a_farewell_in_a_crisis_is_no_goodbye():
    assert not after(CRISIS, said="I can't go on. Goodbye.").vector.goodbye
