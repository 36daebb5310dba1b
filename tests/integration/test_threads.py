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
        (["klopapier is alle, setz das bitte auf die liste"], ["klopapier"]),
        (["add jam to the shopping list", "and cake", "no scratch that last one", "yes"], ["jam"]),
        (["shopping list: peas, rice", "do cats dream", "drop the peas, found some in the cellar", "yes"], ["rice"]),
        (["put hat and kite on a gift list", "she has a hat already, remove that", "yes"], ["kite"]),
        (["put plums on the shopping list, no figs though"], ["plums"]),
        (["wir brauchen noch Tee, setz das auf die Einkaufsliste"], ["Tee"]),
        (["keine Sahne mehr, schreib das auf"], ["Sahne"]),
        (["shopping list: ham, rice", "do cats dream", "swap the ham for salami"], ["salami", "rice"]),
        (["Setz Speck auf die Einkaufsliste", "also kein Speck sondern Tofu"], ["Tofu"]),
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


@pytest.mark.parametrize(
    ("messages", "starts"),
    [
        (["put the vet in for friday 9am", "and the barber same day at 2pm"], ["03-13T09", "03-13T14"]),
        (["Add the party on Saturday at 6pm", "Remind me that morning at 10 to get ice"], ["03-14T10", "03-14T18"]),
        (
            ["Trag das Fest am Sonntag um 11 ein", "Erinner mich am Vortag um 10 an Eis"],
            ["03-14T10", "03-15T11"],
        ),
        (["remind me friday at 7am to pay the nanny", "pm, not am"], ["03-13T19"]),
        (["Put the fair in my calendar for 20 March.", "It starts at 6pm, please add the time."], ["03-20T18"]),
        (["remind me tomorrow 11am about the permit", "same again on friday pls"], ["03-12T11", "03-13T11"]),
        (["add the barber on friday at 4pm", "move it to the day after"], ["03-14T16"]),
        (["add the notary on 21 March at 2pm", "they texted, 24th not the 21st"], ["03-24T14"]),
        (["Trag den Notar am 21. März um 14 Uhr ein", "Sorry, es ist der 23."], ["03-23T14"]),
        (["remind me at 2pm to call Al", "remind me at 4pm to cook", "drop the first reminder", "yes"], ["03-11T16"]),
    ],
)
def test_a_follow_up_counts_from_the_last_event(user, messages, starts):
    play(user, *messages)
    assert sorted(each["starts_at"][5:13] for each in user.items("/events")) == starts


def test_a_figure_in_the_last_note_is_put_right(user):
    play(user, "note that my locker is 118", "typo, it's 181", "yes")
    assert [note["text"] for note in user.items("/notes")] == ["my locker is 181"]


def test_a_figure_in_a_note_is_put_right_after_some_talk(user):
    play(user, "note that my locker is 118", "what a grey day", "oops typo, it's 181", "yes")
    assert [note["text"] for note in user.items("/notes")] == ["my locker is 181"]


@pytest.mark.parametrize(
    ("said", "correction", "kept"),
    [
        ("note that the door code is 5120", "Sorry, I misread it. The code is 5210.", "the door code is 5210"),
        ("Notiere: Der Tisch ist 90 cm breit", "Es sind 80 cm. Bitte korrigieren.", "Der Tisch ist 80 cm breit"),
    ],
)
def test_a_figure_replaces_the_figure_and_no_word(user, said, correction, kept):
    play(user, said, correction, "yes")
    assert [note["text"] for note in user.items("/notes")] == [kept]


def test_a_timer_and_an_item_in_one_breath_are_two_requests(user):
    play(user, "timer 9 min für die eier und senf auf den einkaufszettel")
    assert [item["text"] for note in user.items("/notes") for item in note["items"]] == ["senf"]
    assert [each["remind_at"][11:16] for each in user.items("/events")] == ["10:09"]


def test_a_time_is_no_new_name(user):
    play(user, "put the optician in for friday at 9.20am", "what a grey day", "hang on the letter says 9.50", "yes")
    assert [(each["title"], each["starts_at"][5:16]) for each in user.items("/events")] == [("Optician", "03-13T09:50")]


def test_a_new_rhythm_is_for_the_whole_series(user):
    play(user, "Trag jeden Freitag um 9 Uhr Schwimmen ein", "nee, nur alle zwei Wochen")
    assert ["INTERVAL=2" in event["rrule"] for event in user.items("/events")] == [True]


def test_a_question_about_the_weekend_reads_the_calendar_and_not_the_weather(user):
    assert "Rowing" in play(user, "add rowing on saturday at 8am", "how's my weekend looking")["reply"]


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


@pytest.mark.parametrize("talk", ["the dog just rolled off the bed lol", "draußen wird schon wieder gebaggert, toll"])
def test_talk_after_a_reminder_is_no_follow_up(user, talk):
    answer = play(user, "remind me at 5pm to pick up the parcel", talk)
    assert (answer["actions"], answer["awaiting"]) == ([], None)


def test_a_correction_follows_the_answer_to_her_question(user):
    play(user, "remind me to ring the bank", "at 2 this afternoon", "no 3, they close for lunch")
    assert [each["starts_at"][5:16] for each in user.items("/events")] == ["03-11T15:00"]


def test_the_last_event_is_read_back_after_talk(user):
    answer = play(user, "put the optician in for the 19th at 2pm", "glasses are so dear", "when is it again?")
    assert "Optician" in answer["reply"]
