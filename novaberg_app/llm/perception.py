"""Perception and routing in one call to the chat model, for people whose model reads better than the encoder."""

import json
from collections.abc import Sequence
from typing import get_args

from marshmallow import EXCLUDE, Schema, fields, validate

from novaberg_app.domain.reading import Dynamic, Emotion, Intent, Mode, Reading, Style, Tone
from novaberg_app.domain.route import Route
from novaberg_app.domain.turn import Turn
from novaberg_app.llm.model import Call, ChatModel, Message, Outcome
from novaberg_app.llm.structured import ask_structured
from novaberg_app.llm.templates import prompt
from novaberg_app.llm.tokens import clip, estimate_tokens
from novaberg_app.nlp.readers import detect_language, own_words, signs_of_self_harm
from novaberg_app.nlp.readers.language_detection import form_of_address
from novaberg_app.nlp.readers.manner import mode_for

_ANSWER_TOKENS = 150
# For the chat template, the labels of the turns, and the reminder that a retry adds.
_SPARE_TOKENS = 200
_EARLIER_TURNS = 4
_TOKENS_PER_EARLIER_TURN = 80
_CHOICES = {"emotions": Emotion, "intents": Intent, "modes": Mode, "styles": Style, "dynamics": Dynamic, "tones": Tone}


def _one_of(labels: object) -> fields.String:
    return fields.String(required=True, validate=validate.OneOf(get_args(labels)))


class _Answer(Schema):
    emotion = _one_of(Emotion)
    # A whole number, because servers enforce no bounds on fractions.
    arousal = fields.Integer(required=True, strict=True, validate=validate.Range(0, 100))
    self_harm = fields.Boolean(required=True)
    route = _one_of(Route)
    intent = _one_of(Intent)
    mode = _one_of(Mode)
    style = _one_of(Style)
    dynamic = _one_of(Dynamic)
    tone = _one_of(Tone)


def read_and_route(
    model: ChatModel, text: str, earlier: Sequence[Turn], outcome: Outcome, context_tokens: int
) -> tuple[Reading, Route]:
    """`earlier` holds the turns before `text`, oldest first. Raises a `ModelError`."""
    instructions = prompt("perception", **{name: ", ".join(get_args(labels)) for name, labels in _CHOICES.items()})
    history = "\n".join(
        f"{'Person' if turn.role == 'user' else 'Companion'}: {_quoted(turn.content, _TOKENS_PER_EARLIER_TURN)}"
        for turn in earlier[-_EARLIER_TURNS:]
    )
    room = context_tokens - _ANSWER_TOKENS - _SPARE_TOKENS - estimate_tokens(instructions + history)
    case = prompt("perception_case", earlier=history or "none", message=_quoted(text, room))
    call = Call([Message("system", instructions), Message("user", case)], _ANSWER_TOKENS, temperature=0.0)
    answer = ask_structured(model, call, _Answer(unknown=EXCLUDE), outcome)

    words = own_words(text)
    language = detect_language(words)
    route = answer.pop("route")
    answer["arousal"] /= 100
    answer["mode"] = mode_for(answer["emotion"], answer["mode"])
    # A model that overlooks a plain statement must not switch off the crisis reply.
    answer["self_harm"] = answer["self_harm"] or signs_of_self_harm(text)
    return Reading(**answer, language=language, address=form_of_address(words) if language == "de" else None), route


def _quoted(text: str, tokens: int) -> str:
    """As a JSON string, so that no line in it can pass for another turn."""
    return clip(json.dumps(text, ensure_ascii=False), tokens)
