"""What she knows of a person: pinned facts, people, corrections, and forgetting that reaches everything."""

import json

import pytest

from novaberg_app.domain.write import Write
from novaberg_app.store.dispatcher import propose
from novaberg_app.store.models.turns import TurnRow
from tests.support.memory import (
    add_past,
    found,
    is_restating,
    last_prompt,
    places_holding,
    restate_as,
    tell,
    texts,
    values,
)
from tests.support.scripted_model import Reply


def system_message(model):
    return model.plain_calls[-1]["messages"][0]["content"]


def fact_with(user, value):
    return next(fact for fact in user.items("/facts") if value in fact["text"])


def people(user):
    return {person["name"]: person for person in user.items("/people")}


def test_an_allergy_is_in_every_prompt_until_it_is_unpinned(user, model):
    add_past(user, "I'm allergic to walnuts.", "My favourite colour is teal.", extract=True)
    user.chat("any dinner ideas?")
    assert "You're allergic to walnuts." in system_message(model)
    assert "walnuts" in model.plain_calls[-1]["messages"][-1]["content"]
    assert "teal" not in system_message(model)

    assert not user.patch(f"/facts/{fact_with(user, 'walnuts')['id']}", pinned=False)["pinned"]
    assert user.patch(f"/facts/{fact_with(user, 'teal')['id']}", pinned=True)["pinned"]
    user.chat("good morning")
    assert "teal" in system_message(model)
    assert "walnuts" not in system_message(model)


def test_a_new_relative_changes_nothing_about_another_one(user, model):
    restate_as(model, eingerichtet=["Nele ist meine Enkelin."], Besuch=["Birte ist unsere Tochter."])
    tell(user, "Meine Enkelin Nele hat mir das eingerichtet.", "Unsere Tochter Birte war mit Nele zu Besuch.")
    assert {name: each["relation"] for name, each in people(user).items()} == {
        "Nele": "granddaughter",
        "Birte": "daughter",
    }


def test_a_move_to_linux_is_no_move_and_also_retires_nothing(user):
    tell(user, "I live in Bern.", "I moved to Linux.", "I work at Brightline.", "I also work at Lumen.")
    assert {"Bern", "Brightline", "Lumen"} <= set(values(user))


def test_a_new_hobby_ends_no_job(user, model):
    restate_as(model, teeth=["I work as a dental technician."], pottery=["I do pottery now."])
    tell(user, "I make teeth for a living, dental technician", "started pottery, that's my thing now")
    assert "I work as a dental technician." in texts(user)


def test_news_takes_its_value_from_the_message_before_and_goes_with_it(user, model):
    restate_as(model, moved=["I live in Bonn now."])
    _, plan, _ = tell(user, "I live in Cologne.", "we signed for a flat in Bonn", "we moved in today!")
    assert fact_with(user, "live in")["value"] == "Bonn"
    user.delete(f"/turns/{plan['turn_id']}")
    assert values(user) == ["Cologne"]


def test_a_correction_in_plain_words_reaches_facts_memories_and_the_prompt(user, model):
    restate_as(
        model, coming=["Lena is my sister."], cousin=["Lena is my cousin."], Tuesday=["My interview is on Tuesday."]
    )
    tell(user, "My sister Lena is coming over.", "I called Lena my sister. that's wrong, she's my cousin")
    assert (texts(user), people(user)["Lena"]["relation"]) == (["Lena is my cousin."], "cousin")
    tell(user, "I have the interview on Thursday at 10", "no, I said Tuesday")
    user.chat("ok")
    assert "Thursday" not in last_prompt(model)
    assert not any("Thursday" in memory["text"] for memory in user.items("/memories"))
    assert "Thursday" in json.dumps(user.items("/turns"))


def test_a_correction_changes_no_other_word_that_looks_the_same(user, model):
    restate_as(model, "I am 30 years old.")
    model.say("So you are 30 years old. The 30 euros are well spent!")
    tell(user, "I paid 30 euros for a haircut. I'm 30 years old and still get nervous there.")
    user.patch(f"/facts/{fact_with(user, '30 years')['id']}", text="I am 31 years old.")
    user.chat("ok")
    assert "I paid 30 euros for a haircut. I'm 31 years old" in last_prompt(model)
    assert ("30 years" in last_prompt(model), "30 euros are well spent" in last_prompt(model)) == (False, True)


def test_a_new_password_replaces_the_old_one(user, model):
    restate_as(model, heron77=["The wifi password is now heron77."])
    tell(user, "The wifi password is otter42.", "It is now heron77.")
    model.say("It is otter42.", "It is otter42.")
    reply = user.chat("What is the wifi password?")["reply"]
    assert ("heron77" in reply, "otter42" in reply) == (True, False)


