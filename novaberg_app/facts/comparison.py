"""Compares a new sentence with the nearest stored facts: it says the same, changes one, or is another."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from uuid import UUID

from sqlalchemy import select
from sqlalchemy.orm import Session

from novaberg_app import packs
from novaberg_app.domain.hit import Hit
from novaberg_app.domain.turn import Pair, Turn
from novaberg_app.facts import kinds
from novaberg_app.facts.history import same_text
from novaberg_app.facts.known import owner_of
from novaberg_app.facts.verification import Told
from novaberg_app.nlp.life_readers import Change, LifeReaders
from novaberg_app.recall.search import Search
from novaberg_app.store.models.facts import FactRow, FactSourceRow

_ALSO = re.compile(rf"\b(?:{packs.words('comparing.also')})\b", re.I)
_NEAREST, _OF_ITS_KIND = 3, 3
_RELATED_FROM = 0.3
# How sure the reader must be that an old fact no longer holds. A guess must not retire an allergy or a child.
_ENDS_FROM = {"single": 0.4, "alike": 0.5, "unlike": 0.7, "guarded": 0.8}
_GUARDED = (*kinds.VITAL, kinds.RELATION, "died")
# Both readers take "I do pottery now" for a new job.
_PASTIMES = ("hobby", "likes", "dislikes")
_SAYS_NOTHING_NEW, _READ_RIGHT_FROM, _SURELY_PUTS_RIGHT = 0.9, 0.9, 0.85


@dataclass(frozen=True)
class About:
    """Whom a sentence is about: `subject` as the API shows it, and their row if they have one yet."""

    subject: str
    person_id: UUID | None


@dataclass
class Comparison:
    same: FactRow | None = None
    replaces: list[tuple[FactRow, Change]] = field(default_factory=list)
    replaced_by: list[FactRow] = field(default_factory=list)
    """Facts that were told after it, where old messages are read late."""


def neighbours(db: Session, pair: Pair, found: Search | None, turn: Turn, kind: str, about: About) -> list[FactRow]:
    """Return the closest facts by meaning, and the latest of the same kind about the same person."""
    ids = [hit.id for hit in _nearest(db, found)] if found else []
    of_this_turn = select(FactSourceRow.fact_id).where(FactSourceRow.turn_id == turn.id)
    theirs = select(FactRow).where(FactRow.user_id == pair.user_id, FactRow.character_id == owner_of(pair))
    theirs = theirs.where(FactRow.id.not_in(of_this_turn))
    same_person = FactRow.person_id == about.person_id if about.person_id else FactRow.subject == about.subject
    alike = theirs.where(FactRow.kind.in_(kinds.kinds_like(kind)), same_person).order_by(FactRow.valid_from.desc())
    of_its_kind = db.scalars(alike.limit(_OF_ITS_KIND)).all() if kind not in (kinds.OTHER, kinds.RELATION) else []
    return list(dict.fromkeys([*db.scalars(theirs.where(FactRow.id.in_(ids))), *of_its_kind]))


def _nearest(db: Session, found: Search) -> list[Hit]:
    close = found.of_kind(["fact"]) & ((found.scan.cosines >= _RELATED_FROM) | found.fitting())
    return found.best(db, close, _NEAREST)


def compare(readers: LifeReaders, told: Told, turn: Turn, about: About, stored: Sequence[FactRow]) -> Comparison:
    found = Comparison()
    for fact in stored:
        is_theirs = (
            fact.person_id == about.person_id if fact.person_id and about.person_id else fact.subject == about.subject
        )
        if not (is_theirs or fact.kind == kinds.RELATION) or _is_of_another_relative(fact, told):
            continue
        if same_text(fact.text) == same_text(told.text):
            found.same = fact
        elif fact.valid_from > turn.at:
            if _says_it(readers, fact, told, is_theirs):
                found.same = fact
            elif _ends(readers.change(told.text, fact.quote, fact.text), told.statement.kind, fact.kind, is_theirs):
                found.replaced_by.append(fact)
        else:
            may_be_misread = fact.kind in _GUARDED and told.statement.entailed < _READ_RIGHT_FROM
            alike = is_theirs and fact.kind == told.statement.kind and not may_be_misread
            change = change_between(readers, fact.text, told, alike=alike)
            holds = fact.valid_to is None or fact.valid_to > turn.at
            if holds and _ends(change, fact.kind, told.statement.kind, is_theirs):
                found.replaces.append((fact, change))
            elif change.same > change.ends and _says_it(readers, fact, told, is_theirs):
                found.same = found.same or fact
    return found


def _is_of_another_relative(fact: FactRow, told: Told) -> bool:
    """That Katrin is their daughter changes nothing about who their granddaughter is."""
    new = told.statement
    if not (fact.kind == new.kind == kinds.RELATION and fact.person_id and new.names and new.roles):
        return False
    role = kinds.relation_named(new.roles[0]) or new.roles[0].lower()
    is_alike = fact.attribute in kinds.group_of(role) or {fact.attribute, role} <= {*kinds.PARTNERS}
    return not is_alike and not any(same_text(name) in same_text(fact.text) for name in new.names)


def change_between(readers: LifeReaders, old: str, told: Told, *, alike: bool) -> Change:
    """Return the reading that sees most of a change, which is easily overlooked among all that a message tells.

    Two `alike` sentences are also compared by themselves, unless the user says "also".
    """
    texts = [told.passage, told.quote]
    if (
        alike
        and not _ALSO.search(told.quote)
        and (told.statement.kind in kinds.SINGLE or readers.verifier.supports(told.text, old).verdict == "contradicted")
    ):
        texts.append(told.text)
    return max((readers.change(old, text, told.text) for text in dict.fromkeys(texts)), key=lambda each: each.ends)


def _says_it(readers: LifeReaders, fact: FactRow, told: Told, is_theirs: bool) -> bool:
    """The verifier takes "Emil is my son" to follow from "Kit is my son" too readily, so the names must agree."""
    has_the_names = all(same_text(name) in same_text(f"{fact.text} {fact.subject}") for name in told.statement.names)
    return is_theirs and has_the_names and readers.verifier.supports(fact.text, told.text).entailed >= _SAYS_NOTHING_NEW


def _ends(change: Change, old_kind: str, new_kind: str, is_theirs: bool) -> bool:
    if old_kind in _GUARDED:
        return change.ends >= _ENDS_FROM["guarded"] and change.change + change.fix > change.clash
    if old_kind in kinds.SINGLE and new_kind in _PASTIMES:
        return False
    if not (is_theirs and old_kind in kinds.kinds_like(new_kind)):
        return change.ends >= _ENDS_FROM["unlike"]
    return change.ends >= _ENDS_FROM["single" if old_kind == new_kind and old_kind in kinds.SINGLE else "alike"]


def put_right_by(db: Session, readers: LifeReaders, found: Search, turn: Turn, text: str) -> list[UUID]:
    """Return the facts that the message itself surely corrects, for when its restatement has lost the correction."""
    ids = [hit.id for hit in _nearest(db, found) if not hit.outdated and hit.at < turn.at]
    facts = db.scalars(select(FactRow).where(FactRow.id.in_(ids), FactRow.kind.not_in(_GUARDED), ~FactRow.corrected))
    return [fact.id for fact in facts if readers.change(fact.text, text).fix >= _SURELY_PUTS_RIGHT]
