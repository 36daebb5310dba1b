"""Every prompt fits the model's context."""

from itertools import pairwise
from uuid import UUID

from novaberg_app.llm.tokens import estimate_tokens
from novaberg_app.store import turns
from novaberg_app.store.characters import find_pair
from tests.support.scripted_model import Fail, prompt_of

CONTEXT = 4096


def size_of(call):
    return estimate_tokens(prompt_of(call)) + 5 * len(call["messages"]) + call["max_tokens"]


def fill_history(stack, user, count):
    with stack.services.database.transaction() as db:
        pair = find_pair(db, UUID(user.id))
        for number in range(count):
            text = f"Turn {number} is about the garden, the weather and what to cook on Sunday."
            turns.add_turn(db, pair, ("user", "assistant")[number % 2], text, stack.now())


def test_three_hundred_turns_and_a_huge_paste_fit_and_the_paste_is_stored_whole(stack, user, model):
    fill_history(stack, user, 300)
    paste = ("Zeile mit Größen 12345 und 漢字. " * 1000)[:29_980] + "What is the gist?"
    answer = user.chat(paste)
    assert prompt_of(model.plain_calls[0]).endswith("What is the gist?")
    assert user.chat("Thanks. And now?")["reply"]
    user.settle()
    assert user.get(f"/turns/{answer['turn_id']}")["content"] == paste
    assert max(map(size_of, model.calls)) <= CONTEXT


def test_the_history_window_moves_in_large_steps(stack, user, model):
    fill_history(stack, user, 300)
    for number in range(30):
        user.chat(f"ok {number}, and then there was the matter of the hedge and the shed")
    replies = [call for call in model.plain_calls if "hedge" in call["messages"][-1]["content"][-40:]]
    starts = [call["messages"][3]["content"] for call in replies]
    assert 1 <= sum(before != after for before, after in pairwise(starts)) <= 2


def test_a_server_with_less_context_than_configured_gets_a_shorter_prompt(stack, user, model):
    fill_history(stack, user, 300)
    refusal = Fail(400, "the request exceeds the available context size")
    model.respond = lambda body: refusal if size_of(body) > 1500 else None
    assert user.chat("Hello")["reply"]
    assert size_of(model.plain_calls[0]) > 1500
