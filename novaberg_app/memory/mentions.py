"""Finds what the user has said of somebody lately."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import select
from sqlalchemy.orm import Session

from novaberg_app.domain.turn import Pair, Turn
from novaberg_app.memory.statements import assertions_in
from novaberg_app.recall import traits
from novaberg_app.recall.terms import fold, stems
from novaberg_app.store.models.memory import EntryRow
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.store.turns import as_corrected

_SHOWN = 5
_LONGEST = 400


def latest_mentions(db: Session, pair: Pair, names: Sequence[str]) -> list[Turn]:
    """Newest first, cut down to what they state. The index also knows the turns that only say "he"."""
    keys = [traits.hashed(stem, pair.id) for name in names for stem in stems(fold(name))]
    naming = select(EntryRow.turn_id).where(EntryRow.scope_id == pair.id, EntryRow.terms.overlap(keys))
    query = select(TurnRow).where(TurnRow.id.in_(naming), TurnRow.role == "user")
    turns = as_corrected(db, db.scalars(query.order_by(TurnRow.at.desc(), TurnRow.seq.desc()).limit(4 * _SHOWN)).all())
    stated = (replace(turn, content=" ".join(assertions_in(turn.content))[:_LONGEST]) for turn in turns)
    return [turn for turn in stated if turn.content][:_SHOWN]
