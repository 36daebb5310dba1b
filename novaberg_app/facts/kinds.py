"""The kinds of fact and the relations that code treats in a way of its own."""

import re
from functools import cache

from novaberg_app import packs
from novaberg_app.recall.terms import fold, stems, words_of
from novaberg_app.store.models.facts import USER

_WORDS = packs.Words("attributes")
VITAL = ("allergy", "medication", "condition", "diet")
# Of these a person has one at a time, unless they say otherwise.
SINGLE = ("name", "age", "birthday", "residence", "job", "employer")
# A new workplace may end a profession, and the other way round.
WORK = ("job", "employer")
RELATION, OTHER_NAME, REMEMBERED, OTHER = "relation", "other name", "remembered", "other"
PLACES = {"residence": "home", "origin": "origin"}

PETS = ("dog", "cat", "horse", "rabbit", "hamster", "parrot", "tortoise", "budgie", "meerschweinchen", "pet")
PARTNERS = ("wife", "husband", "girlfriend", "boyfriend", "partner")
CHILDREN = ("daughter", "son", "child", "stepson", "stepdaughter")
HOUSEHOLD = (*PARTNERS, *CHILDREN, *PETS, "roommate")
# They are cooked for now and then, and may well live there too.
CLOSE_FAMILY = ("sister", "brother", "sibling", "mother", "father", "granddaughter", "grandson")
# One has one of these, so "my mum" is always the same person.
ONLY_ONE = (
    *PARTNERS,
    "mother",
    "father",
    "boss",
    "landlord",
    "mother-in-law",
    "father-in-law",
    "stepfather",
    "stepmother",
)

_GROUPS = {"partner": PARTNERS, "child": CHILDREN, "pet": PETS, "sibling": ("sibling", "sister", "brother")}
_RELATIONS = packs.meanings("relations")
_ATTRIBUTES = packs.meanings("attribute_names")
_ONE_VALUE = re.compile(rf"^(?:diet|color|breed|died)$|{packs.words('attributes.single_by_name')}")
_MOST_RELATION_WORDS = 3
_THE_USER = (USER, *packs.alternatives("attributes.the_user"))


def relation_named(words: str) -> str | None:
    """Return the relation that a word such as "mum", "sons" or "kleine Schwester" is filed under."""
    parts = words_of(words)
    if not parts:
        return None
    for form in ("-".join(parts[-3:]), "-".join(parts[-2:]), parts[-1], parts[-1].removesuffix("s")):
        if form in _folded():
            return _folded()[form]
    return _folded().get(stems(parts[-1], ("de",))[0]) if re.search(f"{_WORDS.inflected}$", parts[-1]) else None


def is_a_relation(name: str) -> bool:
    """Return whether this is nothing but the word for a relation."""
    return "-".join(words_of(name)) in _folded()


def relation_words_in(text: str) -> list[str]:
    """Return the words of a text that name a relation. "Father in law" is one, and no father."""
    words, found = re.findall(r"[\w-]+", text), []
    while words:
        count = next((n for n in range(_MOST_RELATION_WORDS, 1, -1) if is_a_relation(" ".join(words[:n]))), 1)
        phrase, words = " ".join(words[:count]), words[count:]
        found += [phrase] if relation_named(phrase) else []
    return found


def words_for(relation: str) -> list[str]:
    """Return all that a relation is called, in every language."""
    return [word for word, name in _RELATIONS.items() if name == relation]


def group_of(relation: str) -> tuple[str, ...]:
    """Return the relations that may be meant by this one: a daughter is a child, and a child may be a daughter."""
    wider = (name for name, members in _GROUPS.items() if relation in members)
    return _GROUPS.get(relation) or (relation, *wider)


def kinds_like(kind: str) -> tuple[str, ...]:
    return WORK if kind in WORK else (kind,)


def members_of(relation: str) -> tuple[str, ...]:
    return _GROUPS.get(relation, ())


def normal_attribute(name: str) -> str:
    name = " ".join(name.replace("_", " ").split()).lower()
    known = relation_named(name) if is_a_relation(name) else _ATTRIBUTES.get(name)
    return known or name.replace("favourite", "favorite").replace("colour", "color")


def normal_subject(name: str, user_name: str = "") -> str:
    name = re.sub(f"(?i)^{_WORDS.before_a_name} ", "", " ".join(name.split()))
    if fold(name) in (*_THE_USER, fold(user_name)):
        return USER
    return (relation_named(name) if is_a_relation(name) else None) or name


def kind_of(attribute: str) -> str:
    return RELATION if is_a_relation(attribute) else attribute


def holds_one_value(attribute: str) -> bool:
    """This is for facts that are given as attribute and value. Between sentences a reader decides."""
    return attribute in (*SINGLE, *ONLY_ONE) or _ONE_VALUE.search(fold(attribute)) is not None


@cache
def _folded() -> dict[str, str]:
    return {"-".join(words_of(word)): name for word, name in _RELATIONS.items()}