def test_a_change_keeps_the_pin(user):
    tell(user, "I drive a Fiat.")
    user.patch(f"/facts/{fact_with(user, 'Fiat')['id']}", pinned=True)
    tell(user, "I drive a Volvo now.")
    assert [(fact["value"], fact["pinned"]) for fact in user.items("/facts")] == [("Volvo", True)]


def test_all_pins_and_directives_are_in_the_prompt_and_one_too_many_is_refused(user, model):
    for number in range(30):
        user.post("/facts", attribute=f"locker {number}", value=f"code{number}x", pinned=True)
    for number in range(20):
        user.post("/directives", text=f"Never mention topic{number}x.")
    user.chat("good morning")
    assert all(f"code{n}x" in system_message(model) and f"topic{n % 20}x" in system_message(model) for n in range(30))
    essay = {"attribute": "motto", "value": "Many words make light work. " * 70, "pinned": True}
    refusals = [user.request("POST", "/facts", json=essay | {"attribute": f"motto {n}"}) for n in range(3)]
    assert (refusals[-1].status_code, "half of the model's context" in refusals[-1].text) == (422, True)
    assert all(fact["in_prompt"] for fact in user.items("/facts"))


def test_vital_pins_go_first_and_those_without_room_are_marked(user, model):
    for number in range(3):
        user.post("/facts", attribute="dog", value=f"Rex{number} " + "the very good boy " * 10)
        user.post("/facts", attribute="condition", value=f"syndrome{number} " + "of the longest kind " * 98)
    user.post("/facts", attribute="allergy", value="kiwi")
    user.chat("good morning")
    for fact in user.items("/facts"):
        assert fact["pinned"]
        assert fact["in_prompt"] == (fact["value"].split()[0] in system_message(model))
    assert {fact["in_prompt"] for fact in user.items("/facts")} == {True, False}
    assert "kiwi" in system_message(model)


def test_editing_a_correction_away_takes_it_back(user, model):
    restate_as(model, Tuesday=["My interview is on Tuesday."])
    tell(user, "I have the interview on Thursday at 10")
    correction = user.chat("no, I said Tuesday")
    user.settle()
    user.chat("I am a little nervous", replaces=correction["turn_id"])
    user.settle()
    assert [memory for memory in user.items("/memories") if "Tuesday" in memory["text"]] == []
    assert any("Thursday" in memory["text"] for memory in user.items("/memories"))


def test_a_corrected_fact_wins_everywhere_and_its_neighbours_stand(user, model):
    tell(user, "I live in Bern. My dog is called Pixel.")
    user.patch(f"/facts/{fact_with(user, 'Bern')['id']}", value="Basel")
    answer = user.chat("What is my dog called?")
    assert "Bern" not in last_prompt(model)
    assert "Basel" in last_prompt(model).partition("You now know:")[2].partition("]")[0]
    assert answer["recalled"]
    assert not any(hit["outdated"] for hit in answer["recalled"])
    assert not any("Bern" in memory["text"] for memory in user.items("/memories"))

    user.delete(f"/facts/{fact_with(user, 'Basel')['id']}")
    assert not any("Bas" in memory["text"] or "Bern" in memory["text"] for memory in user.items("/memories"))


def test_correcting_a_memory_corrects_its_fact(user):
    tell(user, "I live in Bern.")
    (memory,) = user.items("/memories")
    user.patch(f"/memories/{memory['id']}", text="I live in Basel.")
    assert values(user) == ["Basel"]


def test_a_forgotten_fact_is_in_no_part_of_the_prompt(user, model):
    model.say("Oh, Ozymandias!")
    tell(user, "My dog is called Ozymandias.")
    user.delete(f"/facts/{fact_with(user, 'Ozymandias')['id']}")
    asked, _ = tell(user, "What is my dog called?", "Never mind.")
    assert "Ozymandias" not in asked["reply"] + last_prompt(model)


def test_replies_that_repeat_a_forgotten_message_are_named_and_go_too(user, model, stack):
    model.say("Noted.", "Still thinking of Quillfeather?", "Sleep well.")
    told, echo, other = tell(user, "My safe word is Quillfeather.", "hello again", "good night")
    assert [turn["id"] for turn in user.items(f"/turns/{told['turn_id']}/echoes")] == [echo["reply_id"]]
    user.delete(f"/turns/{told['turn_id']}")
    user.settle()
    assert places_holding(stack, "Quillfeather") == []
    assert "Quillfeather" not in user.request("GET", "/export").text
    assert user.get(f"/turns/{other['reply_id']}")["content"] == "Sleep well."


def test_of_two_residences_the_newer_holds_after_an_import_or_sharing(user, stack):
    earlier = stack.new_user()
    tell(earlier, "I live in Bern.", sent_at="2024-01-01T12:00:00")
    tell(user, "I live in Kiel.")
    user.request("POST", "/import", files={"file": earlier.request("GET", "/export").content}).raise_for_status()
    user.settle()
    assert values(user) == ["Kiel"]

    apart = user.post("/characters", name="Rook", shares_data=False)["id"]
    tell(user, "I live in Graz.", character=apart)
    user.patch(f"/characters/{apart}", shares_data=True)
    assert values(user, character=apart) == ["Graz"]


