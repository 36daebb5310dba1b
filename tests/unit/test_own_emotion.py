from datetime import UTC, datetime
from uuid import uuid4

from novaberg_app.domain.reading import Reading
from novaberg_app.domain.turn import Pair, Turn
from novaberg_app.drafts.prompt.briefing import own_emotion
from novaberg_app.emotion.streams import nova_stream, user_stream
from novaberg_app.llm.wording import Wording
from novaberg_app.work.state import Emotions, State


def told(reading, after):
    pair = Pair(uuid4(), uuid4(), "nova", "Nova", "", True, "Sam", "UTC", "en")
    state = State(pair, Turn(uuid4(), 1, "user", "Well.", datetime(2027, 3, 2, tzinfo=UTC), "UTC", reading=reading))
    state.take(Emotions(user_stream([reading]), nova_stream([after] * 2, reading)))
    return " ".join(own_emotion(state, Wording("en", user="Sam", character="Nova")))


def test_she_stays_sad_with_a_user_who_is():
    assert "sad for Sam" in told(Reading("sadness", 0.7), after=Reading("sadness", 0.7))


def test_she_follows_a_user_who_has_moved_on():
    assert "for Sam" not in told(Reading("neutral", 0.3), after=Reading("sadness", 0.7))


def test_she_is_not_told_to_sound_glad_at_sudden_bad_news():
    assert "thrilled" in told(Reading("neutral", 0.3), after=Reading("enthusiasm", 0.9))
    at_bad_news = told(Reading("rage", 0.8), after=Reading("enthusiasm", 0.9))
    assert "thrilled" not in at_bad_news
    assert "furious for Sam" in at_bad_news
