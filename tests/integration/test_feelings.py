"""Nova's feeling, through the whole chain."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.support.memory import add_past


def test_sadness_leads_when_bad_news_follows_good(user, model):
    model.say("Congratulations, that is wonderful! I am so happy for you!")
    user.chat("I got the job!")
    user.settle()
    answer = user.chat("My dog died this morning.")
    assert (answer["nova_emotion"], answer["nova"]["damping"]["cause"]) == ("sadness", "bad_news")


@pytest.mark.parametrize(
    ("happy", "sad", "question"),
    [
        (
            "I had a wonderful day hiking with my friend Tom, I'm so happy!",
            "Tom has cancer. I am so sad, I cried all night.",
            "Do you remember when I went hiking with Tom?",
        ),
        (
            "Ich war mit meiner Schwester wandern, es war wunderschön, ich bin so glücklich!",
            "Meine Schwester hat Krebs. Ich bin so traurig und habe die ganze Nacht geweint.",
            "Weißt du noch, wie ich mit meiner Schwester wandern war?",
        ),
    ],
)
def test_a_memory_about_a_person_brings_the_feeling_of_their_latest_news(user, happy, sad, question):
    now = datetime.now(UTC)
    add_past(
        user,
        *({"content": said, "at": (now - timedelta(days=ago)).isoformat()} for said, ago in ((happy, 3), (sad, 1))),
        extract=True,
    )
    felt = {force["emotion"] for force in user.chat(question)["nova"]["forces"] if force["source"] == "memory"}
    assert felt
    assert felt <= {"sadness", "despair"}
