"""Finds the turns that speak of somebody."""

import re

from sqlalchemy import ColumnElement, Select, exists, or_, select
from sqlalchemy.orm import Session

from novaberg_app.facts import kinds
from novaberg_app.facts.people import keys_of
from novaberg_app.recall import traits
from novaberg_app.recall.terms import stems
from novaberg_app.store.models.facts import FactSourceRow, MentionRow, PersonRow
from novaberg_app.store.models.memory import EntryRow
from novaberg_app.store.models.people import CharacterRow
from novaberg_app.store.models.turns import TurnRow


def turns_about(db: Session, person: PersonRow) -> Select[TurnRow]:
    """Newest first: those that point to them or told their facts and, if they have no namesake, any with their name."""
    theirs = MentionRow.person_id == person.id
    stated = select(FactSourceRow.turn_id).join(MentionRow, MentionRow.fact_id == FactSourceRow.fact_id).where(theirs)
    ids = [select(MentionRow.turn_id).where(theirs), stated]
    others = (PersonRow.user_id == person.user_id, PersonRow.id != person.id, PersonRow.keys.overlap(person.keys))
    found: list[ColumnElement[bool]] = [TurnRow.id.in_(ids[0].union(ids[1]))]
    if not db.scalar(select(exists().where(*others))):
        names = (
            [person.name, *person.other_names, *person.former_names]
            if person.is_named
            else kinds.words_for(person.name)
        )
        words = [word for name in names for word in (name, *name.split()[:1]) if keys_of(name)[0] in keys_of(word)]
        scopes = (
            [person.character_id]
            if person.character_id
            else db.scalars(
                select(CharacterRow.id).where(CharacterRow.user_id == person.user_id, CharacterRow.shares_data)
            )
        )
        terms = [
            traits.hashed(stem, scope)
            for scope in scopes
            for name in names
            for key in keys_of(name)
            for stem in stems(key)
        ]
        indexed = select(EntryRow.turn_id).where(EntryRow.user_id == person.user_id, EntryRow.terms.overlap(terms))
        # The index goes by stems, which other words share.
        naming = TurnRow.content.regexp_match(rf"(?<!\w)(?:{'|'.join(map(re.escape, words))})s?(?!\w)", "i")
        found.append(TurnRow.id.in_(indexed) & naming)
    query = select(TurnRow).where(TurnRow.user_id == person.user_id, or_(*found), ~TurnRow.hidden, ~TurnRow.superseded)
    return query.order_by(TurnRow.at.desc(), TurnRow.seq.desc())
