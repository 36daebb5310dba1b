"""Errands as people type them: with slips, corrections and talk in between. 2093-03-11 is a Wednesday."""

import pytest

NOW = "2093-03-11T10:00:00+01:00"


def play(user, *messages):
    return [user.chat(message, sent_at=NOW) for message in messages][-1]


@pytest.mark.parametrize(
    ("messages", "items"),
    [
        (
            ["we need oat milk, wrapping paper and AA batteries, put that on the shopping list"],
            ["oat milk", "wrapping paper", "AA batteries"],
        ),
        (["add milk and eggs to the shopping list", "oh not milk, oat milk"], ["oat milk", "eggs"]),
        (["Setz Milch auf die Einkaufsliste", "nee, ich meinte Hafermilch"], ["Hafermilch"]),
        (["Setz 2,5 kg Äpfel und Zimt auf die Einkaufsliste"], ["2,5 kg Äpfel", "Zimt"]),
    ],
)
def test_a_list_holds_what_was_meant(user, messages, items):
    play(user, *messages)
    assert [item["text"] for note in user.items("/notes") for item in note["items"]] == items


@pytest.mark.parametrize(
    ("messages", "rings_at"),
    [
        (["Put the dentist in my calendar on Friday at 3pm", "remind me the evening before"], "03-12T19:00"),
        (["Trag Zahnarzt am Freitag um 15 Uhr ein", "erinner mich am Abend vorher"], "03-12T19:00"),
        (["Add the vet on Friday at 3pm", "ugh he hates the vet", "remind me an hour before"], "03-13T14:00"),
        (["remind me to call Jo tomorrow at 3, no, 4"], "03-12T16:00"),
        (["Erinner mich morgen um drei, nein, um vier an die Post"], "03-12T16:00"),
    ],
)
def test_an_alarm_rings_when_it_was_meant_to(user, messages, rings_at):
    play(user, *messages)
    assert [each["remind_at"][5:16] for each in user.items("/events")] == [rings_at]


def test_a_link_stays_whole(user):
    play(user, "Remind me tomorrow to watch https://example.org/v/abc?t=12:30")
    (event,) = user.items("/events")
    assert (event["title"], event["starts_at"][5:16]) == ("Watch https://example.org/v/abc?t=12:30", "03-12T09:00")


def test_every_other_week(user):
    play(user, "remind me every other tuesday at seven pm to put the bins out")
    assert "INTERVAL=2" in user.items("/events")[0]["rrule"]


def test_the_briefing_is_given_on_request(user):
    user.post("/notes", title="To-do list", items=[{"text": "file the tax return"}])
    user.post("/events", title="Dentist", starts_at="2093-03-11T15:00")
    reply = play(user, "give me my briefing now")["reply"]
    assert ("Dentist" in reply, "tax return" in reply, len(user.items("/events"))) == (True, True, 1)


def test_a_list_past_the_limit_names_it(user):
    answer = play(user, "Put these on the shopping list: " + ", ".join(f"thing{number}" for number in range(1001)))
    assert sum(len(note["items"]) for note in user.items("/notes")) == 1001 or "at most" in answer["reply"]
