"""Requests, offers, promises and the Thinker, through the running service."""

import pytest

# A Wednesday that lies far enough ahead for no reminder to fire.
NOW = "2093-03-11T10:00:00+01:00"


def say(user, message, **more):
    return user.chat(message, sent_at=NOW, **more)


def events(user):
    user.settle()
    return [(event["title"], event["starts_at"][5:16], event["source"]) for event in user.items("/events")]


def writes(user, turn_id, store):
    return [(w["source"], w["status"]) for w in user.get(f"/turns/{turn_id}")["writes"] if w["store"] == store]


@pytest.mark.parametrize(
    ("message", "items"),
    [
        ("Merk dir: Einkaufsliste — Milch, Eier, Brot", ["Milch", "Eier", "Brot"]),
        ("Remember this: packing list - tent, stove and map", ["tent", "stove", "map"]),
    ],
)
def test_a_list_to_remember_is_one_note_and_no_fact(user, message, items):
    say(user, message)
    user.settle()
    assert [[item["text"] for item in note["items"]] for note in user.items("/notes")] == [items]
    assert user.items("/facts") == []


@pytest.mark.parametrize(
    ("message", "title"),
    [
        ("Trag ein: Zahnarzt am Donnerstag um 14 Uhr", "Zahnarzt"),
        ("pls put the dentist in my diary, thursday 2pm", "Dentist"),
    ],
)
def test_a_bare_command_makes_one_event_without_the_model(user, model, message, title):
    answer = say(user, message)
    assert events(user) == [(title, "03-12T14:00", "explicit")]
    assert "14:00" in answer["reply"]
    assert [action["status"] for action in answer["actions"]] == ["done"]
    assert writes(user, answer["turn_id"], "timeline") == [("explicit", "applied")]
    assert model.calls == []


@pytest.mark.parametrize(
    ("mention", "offer", "yes"),
    [
        ("Ich habe am Donnerstag um 14 Uhr Zahnarzt.", "Soll ich einen Termin anlegen?", "Ja, bitte!"),
        ("Am Donnerstag um 14 Uhr muss ich zum Zahnarzt", "Oje. Möchtest du, dass ich das eintrage?", "Gerne"),
        ("I'm seeing the dentist on Thursday at 2", "Want me to put that in your calendar?", "yes please"),
    ],
)
def test_a_yes_to_an_offer_makes_one_event(user, model, mention, offer, yes):
    model.say(offer)
    assert say(user, mention)["awaiting"]["kind"] == "offer"
    assert say(user, yes)["awaiting"] is None
    assert [event[1:] for event in events(user)] == [("03-12T14:00", "explicit")]


def test_a_yes_writes_nothing_without_an_open_offer_or_after_another_turn(user, model):
    assert say(user, "Ja, bitte!")["actions"] == []
    model.say("Shall I put coffee on your shopping list?")
    say(user, "We're out of coffee")
    say(user, "Anyway, how are you?")
    assert say(user, "Yes please")["actions"] == []
    assert user.items("/notes") == []


@pytest.mark.parametrize("workers_first", [True, False])
def test_a_no_dismisses_the_offer_and_its_implicit_event(user, model, workers_first):
    model.say("Shall I add that?")
    say(user, "I have the dentist on Thursday at 2")
    if workers_first:
        assert events(user) == [("Dentist", "03-12T14:00", "implicit")]
    say(user, "No thanks")
    assert events(user) == []


@pytest.mark.parametrize(
    ("message", "promise"),
    [
        ("I'm so stressed. Remind me tomorrow at 9 to call the bank", "I'll remind you tomorrow at 9."),
        ("Ich bin völlig fertig. Erinnere mich morgen um 9 an die Bank", "Ich erinnere dich morgen um 10 daran."),
    ],
)
def test_a_promise_that_repeats_the_action_adds_nothing(user, model, message, promise):
    model.say(promise)
    reply = say(user, message)["reply"]
    assert [event[1:] for event in events(user)] == [("03-12T09:00", "explicit")]
    assert "09:00" in reply and "10" not in reply


def test_her_own_promise_is_booked_once_and_regenerating_takes_it_back(user, model):
    model.say("I'll remind you tomorrow at 9 to water your fern.", "As I said, I will remind you tomorrow at 9.")
    say(user, "My fern looks thirsty")
    say(user, "You're kind")
    assert events(user) == [("Water my fern", "03-12T09:00", "commitment")]
    model.say("Ich erinnere dich am Freitag um 8 an den Müll.")
    answer = say(user, "Der Müll stinkt")
    assert len(events(user)) == 2
    user.post(f"/turns/{answer['reply_id']}/regenerate")
    assert len(events(user)) == 1


