"""The one model call that turns a salient statement into a gist and facts, and the checks on what comes back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from marshmallow import EXCLUDE, Schema, fields

from novaberg_app.llm.model import Message
from novaberg_app.llm.structured import json_schema
from novaberg_app.llm.templates import prompt
from novaberg_app.llm.tokens import clip
from novaberg_app.memory.facts.claims import Claim
from novaberg_app.memory.facts.evidence import PRONOUN, supported
from novaberg_app.memory.facts.rules import claims_by_rule
from novaberg_app.memory.gists import is_faithful
from novaberg_app.memory.statements import is_supposed
from novaberg_app.memory.terms import stems_of

ANSWER_TOKENS = 400
_TEXT_TOKENS, _CONTEXT_TOKENS = 500, 60
_MOST_FACTS = 4
_LONG_FROM = 160


class _FactSchema(Schema):
    class Meta:
        unknown = EXCLUDE

    subject = fields.String(required=True)
    attribute = fields.String(required=True)
    value = fields.String(required=True)


class ExtractionSchema(Schema):
    class Meta:
        unknown = EXCLUDE

    facts = fields.List(fields.Nested(_FactSchema), required=True)
    gist = fields.String(load_default="")


@dataclass(frozen=True)
class Said:
    salient: Sequence[str]
    """The sentences worth keeping."""
    asserted: Sequence[str]
    """All that the speaker asserted in this turn."""
    earlier: Sequence[str] = field(default_factory=list)
    """What they asserted in the turns before. It tells who "she" is, and is never evidence for a value."""
    speaker_name: str = ""

    @property
    def is_long(self) -> bool:
        """A short statement is its own gist; having it written out again would double the call's time."""
        return sum(map(len, self.salient)) > _LONG_FROM


def answer_schema(said: Said) -> dict[str, Any]:
    """Bounded, or a small model lists facts until its tokens run out."""
    schema = json_schema(ExtractionSchema())
    schema["properties"]["facts"]["maxItems"] = _MOST_FACTS
    schema["properties"] = {"facts": schema["properties"]["facts"]} | (
        {"gist": {"type": "string"}} if said.is_long else {}
    )
    schema["required"] = list(schema["properties"])
    for part in (schema, schema["properties"]["facts"]["items"]):
        part["additionalProperties"] = False
    return schema


def messages_for(said: Said) -> list[Message]:
    text = clip(" ".join(said.salient), _TEXT_TOKENS)
    if said.earlier and needs_context(said.salient[0]):
        text = prompt("extraction_context", earlier=clip(said.earlier[-1], _CONTEXT_TOKENS), text=text)
    if said.is_long:
        text = prompt("extraction_gist", text=text)
    # A small model follows examples only if they come as turns of the conversation. Their JSON has no spaces:
    # with them, the fallback model under Ollama starts its strings with stray signs or leaves them empty.
    examples = prompt("extraction_examples").splitlines()
    shown = [Message("assistant" if number % 2 else "user", line) for number, line in enumerate(examples)]
    return [Message("system", prompt("extraction")), *shown, Message("user", text)]


def needs_context(sentence: str) -> bool:
    return PRONOUN.search(" ".join(sentence.split()[:3])) is not None


def gist_of(said: Said, answer: dict[str, Any] | None) -> str:
    """The model's gist if it is true to the words, else the words themselves."""
    words = " ".join(said.salient)
    proposed = " ".join(answer["gist"].split()) if answer else ""
    return proposed if is_faithful(proposed, words, said.speaker_name) else words


def facts_of(said: Said, answer: dict[str, Any] | None) -> list[Claim]:
    """What the rules find, and then what the model adds with evidence."""
    certain = [sentence for sentence in said.asserted if not is_supposed(sentence)]
    claims = [
        claim
        for place, sentence in enumerate(certain)
        for claim in claims_by_rule(sentence, [*said.earlier, *certain[:place]])
    ]
    for proposed in answer["facts"][: 2 * _MOST_FACTS] if answer else []:
        claim = supported(Claim(**proposed), certain, said.earlier, said.speaker_name)
        if claim and not any(stems_of(claim.value) & stems_of(known.value) for known in claims):
            claims.append(claim)
    return claims
