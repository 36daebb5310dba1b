"""Turns what a message tells into writes: new facts, facts said again, and facts that no longer hold."""

import re
from dataclasses import replace

from novaberg_app import packs
from novaberg_app.domain.turn import Pair, Turn
from novaberg_app.domain.write import Write
from novaberg_app.facts import kinds
from novaberg_app.facts.comparison import Comparison
from novaberg_app.facts.people import TITLES
from novaberg_app.facts.verification import Told
from novaberg_app.facts.writes import STORE, ending_write
from novaberg_app.recall.terms import fold, words_of
from novaberg_app.recall.traits import FIRST_PERSON
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.facts import USER
from novaberg_app.times.days_beside import with_dates_beside

SOMEBODY = "somebody"
# Between these a vital fact is asked about, and neither stored nor dropped.
_DOUBTFUL_FROM, _LASTING_FROM = 0.2, 0.45
_PLAINLY_LASTING, _SUCCEEDS_FROM = 0.6, 0.3
_OF = packs.words("fact_words.of")


def is_lasting(told: Told) -> bool:
    """A sentence of no known kind is more often a passing remark."""
    return told.is_proven and told.statement.standing["lasting"] >= (
        _PLAINLY_LASTING if told.statement.kind == kinds.OTHER else _LASTING_FROM
    )


def is_doubtful(told: Told) -> bool:
    return (
        not is_lasting(told)
        and told.statement.kind in kinds.VITAL
        and told.statement.standing["lasting"] >= _DOUBTFUL_FROM
    )


def is_news(told: Told) -> bool:
    return told.is_proven and told.standing in ("lasting", "news") and not is_lasting(told)


def parts_of(told: Told, pair: Pair, others: list[Told]) -> Json:
    """Return its subject, attribute, value and kind, and `who`: the name and the relation of its person."""
    statement = told.statement
    own_name = words_of(pair.user_name)[:1]
    names = [name for name in statement.names if statement.roles or words_of(name)[:1] != own_name]
    # In "meine Chefin heißt Frau Berg" the second is a title.
    roles = [role for at, role in enumerate(statement.roles) if not (at and fold(role) in TITLES)]
    relations = [kinds.relation_named(role) or role.lower() for role in roles]
    name, relation = next(iter(names), ""), next(iter(relations), None)
    parts = {"text": told.text, "kind": statement.kind, "attribute": statement.kind, "names": names, "who": ["", None]}
    parts |= {"subject": USER, "value": statement.value or told.text}
    if statement.kind == kinds.RELATION and not relations:
        parts |= {"kind": kinds.OTHER, "attribute": kinds.OTHER}
    elif statement.kind == kinds.RELATION:
        return parts | _of_a_relation(told, names, relations)
    speaks_of_them = FIRST_PERSON.search(told.text) is not None or len(names) < len(statement.names)
    if not (speaks_of_them or names or relations):
        # "The wedding is in Alaska" says where nobody lives.
        return parts | {"kind": kinds.OTHER, "attribute": kinds.OTHER}
    if (statement.is_about_another or not speaks_of_them) and (names or relations or not statement.names):
        relation = relation or _relation_of(name, others)
        known = relation if relation and (name or kinds.is_a_relation(relation)) else None
        parts |= {"subject": name or relation or SOMEBODY, "who": [name, known]}
    return parts


def _of_a_relation(told: Told, names: list[str], relations: list[str]) -> Json:
    owners = [
        name for name in names if re.search(rf"{re.escape(name)}(?:['’]|s\b)|\b(?:{_OF}) {re.escape(name)}", told.text)
    ]
    named = [name for name in names if name not in owners]
    if len(relations) == len(named) == 1 and (owners or not told.statement.is_about_another):
        subject = owners[0] if owners else USER
        return {
            "subject": subject,
            "attribute": relations[0],
            "value": named[0],
            "who": [named[0], None if owners else relations[0]],
        }
    if not names and not told.statement.is_about_another:
        return {"attribute": relations[0], "value": told.text}
    # It is kept as a sentence, and says nothing of how anybody stands to the user.
    subject = names[0] if names else next(iter(relations), SOMEBODY)
    return {
        "subject": subject,
        "kind": kinds.OTHER,
        "attribute": kinds.OTHER,
        "value": told.text,
        "who": [next(iter(names), ""), None],
    }


def _relation_of(name: str, others: list[Told]) -> str | None:
    """Return the relation that another sentence of the message gives this name, which tells namesakes apart."""
    giving = (
        each.statement
        for each in others
        if each.statement.kind == kinds.RELATION and not each.statement.is_about_another
    )
    roles = {each.roles[0] for each in giving if each.roles and [*map(fold, each.names)] == [fold(name)]}
    return kinds.relation_named(next(iter(roles))) if len(roles) == 1 else None


def fact_writes(told: Told, parts: Json, found: Comparison, turn: Turn, language: str) -> list[Write]:
    """News is no fact, but it may end one: "we sold the car"."""
    succeeds = bool(found.replaces) and told.statement.standing["lasting"] >= _SUCCEEDS_FROM
    if not (is_lasting(told) or is_doubtful(told) or succeeds):
        return [ending_write(fact.id, told.quote, turn) for fact, _ in found.replaces]
    text = with_dates_beside(told.text, turn.at, turn.timezone, language)
    dated = {"text": text, "value": text if parts["value"] == told.text else parts["value"]}
    write = Write(STORE, "create", parts | dated | {"quote": told.quote, "at": turn.at, "seq": turn.seq}, "implicit")
    if is_doubtful(told):
        return [] if found.same else [with_payload(write, doubtful=True)]
    replaces, replaced_by = [fact.id for fact, _ in found.replaces], [fact.id for fact in found.replaced_by]
    return [with_payload(write, same_as=found.same and found.same.id, replaces=replaces, replaced_by=replaced_by)]


def with_payload(write: Write, **more: object) -> Write:
    return replace(write, payload=write.payload | more)
