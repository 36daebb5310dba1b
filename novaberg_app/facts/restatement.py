"""The call in which the chat model restates a message in plain sentences.

It starts each with a topic, as in "allergy: ...". That makes it say what a message shows, and not only retell it.
"""

import json
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from statistics import fmean

from marshmallow import EXCLUDE, Schema, fields

from novaberg_app import packs
from novaberg_app.llm.model import Message
from novaberg_app.llm.tokens import estimate_tokens

# Somebody who introduces themselves may tell twenty things, and the allergy last.
ANSWER_TOKENS, MOST_SENTENCES = 480, 26
# Allowed to answer with no sentence, a small model mostly does.
_SENTENCES = {"type": "array", "items": {"type": "string"}, "minItems": 1, "maxItems": MOST_SENTENCES}
JSON_SCHEMA = {
    # The embedded server picks its adapter by this.
    "title": "restatement",
    "type": "object",
    "properties": {"sentences": _SENTENCES},
    "required": ["sentences"],
    "additionalProperties": False,
}
# News can be put in many ways, and an allergy is not to be missed.
_SURE_FROM, _SURE_FROM_BY_TOPIC = 0.745, {"news": 0.5, "allergy": 0.5}
_TOPIC = re.compile(r"(?:([a-z]+): )?(.*)")


class Restatement(Schema):
    class Meta:
        unknown = EXCLUDE

    sentences = fields.List(fields.String(), required=True)


@dataclass(frozen=True)
class Said:
    """The user's own words, and their message `before` in the same conversation."""

    text: str
    language: str
    before: str = ""
    user_name: str = ""


def topic_and_sentence(line: str) -> tuple[str, str]:
    found = _TOPIC.fullmatch(" ".join(line.split()))
    assert found is not None
    return found[1] or "", found[2]


def without_guesses(lines: Sequence[str], logprobs: Sequence[tuple[str, float]]) -> list[str]:
    """Leave out the lines whose words the model itself found unlikely. Without `logprobs`, all stay.

    Such a one is mostly garbled from the message's own words, which the verifier lets pass.
    """
    written, ends = "".join(text for text, _ in logprobs), [*accumulate(len(text) for text, _ in logprobs)]

    def is_sure(line: str) -> bool:
        topic, sentence = topic_and_sentence(line)
        if not sentence or (start := written.rfind(sentence)) < 0:
            return True
        pieces = zip(logprobs, ends, strict=True)
        own = (value for (text, value), end in pieces if start < end < start + len(sentence) + len(text))
        return math.exp(fmean(own)) >= _SURE_FROM_BY_TOPIC.get(topic, _SURE_FROM)

    return [*filter(is_sure, lines)]


def messages_for(said: Said, context: int) -> list[Message]:
    """All but the last is the same for every message in a language, so the model's cache serves.

    The examples take half of the model's `context` at most.
    """
    texts = packs.Texts(said.language)
    messages = [Message("system", texts.say("restating.task"))]
    for before, text, restated in texts.value_of("restating.examples"):
        shown = example(Said(text, said.language, before), restated)
        if sum(estimate_tokens(each.content) for each in (*messages, *shown)) <= context // 2:
            messages += shown
    return [*messages, _request(said)]


def example(said: Said, restated: Sequence[str]) -> list[Message]:
    return [_request(said), Message("assistant", json.dumps({"sentences": restated}, ensure_ascii=False))]


def _request(said: Said) -> Message:
    texts = packs.Texts(said.language)
    lines = [texts.say("restating.before", text=_on_one_line(said.before))] if said.before else []
    return Message("user", "\n".join([*lines, texts.say("restating.message", text=_on_one_line(said.text))]))


def _on_one_line(text: str) -> str:
    """A double quote that the model copies would end its JSON string."""
    return " ".join(text.replace('"', "'").split())
