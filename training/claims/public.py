"""What the reader of claims takes from the public corpora: commands, and talk that confirms nothing."""

import random
from collections.abc import Iterator
from pathlib import Path

from novaberg_app.domain.sentences import sentence_spans
from novaberg_app.nlp.acts import find_acts
from training import corpora
from training.claims.lines import Line

CORPORA = ("goemotions", "xed", "massive")
_TALK_PER_CORPUS = 2000
_COMMANDS_PER_KIND = 600


def public_messages(data: Path, rng: random.Random) -> Iterator[tuple[str, str]]:
    for language in ("en", "de"):
        commands = [(each.text, each.labels["route"][0]) for each in corpora.massive(data, language, "train")]
        writes = [text for text, route in commands if route.endswith((".create", ".delete"))]
        others = [text for text, route in commands if not route.endswith((".create", ".delete"))]
        yield from ((text, "write") for text in rng.sample(writes, _COMMANDS_PER_KIND))
        yield from ((text, "talk") for text in rng.sample(others, _COMMANDS_PER_KIND))
    for texts in _talk(data):
        yield from ((text, "talk") for text in rng.sample(texts, _COMMANDS_PER_KIND))


def public_talk(data: Path, rng: random.Random) -> Iterator[Line]:
    for texts in _talk(data):
        sentences = [text[start:end].strip() for text in texts for start, end in sentence_spans(text)]
        sample = rng.sample(sentences, _TALK_PER_CORPUS)
        yield from (Line("talk", sentence, weight=0.3) for sentence in sample if not find_acts(sentence))


def _talk(data: Path) -> list[list[str]]:
    return [[each.text for each in corpus] for corpus in (corpora.goemotions(data), corpora.xed(data, "de"))]
