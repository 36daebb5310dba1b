"""Gives names their capitals. Many people type without any, and the rules and checks know a name by its capital."""

import re
from collections.abc import Collection, Iterable, Sequence

from novaberg_app import packs
from novaberg_app.memory.facts.attributes import COMPANIONS, GROUPS, USER, companion, normal_attribute, normal_subject
from novaberg_app.memory.facts.claims import Claim
from novaberg_app.memory.facts.subjects import could_be_a_name
from novaberg_app.memory.facts.values import is_of_its_kind
from novaberg_app.memory.meanings import Meanings
from novaberg_app.memory.people import relation_in
from novaberg_app.recall.terms import fold, telling_words

_WORD = re.compile(r"(?<![\w'’])[^\W\d_]{2,}")
_CAPITAL_WITHIN = re.compile(r"[a-zäöüß] [A-ZÄÖÜ][a-zäöüß]")
_NAMED_BY_A_NAME = ("residence", "origin", "employer", "relation", "relative", *GROUPS)
_MINE = rf"(?:{packs.words('rules.mine')})"
_BESIDE_A_RELATION = re.compile(
    rf"\b(?:{_MINE} (?:\w+ )?(?:{COMPANIONS})(?:,| (?:{packs.words('capitals.is_called')}))? |(?:{COMPANIONS}) \()"
    r"(?P<word>[^\W\d_]+)\b",
    re.I,
)
_AS_A_FIRM = re.compile(rf"\b(?:{packs.words('capitals.before_a_firm')}) (?P<word>[^\W\d_]+)\b", re.I)
_NO_NAMES = ("room", "other", "job", "illness", "drug", "animal", "instrument", "sport", "language")


def names_among(sentences: Sequence[str], proposed: Iterable[Claim], meanings: Meanings) -> set[str]:
    """Return the words, folded, that a model has used as names, or that stand where a name does and look like one.

    Whoever types capitals has given them to the names already.
    """
    if any(_CAPITAL_WITHIN.search(sentence) for sentence in sentences):
        return set()
    words = [word for claim in proposed for word in _used_as_names(claim, meanings)]
    for sentence in sentences:
        words += [
            each["word"] for each in _BESIDE_A_RELATION.finditer(sentence) if _looks_named(each["word"], meanings)
        ]
        words += [each["word"] for each in _AS_A_FIRM.finditer(sentence) if meanings.is_uncommon(each["word"].lower())]
    return {fold(word) for word in words if _may_be_a_name(word, meanings)}


def with_capitals(text: str, names: Collection[str]) -> str:
    return _WORD.sub(lambda word: word[0].title() if word[0].islower() and fold(word[0]) in names else word[0], text)


def _used_as_names(claim: Claim, meanings: Meanings) -> list[str]:
    attribute, subject = normal_attribute(claim.attribute), normal_subject(claim.subject)
    words = _WORD.findall(claim.value)
    is_named = attribute in _NAMED_BY_A_NAME or relation_in(attribute) or (attribute == "name" and subject != USER)
    # Among several words it writes the name with a capital: "terrace in Leeds".
    names = [word for word in words if word.istitle()] or (words if len(words) <= 2 else [])
    if attribute in ("residence", "origin"):
        names = [word for word in names if is_of_its_kind(Claim(USER, "residence", word.lower()), meanings)]
    return [*(names if is_named else ()), *([subject] if subject != USER and subject.istitle() else ())]


def _looks_named(word: str, meanings: Meanings) -> bool:
    kinds = meanings.kinds(word.title())
    best_other = max(kinds["other"], kinds["room"], kinds["food"])
    return kinds["name"] > best_other and meanings.is_uncommon(word.lower())


def _may_be_a_name(word: str, meanings: Meanings) -> bool:
    is_ordinary = not telling_words(word) or companion(word) or relation_in(fold(word))
    return could_be_a_name(word) and not is_ordinary and meanings.listed_kind(word) not in _NO_NAMES
