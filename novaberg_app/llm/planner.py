"""The model Planner: one schema-bound call that names a message's intent and copies its spans."""

import json
from collections.abc import Iterable

from marshmallow import EXCLUDE, Schema, fields, validate

from novaberg_app.language.understanding.intents import Intent
from novaberg_app.llm.model import Call, ChatModel, Message, Outcome
from novaberg_app.llm.structured import ask_structured
from novaberg_app.llm.templates import phrases

_ANSWER_TOKENS = 80
_FIRST_SPANS: tuple[str, ...] = ("title", "items", "text")


def plan(model: ChatModel, text: str, intents: Iterable[type[Intent]], outcome: Outcome) -> Intent | None:
    """Return None for talk, and for an answer with words that are not in the message. Raises a `ModelError`."""
    offered = _offered(intents)
    case = phrases("planner")["case"].format(message=json.dumps(text, ensure_ascii=False))
    messages = [Message("system", instructions(offered.values())), Message("user", case)]
    call = Call(messages, _ANSWER_TOKENS, temperature=0.0)
    answer = ask_structured(model, call, _schema(offered), outcome)
    kind = offered.get(answer["intent"])
    if kind is None:
        return None
    spans = {}
    for name, several in kind.slots().items():
        values = [value.strip() for value in (answer.get(name, []) if several else [answer.get(name, "")])]
        spans[name] = [value for value in values if value]
    # A small model translates and rewrites. What it did not copy, the user did not say.
    is_copied = all(value.casefold() in text.casefold() for values in spans.values() for value in values)
    return kind.of(text, spans) if is_copied else None


def instructions(intents: Iterable[type[Intent]]) -> str:
    """The same for every message, so that the server keeps it in its cache."""
    words = phrases("planner")
    lines = (
        f"{label} ({', '.join(kind.slots())}): {words['intents'][label]}" for label, kind in _offered(intents).items()
    )
    return str(words["instructions"]).format(intents="\n".join(lines))


def _offered(intents: Iterable[type[Intent]]) -> dict[str, type[Intent]]:
    return {kind.label: kind for kind in intents if kind.label in phrases("planner")["intents"]}


def _schema(offered: dict[str, type[Intent]]) -> Schema:
    slots = {name: several for kind in offered.values() for name, several in kind.slots().items()}
    intent = fields.String(required=True, validate=validate.OneOf(["none", *offered]))
    spans = {name: fields.List(fields.String()) if several else fields.String() for name, several in slots.items()}
    # Servers generate optional fields in this order, so those that the examples give first come first.
    first = {name: spans[name] for name in _FIRST_SPANS if name in spans}
    return Schema.from_dict({"intent": intent, **first, **spans})(unknown=EXCLUDE)
