"""How Nova is told to talk, and what code does where the model does not keep to it."""

import pytest

from tests.support.scripted_model import Reply, prompt_of
from tests.support.stack import Stack


def notes_of(model):
    return model.plain_calls[-1]["messages"][-1]["content"]


def test_a_recipe_gets_room_and_good_night_no_question(user, model):
    user.chat("Give me a recipe for lentil soup, please.")
    recipe = model.plain_calls[-1]
    assert "Answer in full" in notes_of(model)
    user.chat("Off to bed now, good night!")
    assert "goodbye" in notes_of(model)
    assert "question" not in notes_of(model)
    assert recipe["max_tokens"] > 3 * model.plain_calls[-1]["max_tokens"]


def test_the_date_is_in_the_prompt_only_when_it_is_asked_for(user, model):
    user.chat("Lovely walk today.", sent_at="2093-03-11T10:00:00+01:00")
    assert "March" not in prompt_of(model.plain_calls[-1])
    user.chat("what day is it", sent_at="2093-03-11T10:01:00+01:00")
    assert "11 March 2093" in notes_of(model)


def test_somebody_who_says_sie_is_answered_so(stack, model):
    user = stack.new_user(language="de")
    model.say("Danke, gut. Und wie geht es dir heute?", "Danke, gut. Und wie geht es Ihnen heute?")
    assert user.chat("Guten Tag, wie geht es Ihnen?")["reply"].endswith("Ihnen heute?")
    assert "Du siezt Sam" in prompt_of(model.plain_calls[0])


def test_a_sentence_from_her_last_replies_is_not_sent_again(user, model):
    stale = "It sounds like you have had quite a day, Sam."
    model.say(stale, f"Oh, the bus! {stale}", stale, "Tea helps.")
    user.chat("Work was busy.")
    assert user.chat("And then I missed the bus.")["reply"] == "Oh, the bus!"
    assert user.chat("Now I am making tea.")["reply"] == "Tea helps."


def test_a_loop_is_ended_and_said_once(user, model):
    model.say(Reply("I am always here for you, Sam. " * 6, ending="hang"))
    assert user.chat("Work was busy.")["reply"] == "I am always here for you, Sam."


def test_a_thought_without_an_opening_tag_is_not_stored(servers):
    # The API remembers that its model thinks, and would give the calls of later tests room for that.
    with Stack(servers, ["api"]) as stack:
        user = stack.new_user()
        stack.model.say("A greeting, so I greet back.</think>Hi Sam!")
        user.chat("Hello")
        assert [turn["content"] for turn in user.items("/turns") if turn["role"] == "assistant"] == ["Hi Sam!"]


@pytest.mark.parametrize("draft", ["[Sound happy. Be brief.] Hi Sam!", "Nova: Hi Sam!"])
def test_notes_and_labels_are_not_sent(user, model, draft):
    model.say(draft)
    assert user.chat("Hello")["reply"] == "Hi Sam!"
