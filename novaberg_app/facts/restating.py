"""Has the chat model restate a message in plain sentences, and keeps those that the message entails."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

from marshmallow import EXCLUDE, Schema, fields

from novaberg_app import packs
from novaberg_app.facts import kinds
from novaberg_app.facts.wording import my
from novaberg_app.language.knowing import LifeReaders, Statement
from novaberg_app.language.readers import sentences
from novaberg_app.language.verifier import ENTAILED_FROM
from novaberg_app.llm.model import Message
from novaberg_app.recall.terms import stems_of

ANSWER_TOKENS = 260
_MOST_SENTENCES, _LONGEST_SENTENCE = 14, 300
JSON_SCHEMA = {
    "type": "object",
    "properties": {
        "sentences": {"type": "array", "items": {"type": "string"}, "minItems": 1, "maxItems": _MOST_SENTENCES}
    },
    "required": ["sentences"],
    "additionalProperties": False,
}

_LONGEST_PREMISE = 900
_CLAUSE_END = re.compile(r"[,.;!?\n]+\s+(?=\S)")
_PLAIN_SENTENCE_WORDS = range(3, 15)
_SURELY = 0.85
_MOST_GUESSES = 8
_PRONOUN = re.compile(rf"^(?:{packs.words('restating.pronoun')})\b", re.I)
# A breed or a pet name is filed under the first of these that it entails.
_WIDER_RELATIONS = ("dog", "cat", "pet")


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


@dataclass(frozen=True)
class Told:
    """A faithful statement, with the `quote` that shows it and the `passage` in which it was judged."""

    statement: Statement
    quote: str
    passage: str
    leans_on_before: bool = False

    @property
    def text(self) -> str:
        return self.statement.text

    @property
    def standing(self) -> str:
        return max(self.statement.standing, key=self.statement.standing.__getitem__)


def messages_for(said: Said) -> list[Message]:
    """All but the last is the same for every message in a language, so the model's cache serves."""
    texts = packs.Texts(said.language)

    def asked(before: str, text: str) -> Message:
        lines = [texts.say("restating.before", text=" ".join(before.split()))] if before else []
        return Message("user", "\n".join([*lines, texts.say("restating.message", text=" ".join(text.split()))]))

    messages = [Message("system", texts.say("restating.task"))]
    for before, text, restated in texts.value_of("restating.examples"):
        messages += [asked(before, text), Message("assistant", json.dumps({"sentences": restated}, ensure_ascii=False))]
    return [*messages, asked(said.before, said.text)]


def faithful(readers: LifeReaders, said: Said, restated: Sequence[str]) -> list[Told]:
    """Return what the message tells: the restated sentences that it entails, and what they left out."""
    told: list[Told] = []
    for sentence in dict.fromkeys(" ".join(each.split()) for each in restated[:_MOST_SENTENCES]):
        if sentence and len(sentence) <= _LONGEST_SENTENCE and not sentence.endswith("?"):
            options = (_checked(readers, said, each) for each in _readings(sentence, told, said.language))
            told += [each for each in [next(filter(None, options), None)] if each]
    told += [each for each in own_sentences(readers, said, told) if not told or _is_plainly_a_fact(each)]
    told = _with_relations(readers, said, told)
    return [_with_known_role(readers, each, said.language) for each in told]


def own_sentences(readers: LifeReaders, said: Said, told: Sequence[Told] = ()) -> list[Told]:
    """Return the message's short sentences that none of `told` comes from, or all of them if nothing is told."""
    own = [each for each in sentences(said.text) if not each.endswith("?") and len(each) <= _LONGEST_SENTENCE]
    left = [each for each in own if all(each != other.quote for other in told)]
    left = [each for each in left if not told or len(each.split()) in _PLAIN_SENTENCE_WORDS][:_MOST_SENTENCES]
    passages = [_passages(said.text, each)[0] for each in left]
    return [Told(readers.statement(passage, each), each, passage) for each, passage in zip(left, passages, strict=True)]


def _is_plainly_a_fact(told: Told) -> bool:
    return told.statement.standing["lasting"] >= _SURELY and told.statement.kind != kinds.OTHER


