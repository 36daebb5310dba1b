"""Finds what the user has told of days that still lie ahead, whether or not it is in the calendar."""

from collections.abc import Iterator
from datetime import date, datetime, timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from novaberg_app import clock
from novaberg_app.domain.hit import Hit
from novaberg_app.domain.sentences import sentences
from novaberg_app.domain.turn import Pair, Turn
from novaberg_app.nlp.readers import own_words
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.store.turns import as_corrected
from novaberg_app.times import find_times

_TOLD_WITHIN = timedelta(days=150)
_MOST_TURNS = 400
_LONGEST = 2000


def plans_between(db: Session, pair: Pair, first: date, last: date, now: datetime) -> list[tuple[date, Hit]]:
    """Return each plan with its day, the nearest first."""
    theirs = (TurnRow.character_id == pair.id, TurnRow.role == "user", ~TurnRow.superseded, ~TurnRow.hidden)
    # What was ordered is in the calendar, where it may since have been moved or deleted.
    query = select(TurnRow).where(
        *theirs, ~TurnRow.acted, TurnRow.in_play.is_not(True), TurnRow.at.between(now - _TOLD_WITHIN, now)
    )
    turns = as_corrected(db, db.scalars(query.order_by(TurnRow.seq.desc()).limit(_MOST_TURNS)).all())
    plans = [
        (day, Hit("turn", turn.id, sentence, turn.at, 0.0, [turn.id], role="user"))
        for turn in turns
        for day, sentence in _days_ahead(turn, first, last)
    ]
    return sorted(plans, key=lambda plan: plan[0])


def _days_ahead(turn: Turn, first: date, last: date) -> Iterator[tuple[date, str]]:
    if len(turn.content) > _LONGEST:
        return
    said_on = clock.to_local(turn.at, turn.timezone).date()
    for sentence in (each for each in sentences(own_words(turn.content)) if not each.endswith("?")):
        for phrase in find_times(sentence, turn.at, turn.timezone):
            day, until = phrase.day, phrase.last_day
            if day and until and not phrase.rrule and day > said_on and day <= last and until >= first:
                # A sentence such as "It's on the 9th." says too little by itself.
                yield day, turn.content if len(turn.content) <= 200 else sentence
                break
