"""Words the facts that an earlier release stored as subject, attribute and value, and gives their people rows."""

from collections.abc import Sequence

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from novaberg_app.facts import kinds, slots
from novaberg_app.facts.history import in_slot, rewrite_history
from novaberg_app.facts.people import Circle, people_of, settle
from novaberg_app.recall.index import Document, Index
from novaberg_app.store.database import Database, lock_user
from novaberg_app.store.models.facts import FactRow, FactSourceRow


def adopt_all(database: Database, index: Index) -> None:
    """This is safe to repeat, also twice at once, and takes one query where there is nothing to do."""
    with database.transaction() as db:
        users = db.scalars(select(FactRow.user_id).where(FactRow.text == "").distinct()).all()
    for user_id in users:
        with database.transaction() as db:
            lock_user(db, user_id)
            adopt(db, index, db.scalars(select(FactRow).where(FactRow.user_id == user_id, FactRow.text == "")).all())


def adopt(db: Session, index: Index, facts: Sequence[FactRow]) -> None:
    """Second names go first and relations next, so that each later fact finds its person."""
    if not facts:
        return
    for fact in facts:
        slots.word(db, fact)
    for fact in sorted(facts, key=lambda f: (f.kind != kinds.OTHER_NAME, f.kind != kinds.RELATION, f.valid_from)):
        # Namesakes were one entry, and stay one.
        known = Circle(db, fact.user_id, fact.character_id).find(slots.somebody_in(fact)[0])
        slots.link(db, fact, known or slots.person_of(db, fact))
        settle(db, people_of(db, FactRow.id == fact.id))
    index.replace(db, [Document.of_fact(fact) for fact in facts])


def join_histories(db: Session, index: Index, restored: Sequence[FactSourceRow], *, by_attribute: bool) -> None:
    """Make one history of what an archive brought and what was there, once each fact in a slot has its statements.

    In an archive of version 1 it went `by_attribute` whether a second value ends the first.
    """
    facts = {source: fact for source in restored if (fact := db.get(FactRow, source.fact_id))}
    for source, fact in facts.items():
        here = in_slot(fact.user_id, fact.character_id, fact.slot)
        if by_attribute and fact.kind not in kinds.SINGLE:
            source.beside |= not db.scalar(select(exists().where(here, FactRow.valid_to == source.at)))
    for slot in {(fact.user_id, fact.character_id, fact.slot) for fact in facts.values()}:
        if not db.scalar(select(exists().where(in_slot(*slot), ~exists().where(FactSourceRow.fact_id == FactRow.id)))):
            rewrite_history(db, index, *slot)
