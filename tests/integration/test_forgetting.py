"""What is forgotten is gone everywhere, and nothing else is."""

import json
import threading

import pytest

from novaberg_app.memory.upkeep import consolidate
from tests.support.client import wait_for
from tests.support.memory import (
    add_past,
    found,
    is_restating,
    last_prompt,
    places_holding,
    tell,
    values,
)
from tests.support.scripted_model import prompt_of


def test_a_forgotten_word_is_in_no_table_and_not_in_redis(user, model, stack):
    model.say("Zebulon is a fine name.")
    (told,) = tell(user, "My dog is called Zebulon.")
    consolidate(stack.services.database, stack.services.index)
    model.say("Your dog is called Zebulon.")
    asked, _ = tell(user, "What is my dog called?", "I live in Bonn.")
    assert asked["recalled"]
    assert {"turns", "memories", "facts", "recall_entries", "pending_writes"} <= set(places_holding(stack, "Zebulon"))
    user.delete(f"/turns/{told['turn_id']}")
    user.settle()
    assert places_holding(stack, "Zebulon") == []
    # Her answer to the question repeated the name, and went with it.
    assert (values(user), len(user.items("/turns"))) == (["Bonn"], 3)


def test_a_turn_forgotten_while_its_job_runs_leaves_nothing(user, model, stack):
    forgotten = threading.Event()
    model.respond = lambda body: forgotten.wait(60) and {"sentences": []} if is_restating(body) else None
    told = user.chat("I play the theremin.")
    wait_for(lambda: any(map(is_restating, model.calls)))
    user.delete(f"/turns/{told['turn_id']}")
    forgotten.set()
    tell(user, "I live in Bonn.")
    assert places_holding(stack, "theremin") == []


def test_forgetting_a_turn_takes_its_earlier_versions_along(user, stack):
    first = user.chat("My password hint is quokkaberry.")
    (second,) = tell(user, "My password hint is quokkaberry pie.", replaces=first["turn_id"])
    user.delete(f"/turns/{second['turn_id']}")
    assert places_holding(stack, "quokkaberry") == []


def test_a_merged_memory_is_rebuilt_from_its_other_sources(user):
    plain, fuller = add_past(user, "I keep two beehives.", "I really keep two beehives.", extract=True)
    (memory,) = user.items("/memories")
    assert "really" in memory["text"]
    user.delete(f"/turns/{fuller}")
    (memory,) = user.items("/memories")
    assert (memory["text"], memory["turn_ids"], memory["weight"]) == ("I keep two beehives.", [plain], 0.7)


def test_what_a_forgotten_fact_superseded_is_current_again(user):
    _, moved = add_past(user, "I live in Bonn.", "I moved to Kiel.", extract=True)
    user.delete(f"/turns/{moved}")
    assert values(user) == values(user, history=True) == ["Bonn"]


@pytest.mark.parametrize("path", ["/facts", "/memories"])
def test_deleting_a_fact_or_memory_hides_its_turns_from_recall(user, model, stack, path):
    model.say("Say hello to Mimi!")
    tell(user, "My cat is called Mimi.")
    consolidate(stack.services.database, stack.services.index)
    user.delete(f"{path}/{user.items(path)[0]['id']}")
    assert found(user, "cat Mimi") == []
    assert (values(user), user.items("/memories", layer="kzg"), len(user.items("/turns"))) == ([], [], 2)


def test_a_later_reply_that_repeated_it_does_not_bring_it_back(user, model):
    (told,) = add_past(user, "My dog is called Barnaby.")
    model.say("He is called Barnaby.")
    tell(user, "What is my dog called?")
    user.delete(f"/turns/{told}")
    assert "Barnaby" not in " ".join(found(user, "Barnaby"))


def test_two_users_never_meet_and_erasing_one_leaves_the_other_whole(stack, model):
    users = {"xylograph": stack.new_user(), "yurt": stack.new_user()}
    for number in range(25):
        for word, user in users.items():
            user.chat(f"I built {word} number {number}.")
    for word, user in users.items():
        user.settle()
        assert all(word in text for text in found(user, "built xylograph yurt", limit=100, kind=["kzg", "fact"]))
    assert not any("xylograph" in prompt and "yurt" in prompt for prompt in map(prompt_of, model.calls))

    erased, other = users.values()
    kept = [other.items(path) for path in ("/turns", "/memories")]
    erased.delete("/me")
    assert erased.request("GET", "/me").status_code == 401
    assert places_holding(stack, "xylograph") == places_holding(stack, erased.id) == []
    assert [other.items(path) for path in ("/turns", "/memories")] == kept
    other.chat("What did I build?")
    assert "xylograph" not in last_prompt(model) + json.dumps(found(other, "xylograph"))


@pytest.mark.parametrize(
    ("told", "asked", "yes", "word"),
    [
        ("My dog is called Quillon.", "Forget what I told you about my dog", "Yes", "Quillon"),
        ("Ich schulde Wendelin noch Geld.", "Vergiss bitte alles über Wendelin.", "Ja, bitte", "Wendelin"),
        ("I secretly write odes to Ottoline.", "Please forget that.", "yes please", "Ottoline"),
    ],
)
def test_forgetting_in_chat_names_what_would_go_and_asks(user, stack, told, asked, yes, word):
    _, _, question = tell(user, "I live in Bonn.", told, asked)
    assert word in question["reply"]
    assert found(user, word, kind="turn").count(told) == 1
    tell(user, yes)
    assert places_holding(stack, word) == []
    assert values(user) == ["Bonn"]


def test_a_no_or_mere_talk_forgets_nothing(user):
    tell(user, "My dog is called Pixel.", "Forget about my dog", "No", "Ach, vergiss es", "Ja")
    assert values(user) == ["Pixel"]


def test_a_note_that_was_ordered_is_recalled_and_outlives_its_turn(user):
    (ordered,) = tell(user, "Merk dir: Einkaufsliste — Milch, Eier, Brot")
    user.delete(f"/turns/{ordered['turn_id']}")
    assert "Eier" in found(user, "Einkauf", kind="note")[0]
    assert values(user) == []


def test_a_reply_that_only_shares_a_word_stays(user, model):
    model.say("Oh, I see.", "The capital of Germany is Berlin.", "You live in Berlin, after all.")
    told, other, echo = tell(user, "I live in Berlin.", "What is the capital of Germany?", "good night")
    assert [turn["id"] for turn in user.items(f"/turns/{told['turn_id']}/echoes")] == [echo["reply_id"]]
    user.delete(f"/turns/{told['turn_id']}")
    assert "Berlin" in user.get(f"/turns/{other['reply_id']}")["content"]
