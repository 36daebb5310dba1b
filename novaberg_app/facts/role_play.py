"""Tells whether a message belongs to a role play. One lasts until the user ends it, or the conversation does."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from novaberg_app.domain.turn import CONVERSATION_GAP, Pair, Turn
from novaberg_app.nlp.life_readers import LifeReaders, Purpose
from novaberg_app.store.models.turns import TurnRow

# Nothing is learned during a game, so one must plainly have begun.
_BEGINS_FROM, _ENDS_FROM = 0.7, 0.4
_TURNS_LOOKED_AT = 20


def is_in_play(db: Session, readers: LifeReaders, pair: Pair, turn: Turn, purpose: Purpose) -> bool:
    if (shown := _shown_by(purpose)) is not None:
        return shown
    earlier = (TurnRow.character_id == pair.id, TurnRow.role == "user", TurnRow.seq < turn.seq, ~TurnRow.superseded)
    query = select(TurnRow.at, TurnRow.in_play, TurnRow.content).where(*earlier).order_by(TurnRow.seq.desc())
    later = turn.at
    for at, in_play, content in db.execute(query.limit(_TURNS_LOOKED_AT)).all():
        if abs(later - at) > CONVERSATION_GAP:
            break
        # Imported turns, and those of earlier releases, have not been looked at.
        if (shown := _shown_by(readers.purpose_of(content, quickly=True)) if in_play is None else in_play) is not None:
            return shown
        later = at
    return False


def _shown_by(purpose: Purpose) -> bool | None:
    return True if purpose.shares["play"] >= _BEGINS_FROM else False if purpose.shares["stop"] >= _ENDS_FROM else None
