from datetime import UTC, datetime
from uuid import uuid4

from novaberg_app.chain.prompt.briefing import own_emotion
from novaberg_app.chain.state import State
from novaberg_app.domain.reading import Reading
from novaberg_app.domain.turn import Pair, Turn
from novaberg_app.emotion.streams import nova_stream, user_stream
from novaberg_app.llm.wording import Wording


def told_after_her_condolences(reading):
    pair = Pair(uuid4(), uuid4(), "nova", "Nova", "", True, "Sam", "UTC", "en")
    state = State(pair, Turn(uuid4(), 1, "user", "Well.", datetime(2027, 3, 2, tzinfo=UTC), "UTC", reading=reading))
    state.user, state.nova = user_stream([reading]), nova_stream([Reading("sadness", 0.7)] * 2, reading)
    return " ".join(own_emotion(state, Wording("en", user="Sam", character="Nova")))


def test_she_stays_sad_with_a_user_who_is():
    assert "sad for Sam" in told_after_her_condolences(Reading("sadness", 0.7))


def test_she_follows_a_user_who_has_moved_on():
    assert "sad a moment ago" in told_after_her_condolences(Reading("neutral", 0.3))
