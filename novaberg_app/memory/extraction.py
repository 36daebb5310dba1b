"""The one model call that turns a message into facts and a gist, and the checks on what comes back."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any
from uuid import UUID

from marshmallow import EXCLUDE, Schema, fields, pre_load

from novaberg_app.llm.model import Message
from novaberg_app.llm.templates import prompt
from novaberg_app.llm.tokens import clip
from novaberg_app.memory.facts.attributes import COMPANIONS, USER, companion, holds_one_value, known_attribute
from novaberg_app.memory.facts.capitals import names_among, with_capitals
from novaberg_app.memory.facts.claims import Claim, find_phrase, normalised
from novaberg_app.memory.facts.cues import ALSO, ARRIVALS, CHANGE, LASTING, NO_LONGER
from novaberg_app.memory.facts.evidence import PRONOUN, clause_at, holds_now, supported
from novaberg_app.memory.facts.rules import claims_by_rule, relations_by_pronoun
from novaberg_app.memory.facts.subjects import THIRD_PERSON, last_named
from novaberg_app.memory.facts.values import is_of_its_kind, tidied
from novaberg_app.memory.gists import is_faithful
from novaberg_app.memory.meanings import Meanings
from novaberg_app.memory.people import Circle, relation_in
from novaberg_app.memory.statements import NEGATION, certain_part
from novaberg_app.recall.terms import fold, stems_of, telling_words, words_of
from novaberg_app.recall.traits import FIRST_PERSON

ANSWER_TOKENS = 400
_TEXT_TOKENS, _CONTEXT_TOKENS = 500, 60
_A_TRANSLATION = 0.75
_NAMED_BY_ONE_WORD = ("allergy", "condition", "medication", "job", "studies", "hobby", "instrument", "language")
_MOST_FACTS, _MOST_KNOWN = 8, 4
_LONG_SENTENCE, _LONG_STATEMENT = 160, 320
_RELATION = re.compile(rf"\b(?:my|our|mein\w*|unser\w*) (?:\w+ )?({COMPANIONS})\b", re.I)
_PARTS = ("subject", "attribute", "value")


class _FactSchema(Schema):
    class Meta:
        unknown = EXCLUDE

    subject = fields.String(required=True)
    attribute = fields.String(required=True)
    value = fields.String(required=True)

    @pre_load
    def _from_a_triple(self, given: Any, **_: Any) -> Any:
        """The model writes lists, which take it half the time of objects."""
        return dict(zip(_PARTS, given, strict=False)) if isinstance(given, list) else given


class ExtractionSchema(Schema):
    class Meta:
        unknown = EXCLUDE

    facts = fields.List(fields.Nested(_FactSchema), required=True)
    ended = fields.List(fields.Nested(_FactSchema), load_default=list)
    gist = fields.String(load_default="")


@dataclass(frozen=True)
class Said:
    salient: Sequence[str]
    """The sentences worth keeping."""
    asserted: Sequence[str]
    """All that the speaker asserted in this turn."""
    earlier: Sequence[str] = field(default_factory=list)
    """What they asserted in the turns just before. It tells who "she" is."""
    speaker_name: str = ""
    known: Sequence[Claim] = ()
    """The facts that held when it was said, oldest first."""
    background: Mapping[UUID, str] = field(default_factory=dict)
    """Their earlier messages, the latest first, in which news such as "we moved!" may find its value."""

    @property
    def is_long(self) -> bool:
        """A short statement is its own gist. Asked for one, a small model takes twice as long and names fewer facts."""
        lengths = [len(sentence) for sentence in self.salient]
        return max(lengths, default=0) > _LONG_SENTENCE or sum(lengths) > _LONG_STATEMENT

    @property
    def tells_something(self) -> bool:
        """Whether a fact is so likely that the model has to name one. Left free, a small one mostly names none."""
        text, people = " ".join(self.certain), people_of(self.known)
        introduces = any(fold(word) not in people for word in _RELATION.findall(text))
        return (
            introduces or LASTING.search(text) is not None or (self.is_long and FIRST_PERSON.search(text) is not None)
        )

    @property
    def certain(self) -> list[str]:
        return list(filter(None, map(certain_part, self.asserted)))


def answer_schema(said: Said) -> dict[str, Any]:
    """Bounded, or a small model lists facts until its tokens run out."""
    triple = {"type": "array", "items": {"type": "string"}, "minItems": 3, "maxItems": 3}
    properties: dict[str, Any] = {
        "facts": {"type": "array", "items": triple, "minItems": int(said.tells_something), "maxItems": _MOST_FACTS},
        "ended": {"type": "array", "items": triple, "maxItems": len(_touched(said))},
    } | ({"gist": {"type": "string"}} if said.is_long else {})
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def messages_for(said: Said) -> list[Message]:
    text = " ".join(said.asserted or said.salient)
    lines = [f"Known: {each.subject}, {each.attribute}, {each.value}" for each in _touched(said)]
    if said.earlier and (needs_context(text) or CHANGE.search(text)):
        lines.append(f"Before: {clip(' '.join(said.earlier[-2:]), _CONTEXT_TOKENS)}")
    asked = "\n".join(" ".join(line.split()) for line in (*lines, f"Message: {clip(text, _TEXT_TOKENS)}"))
    # A small model follows examples only if they come as turns of the conversation. Their JSON has no spaces:
    # with them, the fallback model under Ollama starts its strings with stray signs or leaves them empty.
    examples = [line.replace("\\n", "\n") for line in prompt("extraction_examples").splitlines()]
    shown = [Message("assistant" if number % 2 else "user", line) for number, line in enumerate(examples)]
    asked = prompt("extraction_gist", text=asked) if said.is_long else asked
    return [Message("system", prompt("extraction")), *shown, Message("user", asked)]


def needs_context(sentence: str) -> bool:
    return PRONOUN.search(" ".join(sentence.split()[:3])) is not None


def _touched(said: Said) -> list[Claim]:
    """Return the stored facts that the message may take back. Shown others, a small model only repeats them."""
    text = " ".join(said.certain)
    if not CHANGE.search(text):
        return []
    return [each for each in said.known if stems_of(each.value) & stems_of(text)][-_MOST_KNOWN:]


def gist_of(said: Said, answer: dict[str, Any] | None) -> str:
    """Return the model's gist if it is true to the words, else the words themselves."""
    words = " ".join(said.salient)
    proposed = " ".join(answer["gist"].split()) if answer else ""
    return proposed if is_faithful(proposed, words, said.speaker_name) else words


