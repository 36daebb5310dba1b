"""A directive on the length of replies cuts talk, and only the latest one holds."""

import pytest

NOW = "2093-03-11T10:00:00+01:00"
TALK = "The sun is out. Birds sing. Bees hum. Leaves rustle. Clouds drift. Dogs bark."


@pytest.mark.parametrize("directive", ["Answer in one sentence", "Use at most five words", "Never ask questions"])
@pytest.mark.parametrize(
    ("command", "ending"),
    [("Remind me tomorrow at 9 to call the bank", "Call the bank."), ("Remind me to call the bank", "remind you?")],
)
def test_the_codes_confirmation_or_question_is_never_cut(user, model, directive, command, ending):
    user.post("/directives", text=directive)
    model.say("That sounds hard. Breathe.")
    reply = user.chat(f"I'm so stressed. {command}", sent_at=NOW)["reply"]
    talk, by_code = sorted(reply.split("\n\n"), key=lambda part: not part.startswith("That"))
    assert talk.startswith("That sounds hard.") and by_code.endswith(ending)
    assert ("Breathe" in reply) == ("sentence" not in directive)


def test_a_new_limit_in_chat_withdraws_the_old_one(user, model):
    user.chat("From now on, answer in at most two sentences")
    user.chat("From now on, answer in at most five sentences")
    assert ["five" in each["text"] for each in user.items("/directives")] == [True]


def test_of_two_stored_limits_the_later_holds(user, model):
    for text in ("At most two sentences", "Höchstens fünf Sätze"):
        user.post("/directives", text=text)
    model.say(TALK)
    assert user.chat("What a day")["reply"] == TALK.removesuffix(" Dogs bark.")
