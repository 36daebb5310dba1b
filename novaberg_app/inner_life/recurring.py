"""The topics that keep coming up in what the user says."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from novaberg_app import clock
from novaberg_app.domain.turn import Turn
from novaberg_app.inner_life.topics import Vectors, topics_of
from novaberg_app.nlp.encoder import Encoder
from novaberg_app.recall.terms import content_words, fold

# Fewer than 1% of unrelated lines come this close.
SAME_TOPIC = 0.38
_MENTIONS = 3
_DAYS = 2
_WORDS_TO_BE_ABOUT_SOMETHING = 2


@dataclass(frozen=True)
class Topic:
    """`turns` start with the most typical one."""

    turns: Sequence[Turn]
    centre: Vectors


def recurring_topics(encoder: Encoder, turns: Sequence[Turn]) -> list[Topic]:
    """The most mentioned first. One long evening about something does not make it recur."""
    telling = [turn for turn in turns if len(content_words(turn.content[:500])) >= _WORDS_TO_BE_ABOUT_SOMETHING]
    vectors = topics_of(encoder, [turn.content for turn in telling])
    near = vectors @ vectors.T >= SAME_TOPIC
    topics = []
    while near.size and near.sum(axis=1).max() >= _MENTIONS:
        members = np.flatnonzero(near[near.sum(axis=1).argmax()])
        near[members, :] = near[:, members] = False
        centre = vectors[members].mean(axis=0)
        ranked = [telling[index] for index in sorted(members, key=lambda index: -float(vectors[index] @ centre))]
        if len({clock.to_local(turn.at, turn.timezone).date() for turn in ranked}) >= _DAYS:
            topics.append(Topic(ranked, centre / np.linalg.norm(centre)))
    return topics


def commonest_words(texts: Sequence[str], count: int, at_least: int = 2) -> list[str]:
    """Return the telling words that most of the texts share, spelled as they were written."""
    spelled = {fold(word): word for text in texts for raw in text[:2000].split() if (word := raw.strip(".,;:!?\"'()"))}
    shared = Counter(word for text in texts for word in dict.fromkeys(content_words(text[:2000])) if len(word) > 3)
    return [spelled[word] for word, seen in shared.most_common() if seen >= at_least and word in spelled][:count]
