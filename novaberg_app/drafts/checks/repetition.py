"""Finds sentences that Nova has just said. Small models copy their own replies, and then never stop doing so."""

import re
from collections import Counter
from difflib import SequenceMatcher

from novaberg_app import packs
from novaberg_app.domain.sentences import sentences_of
from novaberg_app.drafts.prompt.knowledge import asks
from novaberg_app.store.turns import conversation_until
from novaberg_app.work.state import State

_Words = tuple[str, ...]

# "I'm sorry to hear that." is fine every time.
_SHORTEST_COPY_WORDS = 6
_ALIKE = 0.85
_TURNS_COMPARED = 12
# A refrain may come three times.
_TIMES_IN_A_LOOP = 4
_ASKS_FOR_IT_AGAIN = re.compile(rf"\b(?:{packs.words('repetition.asks_for_it_again')})\b", re.IGNORECASE)


def without_repeats(state: State, text: str) -> str:
    """Return `text` without the sentences that stand in this reply already, or in one of her latest."""
    if "```" in state.draft.released + text:
        return text
    is_task = state.vector.length == "long"
    wanted_again = is_task or _ASKS_FOR_IT_AGAIN.search(state.turn.content[-200:])
    earlier = [] if wanted_again else _said_lately(state)
    seen = Counter(map(_words, sentences_of(state.draft.released)))
    kept = []
    for sentence in sentences_of(text):
        words = _words(sentence)
        # The same question deserves the same answer.
        is_answer = asks(state) and "?" not in sentence
        looped = seen[words] >= (_TIMES_IN_A_LOOP - 1 if is_task else 1)
        copied = not is_answer and any(SequenceMatcher(None, words, other).ratio() >= _ALIKE for other in earlier)
        if len(words) < _SHORTEST_COPY_WORDS or not (looped or copied):
            kept.append(sentence)
        seen[words] += 1
    return "".join(kept)


def is_looping(text: str) -> bool:
    """Return whether the model has begun to write one sentence over and over."""
    counts = Counter(words for words in map(_words, sentences_of(text)) if len(words) >= _SHORTEST_COPY_WORDS)
    return "```" not in text and max(counts.values(), default=0) >= _TIMES_IN_A_LOOP


def _said_lately(state: State) -> list[_Words]:
    turns = conversation_until(state.history, state.at)[-_TURNS_COMPARED:]
    return [_words(sentence) for turn in turns if turn.role == "assistant" for sentence in sentences_of(turn.content)]


def _words(sentence: str) -> _Words:
    return tuple(re.findall(r"\w+", sentence.casefold()))
