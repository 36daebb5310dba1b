"""Asks for JSON and trusts none of it: servers drop parts of a schema without saying so."""

import json
from dataclasses import replace
from typing import Any, NoReturn

import marshmallow
from apispec import APISpec
from apispec.ext.marshmallow import MarshmallowPlugin

from novaberg_app.domain.text import storable_json
from novaberg_app.errors import ModelNonsense
from novaberg_app.llm.model import Call, ChatModel, Outcome, whole_text
from novaberg_app.llm.templates import prompt

# At temperature 0 the second answer would be the first one again.
_RETRY_TEMPERATURE = 0.3


def ask_structured(model: ChatModel, call: Call, schema: marshmallow.Schema, outcome: Outcome) -> dict[str, Any]:
    """Return the answer as loaded by `schema`. A bad one gets one retry, then `ModelNonsense` is raised.

    A call without a JSON schema gets the one that `schema` describes.
    """
    if call.schema is None:
        call = replace(call, schema=json_schema(schema))
    text = whole_text(model, call, outcome)
    try:
        return _load(text, schema, outcome.cut)
    except ModelNonsense:
        text = whole_text(model, _with_reminder(call), outcome)
        return _load(text, schema, outcome.cut)


def json_schema(schema: marshmallow.Schema) -> dict[str, Any]:
    """Nested schemas are written out and fields keep their order, which is the order in which a model fills them."""
    plugin: Any = MarshmallowPlugin(schema_name_resolver=lambda _: "")
    APISpec("answer", "1", "3.1.0", plugins=[plugin])
    described: dict[str, Any] = plugin.converter.schema2jsonschema(schema)
    return described


def _with_reminder(call: Call) -> Call:
    *earlier, last = call.messages
    reminded = replace(last, content=f"{last.content}\n\n{prompt('json_retry')}")
    return replace(call, messages=[*earlier, reminded], temperature=max(call.temperature, _RETRY_TEMPERATURE))


def _load(text: str, schema: marshmallow.Schema, cut: bool) -> dict[str, Any]:
    answer = _first_object(text)
    if answer is None:
        raise ModelNonsense("The model's JSON was cut off." if cut else "The model did not answer with a JSON object.")
    expected = {field.data_key or name for name, field in schema.load_fields.items()}
    if "properties" in answer and "properties" not in expected:
        raise ModelNonsense("The model repeated the schema instead of filling it in.")
    # With only optional fields, any other object would load as "nothing found".
    if not expected & answer.keys():
        raise ModelNonsense("The model's JSON has none of the expected fields.")
    try:
        loaded: dict[str, Any] = schema.load(answer)
    except marshmallow.ValidationError as error:
        wrong = ", ".join(sorted(expected & error.messages_dict.keys())) or "unknown fields"
        raise ModelNonsense(f"The model's JSON has the wrong shape in: {wrong}.") from None
    return loaded


def _first_object(text: str) -> dict[str, Any] | None:
    """Code fences and words around the object do no harm."""
    start = text.find("{")
    if start < 0 or text[:start].rstrip().endswith("["):
        return None
    try:
        answer: dict[str, Any] = storable_json(json.JSONDecoder(parse_constant=_refuse).raw_decode(text, start)[0])
    except (ValueError, RecursionError):
        return None
    return answer


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not JSON")
