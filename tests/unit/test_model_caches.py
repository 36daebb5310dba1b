"""What the embedded model has to read anew in a long conversation without pauses."""

import random

import pytest

from novaberg_app.embedded.runtime.caches import Caches
from novaberg_app.embedded.runtime.network import Cache


class TokensOnly:
    """Stands in for the network, and keeps no states."""

    context = 4096

    def new_cache(self, conversation):
        return Cache(None, conversation)

    def take_over(self, cache, source, start, count):
        cache.tokens += source.tokens[start : start + count]


def read(caches, prompt, conversation="", cut_off_after=10_000, answer=()):
    """Return how many tokens were read anew."""
    with caches.lend(prompt, conversation) as (cache, moved):
        cache.is_whole, count = False, 0
        for stretch in (*moved, None):
            end = stretch.place if stretch else len(prompt)
            new = prompt[len(cache.tokens) : end][: cut_off_after - count]
            cache.tokens += new
            count += len(new)
            if len(cache.tokens) < end:
                return count
            if stretch:
                TokensOnly().take_over(cache, stretch.source, stretch.start, stretch.count)
        cache.is_whole = True
        cache.tokens += answer
        return count


@pytest.mark.parametrize("read_ahead", [0, 64])
def test_reading_ahead_that_is_cut_off_costs_neither_the_history_nor_the_background_prompt(read_ahead):
    rng, caches = random.Random(1), Caches(TokensOnly())

    def text(count):
        return [rng.randrange(50_000) for _ in range(count)]

    system, instruction, examples, history, replies, restatements = text(380), text(45), text(1300), [], [], []
    for number in range(60):
        if len(history) > 1700:
            history, system = history[-840:], system[:300] + text(40) + system[-80:]
        message, notes = text(20), text(230) + instruction if number % 8 else text(30)
        replies.append(read(caches, system + history + notes + message, "chat", answer=(reply := text(50))))
        history += message + reply
        read(caches, system + history + text(1), "chat", read_ahead)
        if number % 8 == 0:
            restatements.append(read(caches, examples + text(30)))
    assert max(replies[1:]) <= 230 + 45 + 20 + 70 + 40
    assert max(restatements[1:]) == 30
