"""Reads `training/data/restating`: the message before (`<`), the message (`>`), and the lines that restate it."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from novaberg_app.facts.restatement import Said, example
from novaberg_app.llm.model import Message
from novaberg_app.nlp.life_readers.labels import TOPICS
from training.knowing.lines import Restated, blocks_of, restated

_DATA = Path(__file__).parents[1] / "data" / "restating"


def examples(name: str) -> Iterator[list[Message]]:
    """Yield each of a set as the request and the answer that is wanted."""
    for language, lines in blocks_of(name, folder=_DATA):
        before = lines.pop(0).removeprefix("< ") if lines[0].startswith("<") else ""
        yield example(Said(lines[0].removeprefix("> "), language, before), lines[1:])
    if name == "messages":
        yield from _of_allergies()


def _of_allergies() -> Iterator[list[Message]]:
    """They matter most and are rare, so the readers' examples of them are added."""
    real = (each for each in restated("implied") if each.standing != "unreal")
    for (message, language), group in groupby(real, lambda each: (each.message, each.language)):
        told = sorted(group, key=lambda each: (each.standing != "lasting", each.kind != "relation"))
        if any((each.kind, each.standing) == ("allergy", "lasting") for each in told):
            yield example(Said(message, language), [f"{_topic_of(each)}: {each.sentence}" for each in told])


def _topic_of(told: Restated) -> str:
    if told.standing != "lasting":
        return "news"
    return next((topic for topic, kinds in TOPICS.items() if told.kind in kinds), "other")
