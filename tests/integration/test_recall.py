"""Finding things again."""

from datetime import UTC, datetime, timedelta
from uuid import UUID

import pytest

from novaberg_app.recall.index import Index
from novaberg_app.recall.outline import Outlines
from novaberg_app.recall.search import search
from novaberg_app.store.characters import find_pair
from tests.support.memory import add_past, found, last_prompt, tell

PAST = [
    "The dentist said that my wisdom tooth has to come out.",
    "We bought a second-hand piano for the living room.",
    "Das Hundefutter steht im Keller.",
    "Gestern ging ich mit Jana ins Freibad.",
    "我在京都买了一把雨伞。",
    "The code for the shed is 4711.",
    "My grandmother taught me to bake plum cake.",
    "The train to Prague was three hours late.",
]


@pytest.fixture(scope="module")
def with_past(shared_stack):
    user = shared_stack.new_user()
    add_past(user, *PAST)
    return user


@pytest.mark.parametrize(
    ("question", "place"),
    [
        ("Which instrument did we get?", 1),
        ("Was hat der Zahnarzt gesagt?", 0),
        ("Welchen Kuchen kann ich backen?", 6),
        ("Futter", 2),
        ("京都", 4),
        ("4711", 5),
        ("prague trains", 7),
        ("'; DROP TABLE turns; -- & | :* shed", 5),
    ],
)
def test_a_turn_is_found_by_meaning_or_words_in_any_language(with_past, question, place):
    assert found(with_past, question)[0] == PAST[place]


def test_pages_of_hits_add_up_to_the_whole_ranking(with_past):
    assert [hit["text"] for hit in with_past.items("/recall", q="piano", limit=3)] == found(with_past, "piano")
    assert len(found(with_past, "?")) == len(PAST)


def test_an_answer_is_found_through_the_question_before_it(user):
    at = {"at": "2023-06-01T10:00:00"}
    asked = {"role": "assistant", "content": "Where did you spend your honeymoon?"} | at
    add_past(user, *PAST, asked, {"content": "Madeira, two weeks"} | at)
    assert "Madeira, two weeks" in found(user, "honeymoon", limit=2)


def test_a_question_can_name_a_speaker_or_a_time(user):
    add_past(
        user,
        {"speaker": "Ana", "content": "I had soup for dinner.", "at": "2023-03-05T20:00:00"},
        {"speaker": "Ben", "content": "I had pasta for dinner.", "at": "2023-05-05T20:00:00"},
        {"speaker": "Ana", "content": "I had curry for dinner.", "at": "2023-07-05T20:00:00"},
    )
    assert "pasta" in found(user, "What did Ben have for dinner?")[0]
    assert "soup" in found(user, "What did Ana have for dinner in March?")[0]
    assert "curry" in found(user, "What was for dinner yesterday?", at="2023-07-06T09:00:00")[0]


def test_a_long_text_is_found_by_its_end_and_is_one_hit(user):
    paste = "The committee discussed the budget again. " * 150 + "Finally the giraffe escaped from the zoo."
    (answer,) = tell(user, paste)
    hits = user.get("/recall", q="Which animal ran away?", kind="turn")["items"]
    assert "giraffe" in hits[0]["text"]
    assert [hit["id"] for hit in hits].count(answer["turn_id"]) == 1


def test_the_prompt_gets_what_fits_with_its_date_and_otherwise_nothing(user, model):
    add_past(user, *PAST)
    for unrelated in ("Hi!", "How do volcanoes form?", "Wie funktioniert ein Kühlschrank?", "ok thanks"):
        assert user.chat(unrelated)["recalled"] == []
    model.say(reply := "That your wisdom tooth has to come out.")
    answer = user.chat("What did the dentist tell me?")
    assert [hit["text"] for hit in answer["recalled"]] == [PAST[0]]
    assert answer["reply"] == reply
    assert "years ago" in last_prompt(model)
    user.chat("When did the dentist tell me that my tooth has to come out?")
    assert "1 January 2024" in last_prompt(model)