@pytest.mark.parametrize(
    "claim",
    [
        "Noted, it's in your calendar",
        "Sounds fun. I've added it to your list.",
        "Ich habe das eingetragen.",
        "I'll remind you!",
    ],
)
def test_a_claim_that_nothing_backs_is_never_sent(user, model, claim):
    model.say(claim)
    streamed = user.chat_streamed("Pottery could be a nice hobby")
    reply = streamed[-1][1]["reply"]
    assert claim.split(". ")[-1] not in reply and "haven't stored" in reply
    assert "".join(data["text"] for name, data in streamed if name == "delta") == reply


def test_a_true_claim_passes(user, model):
    say(user, "Add the dentist on Thursday at 2pm")
    model.say("Yes, the dentist is in your calendar.")
    assert say(user, "Phew, so we are all good?")["reply"] == "Yes, the dentist is in your calendar."


def test_the_user_reads_the_stored_date_and_not_the_models(user, model):
    model.say("That is scary, but you will manage. Your exam is set for Thursday the 14th.")
    reply = say(user, "I'm terrified! Please add my exam on 15 October at 9am")["reply"]
    assert "you will manage" in reply and "Thursday, 15 October" in reply and "14" not in reply


@pytest.mark.parametrize(
    ("draft", "right"),
    [
        ("Today is Monday.", "Today is Wednesday."),
        ("Spring starts on Monday, 20 March.", "Spring starts on Friday, 20 March."),
        ("Your exam is on Friday at 10am.", "Your exam is on Monday, 16 March at 09:00."),
    ],
)
def test_dates_and_weekdays_are_put_right(user, model, draft, right):
    user.post("/events", title="Exam", starts_at="2093-03-16T09:00")
    model.say(draft)
    assert say(user, "Tell me something")["reply"] == right


@pytest.mark.parametrize(
    ("message", "ticked"),
    [
        ("I got the bin bags", ["bin bags"]),
        ("I just bought bin bags", ["bin bags"]),
        ("Ich habe die Milch gekauft", ["Milch"]),
        ("Ich habe keine Milch gekauft", []),
        ("I got the job", []),
        ("I bought bin bags and then my car broke down", []),
    ],
)
def test_news_of_a_purchase_ticks_the_one_open_item_of_that_name(user, model, message, ticked):
    for title, items in (("Shopping", ["bin bags", "Milch", "stamps"]), ("To do", ["apply for the job", "stamps"])):
        user.post("/notes", title=title, items=[{"text": item} for item in items])
    say(user, message)
    assert [item["text"] for note in user.items("/notes") for item in note["items"] if item["done"]] == ticked
    assert len(model.plain_calls) == (0 if ticked else 1)


def test_a_purchase_that_stands_on_two_lists_is_asked_about(user):
    for title in ("Shopping", "To do"):
        user.post("/notes", title=title, items=[{"text": "stamps"}])
    assert say(user, "I got the stamps")["awaiting"]
    assert not any(item["done"] for note in user.items("/notes") for item in note["items"])


def test_an_implicit_event_is_entered_once_and_neither_moved_back_nor_revived(user):
    mention = "I have the dentist on Thursday at 2"
    say(user, mention)
    say(user, "Like I said, I've got the dentist on Thursday at 2pm")
    assert events(user) == [("Dentist", "03-12T14:00", "implicit")]
    say(user, "Move the dentist to Friday")
    say(user, mention)
    assert events(user) == [("Dentist", "03-13T14:00", "explicit")]
    user.delete(f"/events/{user.items('/events')[0]['id']}")
    say(user, "I have the dentist on Friday at 2")
    assert events(user) == []


@pytest.mark.parametrize("workers_first", [True, False])
@pytest.mark.parametrize(
    ("mention", "correction", "expected"),
    [
        ("I have the dentist on Thursday at 2", "oh wait, they moved it to Monday at 10", ("Dentist", "03-16T10:00")),
        ("Ich muss Donnerstag um 8 zum TÜV", "ach nee, doch erst Freitag", ("TÜV", "03-13T08:00")),
    ],
)
def test_a_plan_that_is_mentioned_and_put_right_is_entered_once(user, mention, correction, expected, workers_first):
    say(user, mention)
    if workers_first:
        user.settle()
    say(user, correction)
    assert events(user) == [(*expected, "explicit")]


