"""Everyday wording through the running service: what is done, what is asked first, and what is left alone."""

import pytest

from tests.support.scripted_model import schema_of

# A Wednesday that lies far enough ahead for no reminder to fire.
NOW = "2093-03-11T10:00:00+01:00"


def say(user, *messages):
    return [user.chat(message, sent_at=NOW) for message in messages][-1]


def events(user):
    return sorted((event["title"], event["starts_at"][5:16], event["kind"]) for event in user.items("/events"))


def open_items(user):
    return [item["text"] for note in user.items("/notes") for item in note["items"] if not item["done"]]


def add_event(user, title, starts_at):
    return user.post("/events", title=title, starts_at=f"2093-{starts_at}:00+01:00")


def test_a_yes_deletes_only_the_events_that_were_named(user):
    add_event(user, "Dentist", "03-13T09:00")
    add_event(user, "Lunch", "03-13T12:00")
    question = say(user, "Clear Friday")["reply"]
    assert "Dentist" in question
    assert "Lunch" in question
    add_event(user, "Concert", "03-13T20:00")
    say(user, "yes")
    assert [title for title, *_ in events(user)] == ["Concert"]


def test_a_list_is_read_without_its_ticked_items_and_gets_no_sentence_as_an_item(user):
    user.post("/notes", title="Shopping list", items=[{"text": "rice"}, {"text": "soap", "done": True}])
    reply = say(user, "Read me the open items on my shopping list")["reply"]
    assert "rice" in reply
    assert "soap" not in reply
    assert say(user, "Don't put cheese on my shopping list")["actions"] == []
    assert open_items(user) == ["rice"]


def test_two_hours_a_day_are_two_series_and_tonight_rings(user):
    say(user, "remind me every day at 8am and 8pm to take my antibiotics")
    assert events(user) == [("Take my antibiotics", start, "reminder") for start in ("03-11T20:00", "03-12T08:00")]
    assert [event["rrule"] for event in user.items("/events")] == ["FREQ=DAILY"] * 2


@pytest.mark.parametrize(
    ("message", "title", "start"),
    [
        ("remnd me to pay rent on the 1st", "Pay rent", "04-01T09:00"),
        ("Remind me at 8 not to eat", "Not to eat", "03-11T20:00"),
        ("timer 12 min pasta", "Timer: Pasta", "03-11T10:12"),
        ("wake me up at quarter to seven", "Alarm", "03-12T06:45"),
        ("It rained. " * 13 + "Remind me tomorrow at 9 to call the bank.", "Call the bank", "03-12T09:00"),
    ],
)
def test_what_was_asked_to_ring_is_a_reminder(user, message, title, start):
    if say(user, message)["awaiting"]:
        say(user, "yes")
    assert events(user) == [(title, start, "reminder")]


@pytest.mark.parametrize(
    ("messages", "starts"),
    [
        (["the tax return is due on friday, remind me thursday at 7pm"], ["03-12T19:00"]),
        (["remind me tomorrow at 9 to ring the vet and at 3 to fetch Jo"], ["03-12T09:00", "03-12T15:00"]),
        (["remind me to stretch at 9am and 5pm every day"], ["03-11T17:00", "03-12T09:00"]),
        (["remind me in 20 minutes to drain the beans", "make that 2 hours"], ["03-11T12:00"]),
        (["erinner mich in anderthalb std an den teig"], ["03-11T11:30"]),
        (["erinnere mich immer am 20. an die rate"], ["03-20T09:00"]),
        (["add swimming tue thu sat 6pm to my calendar"], ["03-12T18:00"]),
        (["trag freitag 8h werkstatt ein"], ["03-13T08:00"]),
    ],
)
def test_each_hour_gets_the_day_that_was_meant(user, messages, starts):
    if say(user, *messages)["awaiting"]:
        say(user, "yes")
    assert sorted(start for _, start, _ in events(user)) == starts


def test_a_reminder_takes_no_name_from_the_agenda_read_before_and_is_named_afterwards(user):
    add_event(user, "Dentist", "03-11T15:00")
    say(user, "What do I have on Wednesday?", "Set a reminder for two minutes")
    assert ("Reminder", "03-11T10:02", "reminder") in events(user)
    say(user, "the tea")
    assert [title for title, *_ in events(user)] == ["Dentist", "Tea"]


def test_a_hint_is_offered_and_written_after_a_yes(user):
    assert say(user, "we've got no mustard left")["awaiting"]["expects"] == "yes_or_no"
    assert open_items(user) == []
    say(user, "Sure, no problem")
    assert open_items(user) == ["mustard"]


def test_things_that_are_named_for_a_question_get_no_offer(user):
    assert say(user, "Ich habe noch zwei Birnen, Mehl und Sahne. Was kann ich damit backen?")["awaiting"] is None


def test_what_there_is_to_do_today_covers_calendar_and_to_dos(user):
    add_event(user, "Dentist", "03-11T15:00")
    reply = say(user, "todo oil the bike chain", "what do I have to do today?")["reply"]
    assert "Dentist" in reply
    assert "oil the bike chain" in reply


def test_commands_that_only_the_tagger_reads_work_with_the_model_down(user, model):
    model.down = True
    say(user, "stick limes no wait lemons on the shopping list", "oh and rice")
    assert open_items(user) == ["lemons", "rice"]


def test_ordinary_chat_costs_one_call_before_the_reply(user, model):
    answer = say(user, "Long day. My neighbour practised the trumpet for three hours.")
    assert sum(step["llm_calls"] for step in answer["trace"]) == 1
    assert not any("intent" in (schema_of(call) or {}).get("properties", {}) for call in model.calls)
