"""Stored facts as sentences: about the user for a prompt, and to the user for a reply."""

import re
from collections.abc import Sequence

from novaberg_app import packs
from novaberg_app.llm.tokens import clip, estimate_tokens
from novaberg_app.llm.wording import Wording
from novaberg_app.memory.facts.attributes import USER, companion
from novaberg_app.memory.facts.known import Known, by_importance, is_pinned, is_vital
from novaberg_app.memory.retelling import retold
from novaberg_app.store.models.memory import FactRow

_TOKENS_OF_A_VALUE = 40
_ABOUT_EATING = re.compile(
    rf"\b(?:{packs.words('facts.about_eating')})\b",
    re.I,
)


def pinned_facts(known: Known | None, words: Wording, name: str, tokens: int) -> str:
    """Return the pinned facts that fit, those about health first."""
    lines = []
    for fact in by_importance([each for each in known.facts if is_pinned(each)] if known else []):
        line = about(fact, words, name)
        tokens -= estimate_tokens(line)
        if tokens < 0:
            break
        lines.append(line)
    return " ".join(lines)


def facts_to_mind(known: Known | None, message: str) -> Sequence[FactRow]:
    """Return the allergies and the diet if the message is about eating. A small model overlooks the system message."""
    if known is None or not _ABOUT_EATING.search(message):
        return []
    return [
        fact for fact in known.facts if is_vital(fact) and is_pinned(fact) and fact.attribute in ("allergy", "diet")
    ]


def about(fact: FactRow, words: Wording, name: str) -> str:
    if fact.subject == USER:
        return _sentence(fact, words, "fact", name, retold(_value(fact), name))
    subject = f"{_whose(name, words)} {_relation(fact.subject, words)}" if companion(fact.subject) else fact.subject
    return _sentence(fact, words, "fact", " ".join(subject.split()), retold(_value(fact), name))


def to_them(fact: FactRow, words: Wording) -> str:
    if fact.subject == USER:
        return _sentence(fact, words, "your_fact", "", _value(fact))
    return _sentence(fact, words, "fact", _yours(fact.subject, words) or fact.subject, _value(fact))


def _sentence(fact: FactRow, words: Wording, section: str, who: str, value: str) -> str:
    key = "relation" if companion(fact.attribute) else fact.attribute
    key = f"{section}.{key if words.knows(f'{section}.{key}') and not key.startswith('whose') else 'other'}"
    as_said = (word for word in re.findall(r"[\w-]+", fact.quote.lower()) if companion(word) == fact.attribute)
    relation = next((word for word in as_said if words.knows(f"your_relation.{word}")), fact.attribute)
    attribute = " ".join(_relation(relation, words).split())
    parts = {"whose": _whose(who, words), "attribute": attribute, "yours": _yours(relation, words)}
    text = words.say(key, who=who, value=value, **parts)
    return text[0].upper() + text[1:]


def _value(fact: FactRow) -> str:
    return clip(" ".join(fact.value.split()), _TOKENS_OF_A_VALUE).rstrip(".")


def _whose(name: str, words: Wording) -> str:
    return words.say("fact.whose_after_s" if name[-1:] in "sxzß" else "fact.whose", name=name)


def _yours(relation: str, words: Wording) -> str:
    """Return "your sister", or nothing for a word that is no relation."""
    key = f"your_relation.{relation}"
    return (
        words.say(key if words.knows(key) else "your_relation.other", relation=relation) if companion(relation) else ""
    )


def _relation(word: str, words: Wording) -> str:
    return _yours(word, words).partition(" ")[2] or word
