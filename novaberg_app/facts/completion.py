"""Adds what a small model leaves out when it restates: who somebody is, and what lasts of an event or an aside.

Code proposes a plain sentence from the message's own words, and it counts only if the message surely entails it.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from novaberg_app.facts import kinds
from novaberg_app.facts.people import TITLES
from novaberg_app.facts.restatement import MOST_SENTENCES, Said, topic_and_sentence
from novaberg_app.facts.verification import CLAUSE_END, SURELY, Told, checked
from novaberg_app.facts.wording import my, sentence_for
from novaberg_app.nlp.life_readers import LifeReaders, Statement
from novaberg_app.packs import Texts
from novaberg_app.recall.terms import fold, stems_of, telling_words, words_of
from novaberg_app.recall.traits import FIRST_PERSON
from novaberg_app.store.models.facts import USER

_MOST_GUESSES, _PLAUSIBLE_FROM, _POSSIBLY = 10, 0.2, 0.1
_STATES = ("allergy", "medication", "condition", "residence", "employer")
# A breed is filed under the first of these that it entails.
_ANIMALS = ("dog", "cat")


def completed(readers: LifeReaders, said: Said, told: Sequence[Told]) -> list[Told]:
    alone = replace(said, before="")
    told = [_with_known_role(readers, _in_their_own_person(each, said), said.language) for each in told]
    relations = _relations(readers, alone, told)
    # "I have two sons, Kit and Sol" has become a sentence for each.
    lists = [
        each
        for each in told
        if each.statement.kind == kinds.RELATION
        and each.statement.names
        and relations.keys() >= set(each.statement.names)
    ]
    return [*relations.values(), *(each for each in told if each not in lists), *_states(readers, alone, told)]


def overlooked(readers: LifeReaders, said: Said, restated: Sequence[str], told: Sequence[Told]) -> list[Told]:
    """Return what the model has filed under health and the readers have let go, as when only the symptoms were told.

    Unless the message surely entails it, it is not proven, and she asks.
    """
    alone, known = replace(said, before=""), " ".join(each.text for each in told if each.statement.kind in kinds.VITAL)
    untold = stems_of(said.text) - stems_of(known)
    for topic, sentence in map(topic_and_sentence, restated[:MOST_SENTENCES]):
        if topic not in kinds.VITAL or not (found := checked(readers, alone, sentence, _POSSIBLY, topic)):
            continue
        read = found.statement
        if topic == "allergy" and read.kind == kinds.OTHER and read.value and not read.is_about_another:
            value = read.value.lower() if read.value.lower() in said.text else read.value
            found = checked(readers, alone, sentence_for(USER, topic, value, said.language), _POSSIBLY, topic) or found
            read = found.statement
        is_vital = read.kind in kinds.VITAL and read.standing["lasting"] >= SURELY
        is_in_the_message = any(stem in word for stem in stems_of(read.value) for word in untold)
        if is_vital and read.entailed >= _POSSIBLY and is_in_the_message:
            return [replace(found, is_proven=read.entailed >= SURELY)]
    return []


def _in_their_own_person(told: Told, said: Said) -> Told:
    """Where the user gives their name, the model may go on with it: "Curtis lives in Toledo"."""
    statement = told.statement
    is_by_name = _is_the_user(told.text, said) and not statement.roles
    if not (
        is_by_name
        and statement.value
        and statement.kind != kinds.OTHER
        and Texts(said.language).knows(f"my_fact.{statement.kind}")
    ):
        return told
    text = sentence_for(USER, statement.kind, statement.value, said.language)
    return replace(told, statement=replace(statement, text=text, is_about_another=False, names=[]))


def _is_the_user(name: str, said: Said) -> bool:
    return words_of(name)[:1] == words_of(said.user_name)[:1]


def _relations(readers: LifeReaders, said: Said, told: Sequence[Told]) -> dict[str, Told]:
    found: dict[str, Told] = {}
    in_jokes = stems_of(" ".join(each.text for each in told if each.standing == "unreal"))
    guesses = dict.fromkeys(_guesses(said, [each.statement for each in told if each.standing != "unreal"]))
    serious = [each for each in guesses if not (stems_of(" ".join(each)) <= in_jokes or _is_a_title(each[1], said))]
    for name, role in serious[:_MOST_GUESSES]:
        word = role if kinds.is_a_relation(role) else kinds.relation_named(role) or role
        guess = None if name in found else _if_sure(readers, said, _is_my(name, word, said.language))
        if guess and guess.standing == "lasting":
            relation = replace(guess.statement, kind=kinds.RELATION, is_about_another=False, names=[name], roles=[word])
            found[name] = replace(guess, statement=relation)
    return found


def _if_sure(readers: LifeReaders, said: Said, guess: str) -> Told | None:
    """Among many blind guesses, some pass the tuned layers by chance, so the published model has to agree."""
    told = checked(readers, said, guess, SURELY)
    return told if told and readers.verifier.supports(told.passage, guess).entailed >= _PLAUSIBLE_FROM else None


def _guesses(said: Said, real: Sequence[Statement]) -> Iterator[tuple[str, str]]:
    """Yield names with roles: those that stand in one sentence, and then those that stand anywhere in the message."""
    stated = [each for each in real if each.kind == kinds.RELATION and (each.is_about_another or len(each.names) == 1)]
    placed = {name for each in stated if each.roles for name in each.names}
    taken = {kinds.relation_named(role) for each in stated if each.names for role in each.roles}

    def unplaced(names: Sequence[str]) -> list[str]:
        return [
            name
            for name in names
            if name[:1].isupper()
            and not (name in placed or _is_the_user(name, said) or kinds.relation_named(name) or _owns(name, said))
        ]

    for each in real:
        yield from (
            (name, role) for name in unplaced(each.names) for role in each.roles[:1] if kinds.relation_named(role)
        )
    spoken = [word for word in kinds.relation_words_in(said.text) if kinds.relation_named(word) not in taken]
    yield from ((name, role) for role in (*spoken, *_ANIMALS) for each in real for name in unplaced(each.names))


def _is_a_title(role: str, said: Said) -> bool:
    """In "Frau Dr. Berg" it is one, and the verifier takes her for a wife. In "meine Frau" it is none."""
    before = re.findall(rf"(?i)(\w+) {re.escape(role)}\b", said.text)
    is_before_a_name = re.search(rf"(?i:\b{re.escape(role)}) [A-ZÄÖÜ]", said.text)
    return fold(role) in TITLES and bool(is_before_a_name) and not any(map(FIRST_PERSON.search, before))


def _owns(name: str, said: Said) -> bool:
    """Return whether the name is a genitive, as in "Merles Frau"."""
    following = re.search(rf"(?i)\b{re.escape(name)}(?<=s) (\w+)", said.text)
    return bool(following and kinds.relation_named(following[1]))


def _with_known_role(readers: LifeReaders, told: Told, language: str) -> Told:
    statement = told.statement
    if (
        statement.kind == kinds.RELATION
        and statement.names
        and statement.roles
        and not kinds.relation_named(statement.roles[0])
    ):
        for animal in _ANIMALS:
            if readers.verifier.supports(told.text, _is_my(statement.names[0], animal, language)).entailed >= SURELY:
                return replace(told, statement=replace(statement, roles=[animal]))
    return told


def _is_my(name: str, role: str, language: str) -> str:
    return Texts(language).say("my_fact.relation", value=name, mine=my(role, language))


def _states(readers: LifeReaders, said: Said, told: Sequence[Told]) -> Iterator[Told]:
    """Yield "I live in Kiel" for "We moved to Kiel", and "I have asthma" for a clause that no sentence restates."""
    covered = stems_of(" ".join(each.text for each in told))
    own = (clause for clause in CLAUSE_END.split(said.text) if FIRST_PERSON.search(clause))
    left_out = [each for each in own if stems_of(" ".join(telling_words(each))) - covered][:_MOST_GUESSES]
    events = [each.statement for each in told if each.standing == "news" and FIRST_PERSON.search(each.text)]
    known = stems_of(" ".join(each.text for each in told if each.standing == "lasting"))
    for read in (*events, *(readers.statement(clause, clause) for clause in left_out)):
        value = " ".join(word for word in read.value.split() if stems_of(word) and not stems_of(word) & known)
        if read.kind in _STATES and value and not read.is_about_another:
            guess = _if_sure(readers, said, sentence_for(USER, read.kind, value, said.language))
            if guess and guess.statement.standing["lasting"] >= SURELY:
                known |= stems_of(value)
                yield guess
