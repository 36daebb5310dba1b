"""Which facts a character knows now, and which of them are pinned. All of it is worked out by Postgres."""

from collections.abc import Collection, Sequence
from datetime import datetime
from uuid import UUID

from sqlalchemy import ColumnElement, Select, and_, case, exists, func, or_, select
from sqlalchemy.orm import Session, aliased

from novaberg_app.domain.turn import Pair
from novaberg_app.facts.kinds import CLOSE_FAMILY, HOUSEHOLD, RELATION, SINGLE, VITAL
from novaberg_app.store.models.facts import USER, FactRow, FactSourceRow, PersonRow

_OF_THE_USER = FactRow.subject == USER
_AT_HOME = select(PersonRow.id).where(
    PersonRow.user_id == FactRow.user_id, PersonRow.of == USER, PersonRow.relation.in_(HOUSEHOLD)
)
_IS_AT_HOME = func.coalesce(exists(_AT_HOME.where(PersonRow.id == FactRow.person_id)), False)
_MAY_EAT_THERE = exists().where(
    PersonRow.id == FactRow.person_id, or_(PersonRow.relation.is_(None), PersonRow.relation.in_(CLOSE_FAMILY))
)
IS_VITAL = or_(
    and_(FactRow.kind.in_(VITAL), or_(_OF_THE_USER, FactRow.subject.in_(HOUSEHOLD), _IS_AT_HOME)),
    # Somebody whose allergy is told without saying who they are is often the user's own child.
    and_(FactRow.kind == "allergy", or_(_MAY_EAT_THERE, FactRow.subject.in_(CLOSE_FAMILY))),
)
_IS_HOUSEHOLD = and_(FactRow.kind == RELATION, _OF_THE_USER, FactRow.attribute.in_(HOUSEHOLD))
_IS_HOME_OR_JOB = and_(_OF_THE_USER, FactRow.kind.in_(("residence", "job", "employer")))
_BY_KIND = or_(IS_VITAL, _IS_HOUSEHOLD, _IS_HOME_OR_JOB, FactRow.kind == "died")
IS_PINNED = and_(FactRow.valid_to.is_(None), func.coalesce(FactRow.pinned, _BY_KIND))


def known_to(pair: Pair, table: type[FactRow] | type[PersonRow] = FactRow) -> ColumnElement[bool]:
    own = table.character_id == pair.id
    return and_(table.user_id == pair.user_id, or_(own, table.character_id.is_(None)) if pair.shares_data else own)


def owner_of(pair: Pair) -> UUID | None:
    """Return the `character_id` of what this character learns."""
    return None if pair.shares_data else pair.id


def current(pair: Pair) -> Select[FactRow]:
    return select(FactRow).where(known_to(pair), FactRow.valid_to.is_(None), FactRow.id.not_in(_overtaken(pair)))


def overtaken(db: Session, pair: Pair) -> dict[UUID, datetime]:
    """Return the facts that hold in their own history, with the time at which one from the other replaced them.

    A character that has begun to share data has two histories: its own, and the shared one.
    """
    query = _overtaken(pair)
    return dict(db.execute(query.add_columns(_NEWER.valid_from)).all())


def pins_of(db: Session, pair: Pair, limit: int) -> Sequence[tuple[FactRow, bool]]:
    """Return each with whether it is vital. The vital ones come first, and then those that were pinned by hand."""
    rank = case((IS_VITAL, 0), (FactRow.pinned.is_(True), 1), (_IS_HOUSEHOLD, 2), (_IS_HOME_OR_JOB, 3), else_=4)
    query = current(pair).where(IS_PINNED).add_columns(IS_VITAL).order_by(rank, FactRow.learned_at, FactRow.id)
    return db.execute(query.limit(limit)).all()


def portrait_of(db: Session, pair: Pair, limit: int) -> Sequence[FactRow]:
    """Return the facts that say most about the user, their family first."""
    is_relation = FactRow.kind == RELATION
    rank = case((_IS_HOUSEHOLD, 0), (_IS_HOME_OR_JOB, 1), (IS_VITAL, 2), (IS_PINNED, 3), (is_relation, 5), else_=4)
    query = current(pair).where(or_(_OF_THE_USER, IS_PINNED), FactRow.kind != "name")
    return db.scalars(query.order_by(rank, FactRow.learned_at, FactRow.id).limit(limit)).all()


def turns_that_stated(db: Session, fact_ids: Sequence[UUID]) -> list[UUID]:
    stated = select(FactSourceRow.turn_id).where(FactSourceRow.fact_id.in_(fact_ids), ~FactSourceRow.ends)
    return [turn_id for turn_id in db.scalars(stated.order_by(FactSourceRow.at)) if turn_id]


def successors_of(db: Session, fact_ids: Collection[UUID]) -> Sequence[tuple[UUID, UUID]]:
    """Return each of these facts that another has replaced, with that one."""
    ending = aliased(FactSourceRow)
    query = select(ending.fact_id, FactSourceRow.fact_id).join(FactSourceRow, FactSourceRow.id == ending.part_of)
    return db.execute(query.where(ending.ends, ending.fact_id.in_(fact_ids))).all() if fact_ids else []


_OLDER, _NEWER = aliased(FactRow), aliased(FactRow)


def _overtaken(pair: Pair) -> Select[UUID]:
    owners = ((_OLDER, _NEWER), (_NEWER, _OLDER))
    return select(_OLDER.id).where(
        _OLDER.user_id == pair.user_id,
        _NEWER.user_id == pair.user_id,
        _OLDER.slot == _NEWER.slot,
        _OLDER.kind.in_(SINGLE if pair.shares_data else ()),
        or_(*(and_(own.character_id == pair.id, shared.character_id.is_(None)) for own, shared in owners)),
        _OLDER.valid_to.is_(None),
        _NEWER.valid_to.is_(None),
        _OLDER.valid_from < _NEWER.valid_from,
    )