def facts_of(said: Said, answer: dict[str, Any] | None, meanings: Meanings | None = None) -> list[Claim]:
    """Return what the rules find, and then what the model adds with evidence."""
    proposed = [each for fact in (answer["facts"] if answer else [])[:_MOST_FACTS] for each in tidied(Claim(**fact))]
    names = {word for word in people_of(said.known) if not companion(word)}
    names |= names_among(said.certain, proposed, meanings) if meanings else set()
    spelled = replace(
        said,
        asserted=[with_capitals(each, names) for each in said.asserted],
        earlier=[with_capitals(each, names) for each in said.earlier],
    )
    proposed = [
        Claim(with_capitals(each.subject, names), each.attribute, with_capitals(each.value, names)) for each in proposed
    ]
    as_typed = dict(zip(spelled.certain, said.certain, strict=True))
    claims = _claims_in(spelled, proposed, meanings)
    claims += [claim for claim in _arrivals(said) if all(claim.attribute != other.attribute for other in claims)]
    circle = Circle([*said.known, *claims])
    return [
        replace(
            claim,
            subject=circle.name_of(claim.subject),
            quote=as_typed.get(claim.quote, claim.quote),
            beside=_is_an_addition(claim),
        )
        for claim in dict.fromkeys(claims)
        if meanings is None or is_of_its_kind(claim, meanings)
    ]


def _claims_in(said: Said, proposed: Sequence[Claim], meanings: Meanings | None) -> list[Claim]:
    certain = said.certain
    claims: list[Claim] = []
    for place, sentence in enumerate(certain):
        before = [*said.earlier, *certain[:place]]
        people = people_of([*said.known, *claims, *claims_by_rule(sentence, before)])
        claims += [*claims_by_rule(sentence, before, people), *relations_by_pronoun(sentence, before, people)]
    # Relations come first, since they say who else the message is about.
    for each in sorted(proposed, key=lambda each: not companion(each.attribute)):
        people = people_of([*said.known, *claims])
        readings = (
            supported(one, certain, said.earlier, said.speaker_name, people)
            for one in chain(_readings(each, said, people), _in_their_words(each, said, meanings))
        )
        claim = next((one for one in readings if one and (meanings is None or is_of_its_kind(one, meanings))), None)
        if claim and not any(_says_the_same(claim, other) for other in claims) and _has_room(claim, claims, certain):
            claims.append(claim)
    return claims


def endings_of(said: Said, answer: dict[str, Any] | None) -> list[Claim]:
    """Return the known facts that the model takes back, each with a sentence that names it and says that it ended."""
    proposed = {normalised(Claim(**each)).value.lower() for each in (answer or {}).get("ended", [])}
    return [
        replace(fact, quote=sentence)
        for fact in _touched(said)
        for sentence in said.certain
        if fact.value.lower() in proposed and _ends(fact, sentence, " ".join(said.certain))
    ]


def people_of(facts: Sequence[Claim]) -> dict[str, str]:
    """Return the name of each person and pet, by every folded word for them."""
    circle = Circle(facts)
    return {word: each.name for each in circle.people if each.kind != "place" for word in circle.words_for(each)}


