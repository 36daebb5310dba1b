"""Messages that only their surroundings make sense of."""

import pytest

STARTS = {"en": "Start a packing list with passport and sunscreen", "de": "Packliste: Pass, Sonnencreme"}


@pytest.mark.parametrize(
    ("language", "message", "items"),
    [
        ("en", "we also need a charger", ["passport", "sunscreen", "a charger"]),
        ("en", "take sunscreen off it", ["passport"]),
        ("en", "We don't need sunscreen", ["passport"]),
        ("en", "got the passport", ["passport ✓", "sunscreen"]),
        ("en", "I still need to think about it", ["passport", "sunscreen"]),
        ("de", "und Zahnpasta", ["Pass", "Sonnencreme", "Zahnpasta"]),
        ("de", "Sonnencreme kann weg", ["Pass"]),
        ("de", "Den Pass hab ich", ["Pass ✓", "Sonnencreme"]),
        ("de", "Hunger hab ich", ["Pass", "Sonnencreme"]),
    ],
)
def test_a_follow_up_changes_the_list_and_talk_does_not(user, language, message, items):
    user.chat(STARTS[language])
    user.chat(message)
    (note,) = user.items("/notes")
    assert [item["text"] + " ✓" * item["done"] for item in note["items"]] == items


@pytest.mark.parametrize(("language", "message"), [("en", "Read it back to me"), ("de", "Was steht noch drauf?")])
def test_the_list_is_read_out_without_being_named(user, language, message):
    user.chat(STARTS[language])
    assert user.chat(message)["reply"].count("\n- ") == 2


def test_a_remark_does_not_reach_a_list_that_was_not_just_spoken_of(user):
    user.post("/notes", title="Shopping list", items=[{"text": "rice"}])
    for remark in ("We don't need rice", "I got the flu", "we also need coffee"):
        assert user.chat(remark)["actions"] == []


def test_add_it_takes_the_event_from_the_same_message(user):
    user.chat("I've got a dentist appointment on the 10th at 9:15, can you add it?", sent_at="2031-03-03T10:00:00")
    assert [(each["source"], each["starts_at"][:16]) for each in user.items("/events")] == [
        ("explicit", "2031-03-10T09:15")
    ]


@pytest.mark.parametrize(
    "talk",
    [
        "We had such a lovely day at the lake with the whole family. Days like that remind me to slow down.",
        "You were a great help with the essay. And remember, I'm always glad to hear from you.",
        "Have you got anything nice planned for yourself this weekend?",
    ],
)
def test_talk_that_only_sounds_like_a_request_does_nothing(user, talk):
    answer = user.chat(talk)
    assert (answer["actions"], answer["awaiting"]) == ([], None)