def test_a_forgotten_import_does_not_come_back(user):
    turn = {"content": "I keep a diary under the stairs.", "external_id": "one"}
    (id,) = add_past(user, turn)
    user.delete(f"/turns/{id}")
    add_past(user, turn)
    assert user.items("/turns") == []


def test_a_deleted_character_leaves_no_quotes(user, stack, model):
    restate_as(model, "I live in Graz.")
    other = user.post("/characters", name="Rook", shares_data=True)["id"]
    tell(user, "I live in Graz, between us, Wombatine.", character=other)
    user.delete(f"/characters/{other}")
    assert (values(user), places_holding(stack, "Wombatine")) == (["Graz"], [])


def test_a_memory_keeps_its_words_and_has_its_day_beside_them(user):
    said = ["Ich fliege über Weihnachten nach Lissabon.", "I repotted the fern yesterday"]
    add_past(user, *said, extract=True)
    boxes, fern = sorted(user.items("/memories"), key=lambda memory: "fern" in memory["text"])
    assert (boxes["text"], boxes["day"]) == (said[0], None)
    assert (fern["text"].startswith(said[1]), fern["day"]) == (True, "2024-01-01")


def test_one_sentence_at_the_end_of_a_long_text_is_found_in_the_other_language(user):
    report = "The quarterly figures were reviewed by the committee, and the budget was approved. " * 110
    add_past(user, "Ich mag den Frühling.", f"{report}My bicycle was stolen at the station.", "Das Auto ist rot.")
    assert "bicycle" in found(user, "Wo wurde mein Fahrrad gestohlen?")[0]


def test_a_word_that_is_nowhere_finds_nothing_fitting(user):
    add_past(user, "I repotted the fern.", "We had soup.")
    assert (found(user, "xylophone", fitting=True), found(user, "fern", fitting=True)) == ([], ["I repotted the fern."])


def test_people_have_a_relation_facts_and_news_each_with_its_source(user, model):
    restate_as(model, Kiel=["Jonas lives in Kiel."], lump=["Jonas found a lump."], Bruno=["Bruno is my dog."])
    first, _, news = tell(user, "My friend Jonas lives in Kiel.", "Jonas called.", "he found a lump and I'm scared")
    tell(user, "We have a dog, Bruno.", "I live in Bonn.")
    known = people(user)
    kinds = {name: (person["kind"], person["relation"]) for name, person in known.items()}
    assert kinds == {"Jonas": ("person", "friend"), "Bruno": ("pet", "dog"), "Bonn": ("place", "home")}
    assert {fact["value"] for fact in known["Jonas"]["facts"]} == {"Jonas", "Kiel"}
    assert known["Jonas"]["lately"][0]["turn_id"] == news["turn_id"]
    assert first["turn_id"] in known["Jonas"]["turn_ids"]


def test_people_can_be_added_corrected_merged_and_forgotten(user, stack, model):
    restate_as(model, "Tobi is my brother.", "Tobi lives in Toronto.")
    tell(user, "My brother Tobi lives in Toronto.")
    tobias = user.post("/people", name="Tobias", relation="Freund")
    assert user.patch(f"/people/{tobias['id']}", relation="brother")["relation"] == "brother"
    merged = user.post(f"/people/{people(user)['Tobi']['id']}/merge", into=tobias["id"])
    assert (list(people(user)), merged["other_names"]) == (["Tobias"], ["Tobi"])
    assert "Toronto" in [fact["value"] for fact in merged["facts"]]
    assert stack.new_user().request("GET", f"/people/{merged['id']}").status_code == 404
    assert user.request("POST", "/people", json={"name": "X", "relation": "nemesis"}).status_code == 422

    user.delete(f"/facts/{fact_with(user, 'also called')['id']}")
    assert set(people(user)) == {"Tobias", "Tobi"}
    for person in people(user).values():
        user.delete(f"/people/{person['id']}")
    assert (people(user), values(user)) == ({}, [])


def test_namesakes_are_entries_of_their_own_and_a_new_name_makes_none(user, model):
    restate_as(model, Ghent=["Milo is my boss.", "Milo lives in Ghent."])
    tell(user, "Milo is my son.", "Milo is my dog.", "My boss is called Milo too, he lives in Ghent.")
    by_relation = {each["relation"]: each for each in user.items("/people")}
    assert {relation: len(each["facts"]) for relation, each in by_relation.items()} == {"son": 1, "dog": 1, "boss": 2}
    assert user.patch(f"/people/{by_relation['boss']['id']}", name="Emile")["id"] == by_relation["boss"]["id"]
    assert texts(user) == ["Emile is my boss.", "Emile lives in Ghent.", "Milo is my dog.", "Milo is my son."]
    assert len(user.items("/people")) == 3


