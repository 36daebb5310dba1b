"""Errors carry a cause and values, and the packs word each cause."""

import re
from pathlib import Path

import pytest
from marshmallow import Schema

from novaberg_app import packs
from novaberg_app.api.failures import body_of, complaints_in
from novaberg_app.api.schemas.common import Text
from novaberg_app.errors import as_reason
from novaberg_app.routes.files import SkippedSchema
from novaberg_app.store.models.base import ReasonText


def blanks_of(language):
    return {cause: set(re.findall(r"\{(\w+)", text)) for cause, text in packs.causes(language).items()}


@pytest.mark.parametrize("language", packs.LANGUAGES[1:])
def test_each_cause_is_worded_in_each_language_with_the_same_blanks(language):
    assert blanks_of(language) == blanks_of("en")


def test_each_cause_that_the_source_names_is_worded():
    source = "".join(file.read_text("utf-8") for file in Path(packs.__file__).parents[1].rglob("*.py"))
    assert set(re.findall(r'(?:because\(\s*|\w\(code=|general_cause = )"(\w+)"', source)) <= set(packs.causes("en"))


def test_a_refused_field_is_named_with_its_cause_and_values():
    [error] = complaints_in(Schema.from_dict({"title": Text(3)})().validate({"title": "four"}))
    english = {"code": "invalid_input", "message": "title: Must have 1 to 3 characters."}
    assert body_of(error)["error"] == english | {"field": "title", "cause": "too_long", "values": {"most": 3}}


@pytest.mark.parametrize(("text", "cause"), [("It holds no text.", "no_text"), ("Odd.", None), ('{"text": 1', None)])
def test_a_reason_that_was_stored_as_bare_text_is_shown_as_it_is(text, cause):
    read = as_reason(ReasonText().process_result_value(ReasonText().process_bind_param(text, None), None))
    shown = SkippedSchema().dump({"what": "message", "reason": text, "count": 1})
    assert (read, read.cause) == (shown["reason"], shown["cause"]) == (text, cause)
