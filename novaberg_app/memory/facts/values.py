"""Tidies the values that a model proposes, and refuses those of the wrong kind: Linux is no residence."""

import re
from collections.abc import Iterator
from dataclasses import replace
from statistics import median

from novaberg_app import packs
from novaberg_app.memory.facts.attributes import (
    COMPANIONS,
    IMPLYING,
    USER,
    companion,
    holds_one_value,
    known_attribute,
    normal_attribute,
)
from novaberg_app.memory.facts.claims import Claim, find_phrase
from novaberg_app.memory.meanings import Meanings
from novaberg_app.memory.people import relation_in
from novaberg_app.recall.terms import stems_of, telling_words

_AROUND = {
    "residence": re.compile(r"^.*\b(?:in|to|nach) |,.*"),
    "job": re.compile(r" (?:at|for|in|bei|beim|im) .*|,.*"),
    "employer": re.compile(r"^.*\b(?:at|for|bei|beim) |,.*"),
    "allergy": re.compile(r"^allergi\w+ (?:to|gegen|auf) | allergy$", re.I),
    "age": re.compile(r"(?<=\d)\D*(?:years?|jahre).*", re.I),
}
_AND = re.compile(r", | (?:and|und|&) ")
_LISTS = ("allergy", "medication", "condition", "language", "instrument")
_IS_A_RELATION = re.compile(rf"(?:\w+ )?({COMPANIONS})", re.I)
# The kinds of word that a value may be, and those that it must not be by a clear margin.
_KINDS = {
    "residence": ("place", ("product", "room", "other")),
    "employer": ("product", ("room", "other", "job")),
    "job": ("job", ("other", "illness", "room", "place")),
    "condition": ("illness", ("other", "food", "room", "job", "sport", "animal", "drug")),
    "medication": ("drug", ("other", "food", "room", "sport", "illness")),
    "car": ("car", ("other", "illness", "room")),
    "breed": ("animal", ("other", "name")),
}
_A_BREED = re.compile(f"{IMPLYING['dog']}|{IMPLYING['cat']}", re.I)
_ARTICLE = re.compile(rf"\b(?:{packs.words('subjects.before_a_noun')}) $", re.I)
_AS_AN_ATTRIBUTE = re.compile(packs.words("values.as_an_attribute"), re.I)
_A_TRANSLATION = 0.65
_CLEARLY = 0.08
_NO_KIND_STANDS_OUT = 0.17


def tidied(claim: Claim) -> Iterator[Claim]:
    """Yield the claim with a bare value, or one claim for each value in a list."""
    attribute = normal_attribute(claim.attribute)
    attribute = relation_in(attribute) or attribute
    if attribute.startswith("relation") and (relation := _IS_A_RELATION.fullmatch(claim.value)):
        yield Claim(USER, relation[1], claim.subject)
        return
    if attribute == "job" and (firm := re.search(r" (?:at|bei|beim) (?:the |der )?([A-ZÄÖÜ][^,]*)", claim.value)):
        yield replace(claim, attribute="employer", value=firm[1])
    value = _AROUND[attribute].sub("", claim.value) if attribute in _AROUND else claim.value
    is_a_list = attribute in _LISTS and not holds_one_value(claim.subject, attribute)
    for each in _AND.split(value) if is_a_list else [value]:
        yield replace(claim, attribute=attribute, value=each)


def is_of_its_kind(claim: Claim, meanings: Meanings) -> bool:
    if companion(claim.attribute) and (_A_BREED.fullmatch(claim.value) or _is_a_noun(claim, meanings)):
        return False
    if not companion(claim.attribute) and not known_attribute(claim.attribute):
        return _is_named_in_its_quote(claim, meanings)
    if claim.attribute == "condition" and (companion(claim.value) or claim.value.lower().startswith("allergi")):
        return False
    # In lower case, only the kind of word tells a name or a town from any other word.
    if claim.value.islower() and (companion(claim.attribute) or claim.attribute == "residence"):
        kinds = meanings.kinds(claim.value.title())
        return kinds["name" if companion(claim.attribute) else "place"] > max(
            kinds["other"], kinds["room"], kinds["product"] - _CLEARLY
        )
    if claim.attribute not in _KINDS:
        return True
    wanted, unwanted = _KINDS[claim.attribute]
    kinds = meanings.kinds(claim.value)
    # A firm may be called anything. So may a drug, which the encoder then takes for an everyday word.
    is_a_name = claim.attribute == "employer" and claim.value[0].isupper() and next(iter(kinds)) != "room"
    if is_a_name or (claim.attribute in ("condition", "medication") and _is_rare(claim.value, meanings)):
        return meanings.listed_kind(claim.value) not in unwanted
    listed = meanings.listed_kind(claim.value)
    return listed not in unwanted and (
        listed == wanted or max(map(kinds.__getitem__, unwanted)) < kinds[wanted] + _CLEARLY
    )


def _is_a_noun(claim: Claim, meanings: Meanings) -> bool:
    """Return whether a supposed name has an article and does not look like one: "beim Tierarzt", "at the Chinese"."""
    found = find_phrase(claim.value, claim.quote)
    has_article = found is not None and _ARTICLE.search(claim.quote[: found.start()]) is not None
    return has_article and " " not in claim.value and next(iter(meanings.kinds(claim.value))) != "name"


def _is_named_in_its_quote(claim: Claim, meanings: Meanings) -> bool:
    """A small model makes up an attribute for any noun: "payment" for a biscuit that somebody owes.

    A real one is spoken of as theirs, or as being something: "my blood group", "the rent is".
    """
    if holds_one_value(claim.subject, claim.attribute):
        words = telling_words(claim.quote)
    else:
        words = telling_words(" ".join(found[0] for found in _AS_AN_ATTRIBUTE.finditer(claim.quote)))
    words = [word.lower() for word in words if word not in claim.value]
    is_said = stems_of(claim.attribute) & stems_of(" ".join(words))
    return bool(is_said or meanings.likeness([claim.attribute], words).max(initial=0) >= _A_TRANSLATION)


def _is_rare(word: str, meanings: Meanings) -> bool:
    """Return whether it is one long word that the encoder finds about as close to every kind."""
    scores = list(meanings.kinds(word).values())
    return word.isalpha() and len(word) >= 8 and scores[0] - median(scores) < _NO_KIND_STANDS_OUT
