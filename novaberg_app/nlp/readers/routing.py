"""From the network's scores to a route. A wrong write is the worst fault, so every doubt ends in chat."""

import math
import re

import numpy as np

from novaberg_app import packs
from novaberg_app.domain.route import ROUTES, Route, changes_a_store
from novaberg_app.domain.sentences import sentences
from novaberg_app.nlp.readers.network import Scores
from novaberg_app.nlp.readers.spelling import plain

_WORDS = packs.Words("routing")
# How likely a route must be. Set on the development split of MASSIVE and on chat from the training corpora.
_WITH_REQUEST = 0.45
_WITHOUT_REQUEST = 0.6
# "Every Monday at 9" is more likely the answer to a question.
_SHORTEST_BARE_COMMAND = 5
_LONGEST_BARE_COMMAND = 16

# Words with which people ask for something to be kept or changed.
_REQUEST = re.compile(rf"\b{_WORDS.request}\b|{_WORDS.request_stem}", re.IGNORECASE)
_STORE = re.compile(_WORDS.store, re.IGNORECASE)
# "I have a dentist appointment on Thursday" tells of something and asks for nothing.
_TELLING = re.compile(rf"\b{_WORDS.telling}\b", re.IGNORECASE)


def route_of(text: str, scores: Scores) -> tuple[Route, float]:
    """Return the route of one stretch of text, and how likely it is."""
    chances = scores["route"]
    best = 1 + int(np.argmax(chances[1:]))
    route = ROUTES[best]
    # Doubt between two ways of writing to one store is no doubt that the person asked for something.
    chance = float(sum(chances[index] for index, other in enumerate(ROUTES) if _akin(route, other)))
    return (route, chance) if chance > _needed(plain(text), changes_a_store(route)) else ("chat", 0.0)


def _needed(text: str, writes: bool) -> float:
    if _REQUEST.search(text):
        return _WITH_REQUEST
    if writes and _TELLING.search(text):
        return math.inf
    if _STORE.search(text):
        return _WITH_REQUEST
    words = len(text.split())
    if words > _LONGEST_BARE_COMMAND or len(sentences(text)) > 1:
        return math.inf if writes else _WITHOUT_REQUEST
    if writes and words < _SHORTEST_BARE_COMMAND:
        return math.inf
    return _WITHOUT_REQUEST if writes else _WITH_REQUEST


def _akin(route: Route, other: Route) -> bool:
    if route == other:
        return True
    return changes_a_store(route) and changes_a_store(other) and route.split(".")[0] == other.split(".")[0]
