"""People, pets and places. They are worked out from the facts, so whatever corrects or forgets a fact reaches them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Generic, Literal, TypeVar

from novaberg_app import packs
from novaberg_app.memory.facts.attributes import COMPANIONS, GROUPS, OTHER_NAME, PETS, USER, companion, words_for
from novaberg_app.memory.facts.claims import Claim
from novaberg_app.recall.terms import fold, words_of
from novaberg_app.store.models.memory import FactRow

Kind = Literal["person", "pet", "place"]

_TITLES = frozenset({"herr", "frau", "mr", "mrs", "ms", "dr", "prof", "oma", "opa", "tante", "onkel", "aunt", "uncle"})
_OF_PEOPLE = ("age", "birthday", "job", "employer", "residence", "condition", "medication", "allergy", "diet", "died")
_PLACES = {"residence": "home", "origin": "origin"}
# These are also everyday words, and mean the relation only after "my".
_AMBIGUOUS = frozenset({"mann", "frau", "chef", "kind", "baby", "ex", "mate", "nan", "manager", "partner", "kater"})
_MINE = re.compile(packs.words("people.mine"))
_FOLDED = {fold(word): companion(word) for word in COMPANIONS.split("|")}


F = TypeVar("F", Claim, FactRow)


@dataclass
class Person(Generic[F]):
    name: str
    """The relation itself, such as "mother", until a name is known."""
    kind: Kind = "person"
    relation: str | None = None
    of: str = USER
    """Whose relative, friend or pet this is."""
    other_names: list[str] = field(default_factory=list)
    facts: list[F] = field(default_factory=list)
    """Those about them, and those that name them."""

    @property
    def names(self) -> list[str]:
        return [self.name, *self.other_names]

    @property
    def is_named(self) -> bool:
        return companion(self.name) is None


class Circle(Generic[F]):
    """Everybody who occurs in some facts, which come oldest first."""

    def __init__(self, facts: Sequence[F]) -> None:
        self.people: list[Person[F]] = []
        self._by_name: dict[str, Person[F]] = {}
        self._merged = {fold(each.value): each.subject for each in facts if each.attribute == OTHER_NAME}
        for fact in facts:
            if companion(fact.attribute):
                self._relate(fact)
        for fact in facts:
            self._file(fact)

    def find(self, name: str) -> Person[F] | None:
        """By a name, or by a relation that only one of them has."""
        if found := self._by_name.get(fold(self._main_name(name))):
            return found
        holders = self.holders(companion(name) or "")
        return holders[0] if len(holders) == 1 else None

    def holders(self, relation: str) -> list[Person[F]]:
        return [each for each in self.people if each.of == USER and each.relation in GROUPS.get(relation, (relation,))]

    def name_of(self, subject: str) -> str:
        found = self.find(subject)
        return found.name if found and found.kind != "place" else subject

    def named_in(self, text: str) -> list[Person[F]]:
        """Return the people and pets that a text speaks of, by name or by relation, in its order."""
        found: dict[int, Person[F]] = {}
        for person in self._mentions(words_of(text)):
            found.setdefault(id(person), person)
        return list(found.values())

    def words_for(self, person: Person[F]) -> list[str]:
        """Return all that a text may call them."""
        only_one = person.relation and person.of == USER and len(self.holders(person.relation)) == 1
        # "A friend" in a text is seldom the one friend who is known.
        is_telling = only_one and person.relation not in ("friend", "colleague")
        by_relation: Sequence[str] = words_for(person.relation) if person.relation and is_telling else []
        return [*(word for name in person.names for word in _calling(name)), *by_relation]

    def _mentions(self, words: Sequence[str]) -> Iterator[Person[F]]:
        called = {word: each for each in self.people if each.kind != "place" for word in _names_of(each)}
        for before, word in zip(["", *words], words, strict=False):
            if person := called.get(word) or called.get(word.removesuffix("s")):
                yield person
            elif (word not in _AMBIGUOUS or _MINE.fullmatch(before)) and (relation := relation_in(word)):
                holders = self.holders(relation) or self._pets_of_unknown_kind(relation)
                yield from holders if len(holders) == 1 or companion(word) is None else ()

    def _pets_of_unknown_kind(self, relation: str) -> list[Person[F]]:
        return [each for each in self.holders("pet") if each.relation == "pet" and relation in PETS]

    def _main_name(self, name: str) -> str:
        for _ in self._merged:
            name = self._merged.get(fold(name), name)
        return name

    def _entry(self, name: str) -> Person[F]:
        main = self._main_name(name)
        if fold(main) not in self._by_name:
            self._by_name[fold(main)] = Person(main)
            self.people.append(self._by_name[fold(main)])
        person = self._by_name[fold(main)]
        if fold(name) not in map(fold, person.names):
            person.other_names.append(name)
        return person

    def _relate(self, fact: F) -> None:
        person, relation = self._entry(fact.value), companion(fact.attribute)
        # How they stand to the user counts before how they stand to somebody else.
        if fact.subject == USER or person.relation is None:
            person.relation, person.of = relation, fact.subject
            person.kind = "pet" if relation in PETS else "person"
        person.facts.append(fact)

    def _file(self, fact: F) -> None:
        if fact.subject == USER:
            if fact.attribute in _PLACES:
                place = self._entry(fact.value)
                place.kind, place.relation = "place", _PLACES[fact.attribute]
                place.facts.append(fact)
            return
        person, relation = self.find(fact.subject), companion(fact.subject)
        is_somebody = fact.attribute in (*_OF_PEOPLE, OTHER_NAME) or companion(fact.attribute)
        if person is None and (relation or (is_somebody and fact.subject[0].isupper())):
            person = self._entry(fact.subject)
            person.relation, person.kind = relation, "pet" if relation in PETS else "person"
        if person:
            person.facts.append(fact)
            if fact.attribute == OTHER_NAME:
                self._entry(fact.value)


def relation_in(word: str) -> str | None:
    """Return the relation or the group of relations that a folded word names, also in the plural or genitive."""
    groups = {"geschwister": "sibling", "eltern": "parent", "kinder": "child", "children": "child"}
    single = word.removesuffix("s")
    return _FOLDED.get(word) or _FOLDED.get(single) or groups.get(word) or (single if single in GROUPS else None)


def relations_in(text: str) -> list[str]:
    """Return the relations that a text names, such as "mother" for "my mum's"."""
    words = words_of(text)
    meant = [
        w for before, w in zip(["", *words], words, strict=False) if w not in _AMBIGUOUS or _MINE.fullmatch(before)
    ]
    return list(dict.fromkeys(filter(None, map(relation_in, meant))))


def _names_of(person: Person[F]) -> list[str]:
    return [word for name in person.names if not companion(name) for word in _calling(name)]


def _calling(name: str) -> list[str]:
    return [word for word in words_of(name) if word not in _TITLES and len(word) > 1]