def test_forgetting_the_mention_keeps_an_event_that_was_ordered_since(user):
    turn_id = say(user, "I have the dentist on Thursday at 2")["turn_id"]
    user.settle()
    say(user, "Put that in my calendar")
    user.delete(f"/turns/{turn_id}")
    assert events(user) == [("Dentist", "03-12T14:00", "explicit")]


def test_a_missing_date_and_several_matches_get_a_question(user):
    assert say(user, "Remind me to call Mum")["awaiting"]["expects"] == "time"
    say(user, "Tomorrow at 6pm")
    say(user, "Add a call with Tom on Friday at 10am")
    assert len(say(user, "Cancel the call")["awaiting"]["options"]) == 2
    assert len(events(user)) == 2
    say(user, "the one on Friday")
    assert events(user) == [("Call Mum", "03-12T18:00", "explicit")]


def test_a_clash_is_pointed_out_and_a_move_keeps_what_it_does_not_mention(user):
    say(user, "Trag Sport am Freitag von 18 bis 20 Uhr ein")
    assert "Sport" in say(user, "Trag Kino am Freitag um 19 Uhr ein")["reply"]
    say(user, "Verschieb Sport auf Samstag")
    assert [e["ends_at"][5:16] for e in user.items("/events") if e["title"] == "Sport"] == ["03-14T20:00"]


def test_a_series_keeps_its_local_hour_and_single_occurrences_can_go_or_move(user):
    say(user, "Schedule yoga every Monday at 9")
    say(user, "Skip yoga on March 23")
    say(user, "Move yoga on April 6 to 11am")
    listed = user.items("/events", **{"from": "2093-03-16", "to": "2093-04-06"})
    assert [event["starts_at"][5:] for event in listed] == [
        "03-16T09:00:00+01:00",
        "03-30T09:00:00+02:00",
        "04-06T11:00:00+02:00",
    ]


def test_editing_a_command_undoes_it_and_regenerating_does_not_repeat_it(user):
    say(user, "Put milk on my shopping list")
    answer = say(user, "add eggs")
    user.post(f"/turns/{answer['reply_id']}/regenerate")
    say(user, "add rice", replaces=answer["turn_id"])
    assert [item["text"] for item in user.items("/notes")[0]["items"]] == ["milk", "rice"]
    say(user, "undo that")
    assert [item["text"] for item in user.items("/notes")[0]["items"]] == ["milk"]


def test_a_directive_reaches_the_reply_until_it_is_withdrawn(user, model):
    say(user, "From now on, never use emoji.")
    model.say("Lovely 🌞", "Lovely 🌞")
    assert say(user, "The sun is out")["reply"] == "Lovely"
    say(user, "You can use emoji again")
    assert say(user, "The sun is still out")["reply"] == "Lovely 🌞"


def test_remember_stores_a_fact_and_forget_asks_first(user):
    assert "Ich bin gegen Nüsse allergisch" in say(user, "Merk dir, dass ich gegen Nüsse allergisch bin")["reply"]
    user.settle()
    assert "Nüsse" in say(user, "Vergiss, dass ich gegen Nüsse allergisch bin")["reply"]
    assert (len(user.items("/facts")), user.items("/notes")) == (1, [])
    assert "Nüsse" not in say(user, "Ja")["reply"]
    user.settle()
    assert user.items("/facts") == []


def test_a_character_without_shared_data_neither_reads_nor_writes(user, model):
    user.post("/characters", name="Rex")
    user.post("/events", title="Therapy", starts_at="2093-03-12T09:00")
    model.say("I'll remind you tomorrow at 11.")
    for message in ("I have a meeting on Friday at 3", "Add lunch tomorrow at noon", "What's on my calendar?"):
        assert "no access" in say(user, message, character="rex")["reply"]
    assert [event[0] for event in events(user)] == ["Therapy"]


@pytest.mark.parametrize("text", ["Morning! What's on today?", "Morgen! Was steht heute an?"])
def test_a_greeting_leaves_a_command_bare(user, model, text):
    answer = user.chat(text)
    assert ([each["action"] for each in answer["actions"]], model.plain_calls) == (["read"], [])
