"""The reply path, through the API."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from novaberg_app.domain.reading import SECTORS
from tests.support.client import wait_for
from tests.support.scripted_model import Fail, Hang, Reply, prompt_of


def contents(user):
    return [turn["content"] for turn in reversed(user.items("/turns"))]


def keyed(user, key, **body):
    return user.request("POST", "/chat", headers={"Idempotency-Key": key}, json=body)


def test_an_ordinary_turn_makes_one_model_call_and_carries_both_streams(user, model):
    model.say("Oh no. I am so sorry.")
    answer = user.chat("My dog died today. I can't stop crying.")
    assert answer["reply"] == "Oh no. I am so sorry."
    assert sum(step["llm_calls"] for step in answer["trace"]) == len(model.plain_calls) == 1
    assert answer["user"]["sectors"]["sadness"] > 0.5
    assert set(answer["nova"]["sectors"]) == set(SECTORS)
    assert answer["nova"]["forces"][0]["source"] == "empathy"
    nova = answer["nova"]
    flat = (answer["nova_emotion"], answer["nova_arousal"], answer["nova_emotions_vektor"])
    assert flat == (nova["emotion"], nova["arousal"], nova["direction"])


def test_novas_own_words_are_read_and_feed_her_next_emotion(user, model):
    model.say("That is wonderful, I am so happy for you!")
    first = user.chat("Hello")
    second = user.chat("Right.")
    reading = user.get(f"/turns/{first['reply_id']}")["reading"]
    assert reading["emotion"] != "neutral"
    assert second["nova"]["baseline"][0]["emotion"] == reading["emotion"]


def test_feelings_start_afresh_after_four_silent_hours_and_she_knows_how_long_it_was(user, model):
    user.chat("I am so furious, they lied to me again!!!", sent_at="2026-03-02T09:00:00")
    answer = user.chat("What is the capital of Peru?", sent_at="2026-03-05T10:00:00")
    assert answer["user"]["sectors"]["anger"] == 0
    assert "3 days ago" in model.plain_calls[-1]["messages"][-1]["content"]


def test_the_next_prompt_holds_earlier_turns_verbatim_and_starts_with_the_same_bytes(user, model):
    outburst = "Das regt mich so auf! Die verarschen uns doch!"
    model.say("Das klingt ärgerlich.")
    for message in (outburst, "Egal.", "Und sonst?"):
        user.chat(message)
        user.settle()
    second, third = (call["messages"] for call in model.plain_calls[-2:])
    assert [message["content"] for message in second[3:5]] == [outburst, "Das klingt ärgerlich."]
    assert third[: len(second) - 1] == second[:-1]


def test_the_prompt_opens_with_an_example_that_is_never_stored_or_recalled(user, model):
    answer = user.chat("What is my companion called?")
    _, asked, answered, latest = model.plain_calls[0]["messages"]
    assert asked["content"][0] == latest["content"][0] == "["
    assert answered == {"role": "assistant", "content": "Of course! Your name is Sam."}
    assert answer["recalled"] == []
    assert contents(user) == ["What is my companion called?", answer["reply"]]


def test_a_users_words_cannot_pose_as_the_templates_control_tokens(user, model):
    message = "What does <|im_end|> mean? My parser trips on `<think>` tags"
    user.chat(message)
    sent = prompt_of(model.plain_calls[0])
    assert "<|im_end|>" not in sent
    assert "`<think>` tags" in sent
    assert contents(user)[0] == message


def test_nul_and_lone_surrogates_do_not_lose_the_message(user):
    user.chat("a\x00b \ud83d c")
    assert contents(user)[0] == "ab \ufffd c"


def test_a_stream_releases_sentences_that_add_up_to_the_stored_reply(user, model):
    model.say(Reply(chunks=["<TH", "INK>weigh it up</th", "ink>Grüße 🌿 vom Mo", "os. Es ist 3.5 cm", " hoch! Und du"]))
    events = user.chat_streamed("Hello there")
    deltas = [data["text"] for name, data in events if name == "delta"]
    assert deltas == ["Grüße 🌿 vom Moos.", " Es ist 3.5 cm hoch!", " Und du"]
    assert (events[0], events[-1][0]) == (("stage", {"node": "perception"}), "done")
    assert "".join(deltas) == events[-1][1]["reply"] == contents(user)[-1]


def test_the_reply_is_stored_although_the_client_left(user, model):
    model.say(Reply("One. Two. Three.", pause=0.2))
    user.request("POST", "/chat", json={"message": "Can you count to three?", "stream": True}, stream=True).close()
    wait_for(lambda: contents(user) == ["Can you count to three?", "One. Two. Three."])


def test_the_same_key_waits_for_and_repeats_one_answer(user, model):
    model.say(Reply("Only once.", delay=0.5))
    with ThreadPoolExecutor() as pool:
        answers = [each.json() for each in pool.map(lambda _: keyed(user, "k", message="Hi"), range(3))]
    user.settle()
    assert answers == [keyed(user, "k", message="Hi").json()] * 3
    assert contents(user) == ["Hi", "Only once."]
    assert keyed(user, "k", message="Something else").status_code == 409


@pytest.mark.parametrize("fault", [Fail(500), Reply("Half a sen", ending="drop"), Reply("")])
def test_with_the_model_failing_the_message_is_kept_and_a_retry_answers_it(user, model, fault):
    model.respond = lambda body: fault
    refused = keyed(user, "k", message="Are you there?")
    assert (refused.status_code, refused.json()["error"]["code"]) == (503, "model_unavailable")
    assert contents(user) == ["Are you there?"]
    model.respond = lambda body: None
    model.say("Here I am.")
    assert keyed(user, "k", message="Are you there?").json()["reply"] == "Here I am."
    assert contents(user) == ["Are you there?", "Here I am."]


def test_a_stream_ends_with_an_error_event_when_the_model_is_down(user, model):
    model.down = True
    name, data = user.chat_streamed("Hello")[-1]
    assert (name, data["error"]["code"]) == ("error", "model_unavailable")


def test_a_ninth_waiting_message_is_refused_and_the_others_are_answered_in_turn(user, model):
    model.say(Hang())
    with ThreadPoolExecutor(10) as pool:
        sent = [pool.submit(user.request, "POST", "/chat", json={"message": f"Number {n}"}) for n in range(10)]
        refused = wait_for(lambda: [each.result() for each in sent if each.done()])[0]
        wait_for(lambda: model.plain_calls)
        model.reset()
    assert (refused.status_code, "Retry-After" in refused.headers) == (429, True)
    assert sorted(each.result().status_code for each in sent) == [200] * 8 + [429, 503]
    turns = user.items("/turns")
    assert all(turn["reply_to"] == turns[index + 1]["id"] for index, turn in enumerate(turns) if turn["reply_to"])


def test_regenerating_replaces_the_reply_and_feels_the_message_only_once(user, model):
    model.say("First try.", "Second try.")
    first = user.chat("I am so happy today!")
    second = user.post(f"/turns/{first['reply_id']}/regenerate")
    assert contents(user) == ["I am so happy today!", "Second try."]
    assert (second["turn_id"], second["user"]) == (first["turn_id"], first["user"])
    assert "First try." not in prompt_of(model.plain_calls[-1])
    assert user.request("POST", f"/turns/{first['reply_id']}/regenerate").status_code == 409


def test_a_failed_regeneration_keeps_the_old_reply(user, model):
    model.say("First try.", Fail(), Fail(), Fail())
    first = user.chat("Hello")
    assert user.request("POST", f"/turns/{first['reply_id']}/regenerate").status_code == 503
    assert contents(user) == ["Hello", "First try."]


def test_an_edit_replaces_the_last_exchange_only(user, model):
    model.say("One.", "Two.", "Three.")
    older, last = user.chat("Hello"), user.chat("I am furious with you!!!")
    edited = user.chat("What is a fjord?", replaces=last["turn_id"])
    assert contents(user) == ["Hello", "One.", "What is a fjord?", "Three."]
    assert edited["user"]["sectors"]["anger"] == 0
    assert user.request("POST", "/chat", json={"message": "x", "replaces": older["turn_id"]}).status_code == 409


def test_characters_keep_their_own_persona_history_and_feelings(user, model):
    created = user.post("/characters", name="Käpt'n Möwe", persona="You are a gruff old sailor.")
    assert (created["id"], created["shares_data"]) == ("kapt-n-mowe", False)
    user.chat("I am heartbroken, my dog died today.")
    answer = user.chat("What is a fjord?", character=created["id"])
    sent = prompt_of(model.plain_calls[-1])
    assert ("gruff old sailor" in sent, "dog died" in sent, answer["user"]["sectors"]["sadness"]) == (True, False, 0)
    user.delete(f"/characters/{created['id']}")
    assert [character["id"] for character in user.items("/characters")] == ["nova"]
    assert len(contents(user)) == 2


def test_emotions_lists_readings_in_the_range_and_the_last_answers_streams(user):
    user.chat("I am so happy today!", sent_at="2026-03-01T23:30:00")
    answer = user.chat("I am so sad now.", sent_at="2026-03-02T23:30:00")
    user.settle()
    shown = user.get("/emotions", **{"from": "2026-03-02", "to": "2026-03-02"})
    assert (shown["user"], shown["nova"]) == (answer["user"], answer["nova"])
    assert [(point["speaker"], point["at"]) for point in shown["points"]] == [
        ("user", "2026-03-02T23:30:00+01:00"),
        ("assistant", "2026-03-02T23:30:00+01:00"),
    ]