def test_a_follow_up_borrows_its_topic(user):
    add_past(user, *PAST)
    user.chat("I was just thinking about our piano.")
    assert PAST[1] in [hit["text"] for hit in user.chat("And where is it?")["recalled"]]


@pytest.mark.parametrize(
    ("message", "follow_ups", "place"),
    [
        ("I am having our piano tuned.", ["And where is it?"], 1),
        ("I am having our piano tuned.", ["Do you remember it?", "And where is it?"], 1),
        ("Ich kaufe immer das teure Hundefutter für meinen Hund.", ["Und wo ist es?"], 2),
    ],
)
def test_the_memory_of_a_borrowed_message_does_not_crowd_out_the_answer(user, message, follow_ups, place):
    add_past(user, *PAST)
    for said in (message, *follow_ups):
        (answer,) = tell(user, said)
    assert {message, PAST[place]} <= {hit["text"] for hit in answer["recalled"]}


def test_a_question_about_a_day_recalls_that_day(user):
    add_past(user, *PAST, {"content": "The boiler broke down.", "at": "2024-05-01T12:00:00"})
    recalled = user.chat("What did we talk about yesterday?", sent_at="2024-05-02T12:00:00")["recalled"]
    assert recalled[0]["text"] == "The boiler broke down."


def test_turns_that_recall_different_things_start_with_the_same_bytes(user, model):
    add_past(user, *PAST)
    answers = tell(user, "What did the dentist say?", "What is the code for the shed?")
    first, second = (call["messages"] for call in model.plain_calls)
    assert answers[0]["recalled"] != answers[1]["recalled"]
    assert second[: len(first) - 1] == first[:-1]


def test_a_message_can_be_found_although_the_model_was_down(user, model):
    model.down = True
    assert user.request("POST", "/chat", json={"message": "The spare key is under the gnome."}).status_code == 503
    assert found(user, "spare key", kind="turn") == ["The spare key is under the gnome."]


def test_history_runs_no_action_calls_no_model_and_is_not_doubled(user, model):
    soon = (datetime.now(UTC) + timedelta(hours=1)).isoformat()
    turns = [{"content": "Remind me tomorrow at 9 to call the bank", "at": soon}, {"content": "hi", "external_id": "7"}]
    turns += [{"content": "ok", "at": soon}] * 2
    assert add_past(user, *turns) == add_past(user, *turns)
    assert (len(user.items("/turns")), model.calls, user.items("/events")) == (4, [], [])
    assert user.get("/recall", q="hi")["items"][0]["external_id"] == "7"


@pytest.mark.parametrize(
    "turns", [[{"role": "user", "content": "x"}] * 1001, [{"role": "user", "content": "fine"}, {"role": "robot"}]]
)
def test_a_bad_batch_of_history_changes_nothing(user, turns):
    assert user.request("POST", "/turns", json={"turns": turns}).status_code == 422
    assert user.items("/turns") == []


def test_the_outline_of_a_long_history_finds_what_the_exact_scan_finds_and_follows_changes(user, stack):
    filler = [f"On day {number} the train was late." for number in range(300)]
    key, _ = add_past(user, "The spare key is under the blue flowerpot.", "Mein Fahrrad steht im Keller.")
    add_past(user, *filler)
    index = Index(stack.services.index.embedder)
    index.outlines = Outlines(long_from=200)

    def best(question):
        with stack.services.database.transaction() as db:
            result = search(db, index, find_pair(db, UUID(user.id)), question, stack.now())
            return result.best(db, result.of_kind(["turn"]), 1)[0].text, result.scan.whole is not None

    assert best("Where is the spare key?") == ("The spare key is under the blue flowerpot.", False)
    assert best("Where is the spare key?") == ("The spare key is under the blue flowerpot.", True)
    assert best("Where is my bicycle?") == ("Mein Fahrrad steht im Keller.", True)
    user.delete(f"/turns/{key}")
    add_past(user, "I gave the spare key to Kemal.")
    assert best("Where is the spare key?") == ("I gave the spare key to Kemal.", True)
