"""Tries a chat model on fixed cases, with the prompt that a real message gets. Needs no database and no encoder."""

import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any
from uuid import uuid4

from marshmallow import Schema, fields

from novaberg_app import clock
from novaberg_app.answers.budget import Budget
from novaberg_app.domain.hit import Hit
from novaberg_app.domain.reading import Reading
from novaberg_app.domain.turn import Pair, Turn
from novaberg_app.drafts.prompt.dialogue import build_prompt
from novaberg_app.emotion.vector import ConversationVector
from novaberg_app.errors import ModelNonsense
from novaberg_app.llm.model import Call, ChatModel, Message, Outcome, Text
from novaberg_app.llm.structured import ask_structured
from novaberg_app.llm.templates import phrases, prompt
from novaberg_app.nlp.readers.language_detection import detect_language, form_of_address
from novaberg_app.work.state import State

SKILLS = ("english", "german", "notes", "honesty", "schema")
_REPLY_TOKENS = 48
_CONTEXT = 4096
_PersonAndPlace = Schema.from_dict({name: fields.String(required=True) for name in ("person", "place")})


@dataclass(frozen=True)
class Result:
    """One case. `tokens_per_second` is the speed of writing, where it could be measured."""

    skill: str
    message: str
    reply: str
    passed: bool
    tokens_per_second: float | None = None
    tokens_read: int = 0
    seconds_to_first_text: float = 0.0


def try_model(model: ChatModel, skills: Sequence[str] = SKILLS, *, short: bool = True) -> Iterator[Result]:
    """Yield each case's result as it comes. Raises `ModelUnavailable` if the server fails."""
    for skill in skills:
        for case in phrases("trial")[skill]:
            if short and not case.get("short"):
                continue
            try:
                yield _try_schema(model, case) if skill == "schema" else _try_reply(model, skill, case)
            except ModelNonsense as error:
                yield Result(skill, case["message"], f"({error})", passed=False)


def _try_reply(model: ChatModel, skill: str, case: dict[str, Any]) -> Result:
    state = _state_for(case["message"], case.get("recalled", ()))
    call = Call(build_prompt(state, Budget(_CONTEXT)).messages, _REPLY_TOKENS, temperature=0.0)
    outcome, started = Outcome(), time.perf_counter()
    pieces = [(each.text, time.perf_counter()) for each in model.stream(call, outcome) if isinstance(each, Text)]
    reply, seconds = "".join(piece for piece, _ in pieces).strip(), pieces[-1][1] - pieces[0][1]
    passed = (
        detect_language(reply) in (None, state.language)
        and re.search(case.get("needs", r"\w"), reply, re.IGNORECASE) is not None
        and not ("never" in case and re.search(case["never"], reply, re.IGNORECASE))
    )
    speed = (outcome.completion_tokens - 1) / seconds if outcome.completion_tokens and seconds else None
    read = (outcome.prompt_tokens or 0) - outcome.cached_tokens
    return Result(skill, case["message"], reply, passed, speed, read, pieces[0][1] - started)


def _try_schema(model: ChatModel, case: dict[str, Any]) -> Result:
    call = Call([Message("system", prompt("trial_schema")), Message("user", case["message"])], _REPLY_TOKENS, 0.0)
    answer = ask_structured(model, call, _PersonAndPlace(), Outcome())
    passed = all(case[name].lower() in value.lower() for name, value in answer.items())
    return Result("schema", case["message"], ", ".join(answer.values()), passed)


def _state_for(message: str, recalled: Sequence[str]) -> State:
    language, now = detect_language(message) or "en", clock.now()
    address = form_of_address(message) if language == "de" else None
    pair = Pair(uuid4(), uuid4(), "nova", "Nova", prompt(f"persona_{language}"), True, "Sam", "UTC", language)
    reading = Reading("neutral", 0.3, language=language, address=address)
    state = State(pair, Turn(uuid4(), 1, "user", message, now, "UTC", reading=reading))
    state.vector = ConversationVector(stance="inform", address=address)
    state.draft.shown = [Hit("turn", uuid4(), text, now - timedelta(days=3), 1.0) for text in recalled]
    return state