def _readings(claim: Claim, said: Said, people: dict[str, str]) -> Iterator[Claim]:
    """A small model finds the right words more often than their place: it takes a firm for a job, and "he" for "I"."""
    text, value = " ".join(said.certain), re.escape(claim.value)
    is_a_workplace = claim.attribute == "job" and re.search(
        rf"(?i)\b(?:at|in|bei|beim)(?: the| de[rmn])? {value}", text
    )
    if not is_a_workplace:
        yield claim
    if (
        claim.attribute == "job"
        and claim.value[:1].isupper()
        and (is_a_workplace or re.search(rf"job!* {value}", text))
    ):
        yield replace(claim, attribute="employer")
    sentence = next((each for each in said.certain if find_phrase(claim.value, each)), "")
    if claim.subject == USER and known_attribute(claim.attribute) and THIRD_PERSON.match(sentence):
        name = last_named([*said.earlier[-2:], *said.certain[: said.certain.index(sentence)]], people)
        yield from [replace(claim, subject=name)] if name and name in people.values() else []


def _in_their_words(claim: Claim, said: Said, meanings: Meanings | None) -> Iterator[Claim]:
    """A small model translates a value or puts its words in another order, and calls any relation "relation"."""
    text = " ".join(said.certain)
    relations = {companion(word) for word in words_of(text)} - {None}
    if claim.attribute in ("relation", "relative", "pet", "animal") and len(relations) == 1 and claim.value.istitle():
        yield replace(claim, attribute=str(relations.pop()))
    if not known_attribute(claim.attribute) or find_phrase(claim.value, text):
        return
    wanted, words = telling_words(claim.value), telling_words(text)
    if wanted and find_phrase(wanted[0], text) and len(wanted[0]) > 3 and claim.attribute in _NAMED_BY_ONE_WORD:
        yield replace(claim, value=wanted[0])
    elif meanings and words and claim.attribute in _NAMED_BY_ONE_WORD:
        likeness = meanings.likeness([claim.value.lower()], [word.lower() for word in words])[0]
        if likeness.max() >= _A_TRANSLATION:
            yield replace(claim, value=words[int(likeness.argmax())])


def _ends(fact: Claim, sentence: str, message: str) -> bool:
    found = find_phrase(fact.value.split()[0], sentence)
    if found is None:
        return False
    replaced = re.search(r"\b(?:from|instead of|statt|von) (?:\w+ )?$", sentence[: found.start()], re.I)
    clause = clause_at(sentence, found.start())
    # "No choir tonight. I have left for good."
    is_over = NO_LONGER.search(message if NEGATION.search(clause) else clause)
    return bool(is_over or (replaced and known_attribute(fact.attribute)))


def _has_room(claim: Claim, claims: Sequence[Claim], sentences: Sequence[str]) -> bool:
    """One "my friend" is one friend, though a small model makes a friend of every name beside it."""
    taken = sum((each.subject, each.attribute) == (claim.subject, claim.attribute) for each in claims)
    if not taken or not companion(claim.attribute):
        return True
    text = " ".join(sentences)
    is_a_list = re.search(rf"(?i)(?:,| and| und| &) {re.escape(claim.value)}\b", text)
    words = [word for word in words_of(text) if relation_in(word) == claim.attribute]
    return bool(is_a_list) or len(words) > taken or any(word.endswith("s") for word in words)


def _says_the_same(claim: Claim, other: Claim) -> bool:
    differs = claim.subject != other.subject and USER not in (claim.subject, other.subject)
    # "In Bristol, by the harbour" names one home.
    same_slot = (claim.subject, claim.attribute, claim.quote) == (other.subject, other.attribute, other.quote)
    is_a_detail = same_slot and holds_one_value(claim.subject, claim.attribute) and not CHANGE.search(claim.quote)
    return (bool(stems_of(claim.value) & stems_of(other.value)) and not differs) or (
        is_a_detail and not ALSO.search(claim.quote)
    )


def _is_an_addition(claim: Claim) -> bool:
    found = find_phrase(claim.value, claim.quote)
    clause = clause_at(claim.quote, found.start()) if found else ""
    # German "also" means "so", and an opening "Also," only leads over.
    return bool(ALSO.search(re.sub(r"^\W*also\b", "", clause, flags=re.I))) and not CHANGE.search(clause)


def _arrivals(said: Said) -> Iterator[Claim]:
    for attribute, (news, plan) in ARRIVALS.items():
        told = ((sentence, news.search(sentence)) for sentence in said.certain)
        sentence = next((each for each, found in told if found and holds_now(each, found.start())), None)
        if sentence is None or PRONOUN.search(sentence):
            continue
        for turn_id, earlier in said.background.items():
            if named := plan.search(earlier):
                yield Claim(USER, attribute, named["value"], f"{named[0]} … {sentence}", leans_on=turn_id)
                break