def test_forgetting_a_person_takes_what_is_named_and_revives_nothing(user, model):
    user.post("/facts", attribute="girlfriend", value="Annika")
    user.post("/facts", attribute="girlfriend", value="Berenike")
    said = ["Berenike works as a pilot.", "went skating with berenike", "I keep two beehives."]
    tell(user, *said)
    path = f"/people/{people(user)['Berenike']['id']}"
    traces = user.get(f"{path}/traces")
    assert ({turn["content"] for turn in traces["turns"]}, len(traces["facts"])) == (set(said[:2]), 2)
    user.delete(path)
    user.chat("ok")
    assert "erenike" not in last_prompt(model) + json.dumps([found(user, "Berenike skating"), user.items("/memories")])
    assert (texts(user), people(user)) == (said[2:], {})


@pytest.mark.parametrize("stopped", [False, True])
def test_old_messages_can_be_read_again_for_facts(user, model, stopped):
    restate_as(model, Kiel=["I live in Kiel now."])
    add_past(user, "I live in Bern.", "I play the cello.", "We moved to Kiel.")
    no_error = {"error": None, "cause": None, "values": {}}
    assert (user.get("/study"), values(user)) == ({"running": False, "read": 0, "total": 3, **no_error}, [])
    if stopped:
        user.post("/study")
        user.delete("/study")
        assert not user.get("/study")["running"]
    assert user.post("/study")["running"]
    user.settle()
    assert (user.get("/study")["read"], values(user), user.items("/memories")) == (3, ["Kiel", "cello"], [])


def test_an_allergy_that_only_its_symptoms_tell_of_is_kept_or_asked_about(user, model):
    restate_as(model, "allergy: Celery makes my lips and throat swell.")
    tell(user, "everyone had the soup but me. celery makes my lips n throat blow up")
    assert "You are allergic to celery." in user.chat("any dinner ideas?")["reply"]


def test_a_sisters_allergy_is_pinned_and_a_colleagues_is_not(user):
    tell(user, "Ida is my sister.", "Ida is allergic to cashews.", "Rolf is my colleague.", "Rolf is allergic to soy.")
    assert (fact_with(user, "cashews")["pinned"], fact_with(user, "soy")["pinned"]) == (True, False)


def test_an_allergy_that_the_message_leaves_open_is_not_stored_but_asked_about(user, model):
    restate_as(model, kiwi=["allergy: I am allergic to kiwi."])
    tell(user, "I have to stay away from kiwi, it doesn't agree with me")
    assert texts(user) == []
    assert user.chat("any dinner ideas?")["reply"].endswith("You are allergic to kiwi.\nIs that right?")


@pytest.mark.parametrize(("answer", "stored"), [("yes", ["kiwi"]), ("no", [])])
def test_a_doubtful_allergy_is_asked_about_once_when_it_matters(user, stack, answer, stored):
    (told,) = tell(user, "kiwi and i do not get on")
    fact = {"subject": "user", "attribute": "allergy", "kind": "allergy", "value": "kiwi", "who": ["", None]}
    said = {"text": "I am allergic to kiwi.", "quote": "kiwi", "at": "2024-01-01T12:00:00Z", "seq": 1}
    with stack.services.database.transaction() as db:
        turn = db.get_one(TurnRow, told["turn_id"])
        write = Write("facts", "create", fact | said | {"doubtful": True}, "implicit")
        propose(db, write, turn.user_id, turn.character_id, turn.id)
    tell(user, "long day")
    assert user.chat("any dinner ideas?")["reply"].endswith("You are allergic to kiwi.\nIs that right?")
    tell(user, answer)
    assert [each["value"] for each in user.items("/facts") if each["pinned"]] == stored
    assert user.chat("any ideas for breakfast?")["awaiting"] is None


def test_a_sentence_that_the_model_was_unsure_of_is_no_fact(user, model):
    pieces = {'{"sentences": ["home:': -3, " I live in Bonn.": -0.1, '", "job:': 0, " I work as a baker.": -1, '"]}': 0}
    model.respond = lambda body: Reply(chunks=[*pieces], logprobs=[*pieces.values()]) if is_restating(body) else None
    tell(user, "I live in Bonn and work as a baker")
    assert texts(user) == ["I live in Bonn."]


def test_an_allergy_at_the_end_of_a_long_introduction_is_kept(user, model):
    restate_as(model, *["name: My name is Sam."] * 20, "allergy: I am allergic to penicillin.")
    tell(user, "My name is Sam, and I am allergic to penicillin.")
    assert "I am allergic to penicillin." in texts(user)
