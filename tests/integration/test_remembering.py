"""What is kept of a conversation, and what is not."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from novaberg_app.memory.upkeep import consolidate
from tests.support.client import wait_for
from tests.support.memory import add_past, found, is_restating, last_prompt, restate_as, tell, texts, values
from tests.support.scripted_model import Reply, schema_of


@pytest.mark.parametrize("statement", ["I keep two beehives", "Ich sammle alte Landkarten."])
def test_a_statement_sent_twice_at_once_is_one_memory(user, statement):
    with ThreadPoolExecutor(2) as pool:
        answers = list(pool.map(user.chat, [statement] * 2))
    user.settle()
    (memory,) = user.items("/memories")
    assert set(memory["turn_ids"]) == {answer["turn_id"] for answer in answers}
    assert memory["weight"] > 0.5


def test_statements_that_differ_in_a_number_or_a_negation_stay_apart(user):
    said = ["I keep two beehives.", "I keep three beehives.", "I like strong coffee.", "I don't like strong coffee."]
    add_past(user, *said, "I keep 2 beehives!", extract=True)
    assert len(user.items("/memories")) == len(said)


def test_neither_the_persona_nor_recalling_a_memory_makes_new_ones(user, model):
    user.patch("/characters/nova", persona="You adore lighthouses.")
    tell(user, "My dog is called Pixel.")
    talk = ["hi", "What is my dog called?", "How is Pixel?", "nice", "Weißt du noch, wie mein Hund heißt?"]
    replies = [
        "I adore lighthouses!",
        "I know that your dog is Pixel.",
        "I could watch lighthouses with Pixel all day.",
    ]
    model.say(*replies * 7)
    answers = tell(user, *talk * 4)
    assert answers[1]["recalled"]
    assert [memory["text"] for memory in user.items("/memories")] == ["My dog is called Pixel."]
    assert values(user) == ["Pixel"]
    assert sum(map(is_restating, model.calls)) == 1


def test_what_nova_says_of_her_own_is_her_memory_and_no_fact(user, model):
    model.say("I grew up near the sea, in a tiny village.")
    (answer,) = tell(user, "Hello!")
    (memory,) = user.items("/memories")
    assert (memory["speaker"], memory["turn_ids"]) == ("assistant", [answer["reply_id"]])
    assert values(user) == []


@pytest.mark.parametrize("message", ["hm, okay", "lol ok", "I spent the afternoon sorting socks."])
def test_a_fact_that_was_not_said_is_not_stored(user, model, message):
    restate_as(model, "I play the oboe.")
    tell(user, message)
    assert values(user) == []
    assert "oboe" not in json.dumps(user.items("/memories"))


@pytest.mark.parametrize("answer", ["What's the time?", "I might look at some videos tonight."])
def test_novas_words_are_no_evidence_about_the_user(user, model, answer):
    restate_as(model, "I enjoy fencing.")
    model.say("You might enjoy fencing")
    tell(user, "Any ideas for a hobby?", answer)
    assert values(user) == []
    assert "fencing" not in json.dumps(user.items("/memories"))


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        (["My bike is red", "I repainted the bike yellow", "Now it's black"], ["red", "yellow", "black"]),
        (
            ["Mein Auto ist blau.", "Mein Auto ist jetzt grün, frisch lackiert.", "Jetzt ist es weiß."],
            ["blau", "grün", "weiß"],
        ),
        (["I live in Bonn.", "We moved to Kiel.", "I live in Bonn again."], ["Bonn", "Kiel", "Bonn"]),
    ],
)
def test_the_newest_value_is_current_and_the_others_are_history(user, model, said, expected):
    restate_as(
        model,
        red=["My bike is red."],
        yellow=["My bike is yellow."],
        black=["My bike is black now."],
        lackiert=["Mein Auto ist grün."],
        weiß=["Mein Auto ist jetzt weiß."],
        Kiel=["I live in Kiel now."],
    )
    for message in said:
        tell(user, message)
    assert values(user) == [expected[-1]]
    newest, middle, oldest = user.items("/facts", history=True)
    assert [fact["value"] for fact in (oldest, middle, newest)] == expected
    assert (oldest["valid_to"], middle["valid_to"]) == (middle["valid_from"], newest["valid_from"])
    assert [fact["quote"] for fact in (oldest, middle, newest)] == said


def test_a_correction_that_the_model_fails_to_restate_still_ends_the_wrong_fact(user, model):
    restate_as(model, wage=["I earn 27 per hour."], contract=["I had misread the contract."])
    tell(user, "my wage is 27 an hour", "read the contract again, its 29 an hour not 27, i had it wrong")
    assert (values(user), len(user.items("/facts", history=True))) == ([], 1)


def test_a_title_before_a_name_makes_no_wife(user, model):
    restate_as(model, "Meine neue Zahnärztin ist Frau Dr. Okafor.")
    tell(user, "Meine Zahnärztin ist jetzt Frau Dr. Okafor, war heute zum ersten Mal da")
    assert "wife" not in [fact["attribute"] for fact in user.items("/facts")]


def test_the_time_it_was_said_decides_which_fact_is_newer(user):
    for year, town in ((2020, "Bonn"), (2024, "Bonn"), (2022, "Kiel")):
        add_past(user, {"content": f"I live in {town}.", "at": f"{year}-05-01T12:00:00"}, extract=True)
    history = [(fact["value"], fact["valid_from"][:4]) for fact in user.items("/facts", history=True)]
    assert history == [("Bonn", "2024"), ("Kiel", "2022"), ("Bonn", "2020")]
    hits = user.get("/recall", q="Where do I live?", kind="turn")["items"]
    assert {hit["at"][:4]: hit["outdated"] for hit in hits} == {"2020": True, "2022": True, "2024": False}
    assert not hits[0]["outdated"]


def test_a_second_sister_does_not_replace_the_first(user):
    tell(user, "My sister is called Ida.", "Meine andere Schwester heißt Mia.")
    assert values(user) == ["Ida", "Mia"]


def test_a_fact_that_is_taken_back_becomes_history(user, model):
    tell(user, "I play the cello in an orchestra.")
    (fact,) = user.items("/facts")
    tell(user, "I don't play the cello anymore.")
    assert user.get(f"/facts/{fact['id']}")["valid_to"]


@pytest.mark.parametrize("said", ["I repotted the fern yesterday", "Gestern habe ich den Farn umgetopft."])
def test_relative_dates_count_from_when_they_were_said(user, said):
    add_past(user, {"content": said, "at": "2024-03-01T00:30:00+01:00"}, extract=True)
    (memory,) = user.items("/memories")
    assert "2024-02-29" in memory["text"]


@pytest.mark.parametrize("said", ["Los domingos hago pan de centeno.", "Le dimanche, je fais du pain de seigle."])
def test_the_gist_stays_in_the_speakers_language(user, model, said):
    restate_as(model, "I bake rye bread on Sundays.")
    tell(user, said)
    assert [memory["text"] for memory in user.items("/memories")] == [said]


def test_the_next_prompt_holds_the_very_words_and_not_their_gist(user, model):
    outburst = "Das regt mich so auf! Die verarschen uns doch!"
    tell(user, outburst, "Was soll ich jetzt tun?")
    assert {"role": "user", "content": outburst} in model.plain_calls[-1]["messages"]


@pytest.mark.parametrize("nonsense", ["cut off", "another shape", "the schema"])
def test_a_failed_extraction_is_retried_and_shows_and_the_sentence_is_kept(user, model, nonsense):
    answers = {"cut off": Reply('{"sentences": ["I gro', cut=True), "another shape": {"memories": []}}
    model.respond = lambda body: answers.get(nonsense, schema_of(body)) if is_restating(body) else None
    (answer,) = tell(user, "I grow chillies on the balcony.")
    assert sum(map(is_restating, model.calls)) == 2
    assert user.get(f"/turns/{answer['turn_id']}")["background"] == "failed"
    assert found(user, "chillies", kind="turn")[0] == found(user, "chillies", kind="kzg")[0]

    restate_as(model, "I grow chillies on the balcony.")
    (job,) = user.items("/jobs")
    user.post(f"/jobs/{job['id']}/retry")
    user.settle()
    assert (texts(user), len(user.items("/memories"))) == (["I grow chillies on the balcony."], 1)


def test_the_models_thoughts_are_not_stored(user, model):
    thinking = Reply(chunks=["<thi", "nk>weigh it up</th", "ink>", json.dumps({"sentences": ["I like moss."]})])
    model.respond = lambda body: thinking if is_restating(body) else None
    tell(user, "i really like moss tbh")
    assert [memory["text"] for memory in user.items("/memories")] == ["I like moss."]


def test_an_edited_message_leaves_nothing_behind(user):
    (first,) = tell(user, "I live in Bonn.")
    tell(user, "I live in Kiel.", replaces=first["turn_id"])
    assert values(user, history=True) == ["Kiel"]
    assert "Bonn" not in " ".join(found(user, "Bonn", limit=50))


def test_a_memory_is_reinforced_by_being_used_and_not_by_being_read(user, model, stack):
    add_past(user, "My dog is called Pixel.", extract=True)
    consolidate(stack.services.database, stack.services.index)
    tell(user, "What should I cook for my dog?")
    assert "Pixel" in last_prompt(model)
    assert user.items("/memories")[0]["weight"] == pytest.approx(0.7)
    model.say("Pixel, of course.")
    tell(user, "What was the name of my dog again?")
    assert user.items("/memories")[0]["weight"] == pytest.approx(0.8)


def test_a_character_that_shares_no_data_keeps_its_facts_and_sees_no_others(user):
    user.post("/characters", name="Rook")
    tell(user, "I live in Bonn.")
    tell(user, "I live in Mordor.", character="rook")
    assert (values(user), values(user, character="rook")) == (["Bonn"], ["Mordor"])
    assert "Bonn" not in " ".join(found(user, "Where do I live?", character="rook"))
    assert "Mordor" not in " ".join(found(user, "Where do I live?"))


def test_memories_and_facts_can_be_written_and_corrected(user, stack):
    (answer,) = tell(user, "My cat is called Mimi.")
    (memory,), (fact,) = user.items("/memories"), user.items("/facts")
    assert memory["turn_ids"] == fact["turn_ids"] == [answer["turn_id"]]
    user.patch(f"/memories/{memory['id']}", text="My cat is called Momo.")
    user.patch(f"/facts/{fact['id']}", value="Momo")
    assert "Momo" in found(user, "What is my cat called?")[0]
    assert values(user, history=True) == ["Momo"]

    user.post("/facts", attribute="home town", value="Bonn")
    user.post("/facts", attribute="residence", value="Kiel")
    written = [user.post("/memories", text="The harbour of Eldoria freezes in winter.") for _ in range(2)]
    assert values(user) == ["Kiel", "Momo"]
    assert written[0]["id"] == written[1]["id"]
    stranger = stack.new_user()
    for path in (f"/memories/{memory['id']}", f"/facts/{fact['id']}"):
        assert {stranger.request(verb, path, json={}).status_code for verb in ("GET", "PATCH", "DELETE")} == {404}


def test_a_shared_fact_outlives_the_character_that_heard_it(user):
    user.post("/characters", name="Rook", shares_data=True)
    tell(user, "I live in Bonn.", character="rook")
    user.delete("/characters/rook")
    (fact,) = user.items("/facts")
    assert user.patch(f"/facts/{fact['id']}", value="Kiel")["turn_ids"] == []


@pytest.mark.parametrize(
    ("request_", "restated", "pinned"),
    [
        ("Merk dir, dass ich gegen Nüsse allergisch bin", "Ich bin gegen Nüsse allergisch.", True),
        ("Remember that the shed sticks", "The shed sticks.", False),
    ],
)
def test_remember_that_is_stored_at_once_and_restated_once_the_model_is_back(user, model, request_, restated, pinned):
    restate_as(model, restated)
    model.down = True
    user.chat(request_)
    (fact,) = user.items("/facts")
    assert request_.endswith(fact["text"])
    model.down = False
    tell(user, request_)
    assert [(each["id"], each["text"], each["pinned"]) for each in user.items("/facts")] == [
        (fact["id"], restated, pinned)
    ]


def test_learning_waits_while_the_model_is_down(user, model):
    model.down = True
    user.post("/turns", turns=[{"role": "user", "content": "I live in Bonn."}], extract=True)
    wait_for(lambda: any(job["node"] == "salience" for job in user.items("/jobs")))
    assert values(user) == []
    model.down = False
    user.settle()
    assert (values(user), user.items("/jobs")) == (["Bonn"], [])