def _readings(sentence: str, earlier: Sequence[Told], language: str) -> Iterator[str]:
    """Yield the sentence with the last person for its opening "he", and then as it is."""
    last = next((each.statement for each in reversed(earlier) if each.statement.names or each.statement.roles), None)
    if last and _PRONOUN.match(sentence):
        who = last.names[0] if last.names else my(last.roles[0], language)
        yield _PRONOUN.sub(lambda _: who[0].upper() + who[1:], sentence)
    yield sentence


def _checked(readers: LifeReaders, said: Said, sentence: str, least: float = ENTAILED_FROM) -> Told | None:
    quote, passages = _closest(said.text, sentence), _passages(said.text, sentence)
    statement = readers.statement(passages[0], sentence)
    for entailed in (readers.statement(each, sentence).entailed for each in passages):
        if entailed >= least:
            return Told(replace(statement, entailed=entailed), quote, passages[0])
    if not said.before or readers.verifier.entails(said.before, sentence):
        return None
    together = f"{said.before}\n{passages[0]}"
    statement = readers.statement(together, sentence)
    return Told(statement, quote, together, leans_on_before=True) if statement.entailed >= least else None


def _closest(text: str, sentence: str) -> str:
    wanted = stems_of(sentence)
    return max(sentences(text), key=lambda each: len(wanted & stems_of(each)))[: 2 * _LONGEST_SENTENCE]


def _passages(text: str, sentence: str) -> list[str]:
    """Return the message, and its two clauses that are closest to the sentence: the verifier overlooks a detail among many."""
    wanted, starts = stems_of(sentence), [0, *(found.end() for found in _CLAUSE_END.finditer(text)), len(text)]
    spans = list(zip(starts, starts[2:], strict=False))
    start, end = max(spans, key=lambda span: len(wanted & stems_of(text[span[0] : span[1]])), default=(0, len(text)))
    whole = text if len(text) <= _LONGEST_PREMISE else text[max(end - _LONGEST_PREMISE, 0) : end]
    return list(dict.fromkeys([whole, text[start:end].strip()]))


def _with_relations(readers: LifeReaders, said: Said, told: list[Told]) -> list[Told]:
    """Add who each person is, where the message entails that. The model often leaves it out."""
    real = [each.statement for each in told if each.standing != "unreal"]
    plain = [each for each in real if each.kind == kinds.RELATION and len(each.names) == len(each.roles) == 1]
    placed = {each.names[0] for each in plain}
    names = dict.fromkeys(name for each in real for name in each.names if name not in placed)
    spoken = [word for word in re.findall(r"[\w-]+", said.text) if kinds.relation_named(word)]
    together = [(name, role) for each in real for name in each.names for role in each.roles[:1] if name not in placed]
    taken = {kinds.relation_named(each.roles[0]) for each in plain}
    guesses = [*together, *product(names, [role for role in spoken if kinds.relation_named(role) not in taken])]
    found: dict[str, Told] = {}
    for name, role in list(dict.fromkeys(guesses))[:_MOST_GUESSES]:
        word = role if kinds.is_a_relation(role) else kinds.relation_named(role) or role
        sentence = packs.Texts(said.language).say("my_fact.relation", value=name, mine=my(word, said.language))
        guess = _checked(readers, Said(said.text, said.language), sentence, _SURELY)
        if (
            guess
            and guess.standing == "lasting"
            and (name not in found or guess.statement.entailed > found[name].statement.entailed)
        ):
            relation = replace(guess.statement, kind=kinds.RELATION, is_about_another=False, names=[name], roles=[word])
            found[name] = replace(guess, statement=relation)
    lists = [
        each
        for each in told
        if each.statement.kind == kinds.RELATION and each.statement.names and set(each.statement.names) <= found.keys()
    ]
    return [*found.values(), *(each for each in told if each not in lists)]


def _with_known_role(readers: LifeReaders, told: Told, language: str) -> Told:
    statement = told.statement
    if statement.kind != kinds.RELATION or not (statement.names and statement.roles):
        return told
    if kinds.relation_named(statement.roles[0]):
        return told
    for relation in _WIDER_RELATIONS:
        wider = packs.Texts(language).say("my_fact.relation", value=statement.names[0], mine=my(relation, language))
        if readers.verifier.supports(told.text, wider).entailed >= _SURELY:
            return replace(told, statement=replace(statement, roles=[relation]))
    return told
