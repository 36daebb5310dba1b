"""What a character knows now: one value where only one can hold, and how much each fact matters."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from sqlalchemy import ColumnElement, and_, or_, select
from sqlalchemy.orm import Session

from novaberg_app.domain.turn import Pair
from novaberg_app.memory.facts.attributes import (
    CHILDREN,
    PARTNERS,
    PETS,
    USER,
    VITAL,
    companion,
    holds_one_value,
    normal_attribute,
    slot_of,
)
from novaberg_app.memory.facts.claims import Claim
from novaberg_app.memory.people import Circle
from novaberg_app.store.models.memory import FactRow

_PINNED = (*VITAL, "residence", "job", "employer", *PARTNERS, *CHILDREN, *PETS, "roommate")
_NEXT_IN_RANK = ("mother", "father", "sister", "brother", "goal", "age", "studies", "friend", "boss", "hobby")


@dataclass(frozen=True)
class Known:
    facts: Sequence[FactRow]
    """Oldest first."""
    overtaken: dict[UUID, datetime]
    """Facts that are current in their own history, with the time at which one from another history replaced them."""
    circle: Circle[FactRow]


def known_to(pair: Pair) -> ColumnElement[bool]:
    own = FactRow.character_id == pair.id
    return and_(FactRow.user_id == pair.user_id, or_(own, FactRow.character_id.is_(None)) if pair.shares_data else own)


def load_known(db: Session, pair: Pair) -> Known:
    """A character's own facts and the shared ones have separate histories, as have two people who were merged."""
    query = select(FactRow).where(known_to(pair), FactRow.valid_to.is_(None))
    facts = db.scalars(query.order_by(FactRow.valid_from, FactRow.learned_at, FactRow.id)).all()
    circle = Circle(facts)
    rivals: dict[str, list[FactRow]] = defaultdict(list)
    for fact in facts:
        rivals[slot_of(circle.name_of(fact.subject), fact.attribute)].append(fact)
    overtaken = {
        fact.id: line[-1].valid_from
        for line in rivals.values()
        for fact in line[:-1]
        if (fact.character_id, fact.slot) != (line[-1].character_id, line[-1].slot)
        and holds_one_value(fact.subject, fact.attribute)
    }
    holding = [fact for fact in facts if fact.id not in overtaken]
    return Known(holding, overtaken, Circle(holding) if overtaken else circle)


def is_vital(fact: FactRow) -> bool:
    return fact.subject == USER and normal_attribute(fact.attribute) in VITAL


def is_vital_at_home(claim: Claim, circle: Circle[Claim]) -> bool:
    """Return whether it is about the health of the user's own child or partner."""
    person = circle.find(claim.subject)
    return claim.attribute in VITAL and bool(person and person.of == USER and person.relation in (*CHILDREN, *PARTNERS))


def is_pinned(fact: FactRow) -> bool:
    """The user's choice, or else by kind: health, diet, household, home, job, and who has died."""
    by_kind = fact.attribute == "died" or (fact.subject == USER and normal_attribute(fact.attribute) in _PINNED)
    return fact.valid_to is None and (by_kind if fact.pinned is None else fact.pinned)


def by_importance(facts: Sequence[FactRow]) -> list[FactRow]:
    def rank(fact: FactRow) -> int:
        order, attribute = (*_PINNED, *_NEXT_IN_RANK), normal_attribute(fact.attribute)
        if fact.pinned or attribute == "died":
            return len(VITAL) - 1
        if fact.subject != USER:
            return len(order) + (1 if attribute == "condition" else 3)
        return order.index(attribute) if attribute in order else len(order) + (0 if companion(attribute) else 2)

    return sorted(facts, key=rank)
