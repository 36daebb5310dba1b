"""Folds the turns that left the history window into the character's summary."""

from collections.abc import Sequence

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from novaberg_app.domain.turn import Pair, Turn
from novaberg_app.errors import ModelError, ModelUnavailable
from novaberg_app.llm.structured import ask_structured
from novaberg_app.memory import summary
from novaberg_app.store.characters import pair_by_id
from novaberg_app.store.models.people import CharacterRow
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.work.run import Run

_MOST_PROMPT_TOKENS = 1500


def summarise(run: Run) -> None:
    assert run.job is not None and run.job.character_id is not None
    pair = pair_by_id(run.db, run.job.character_id)
    character = run.db.get_one(CharacterRow, pair.id)
    before, through = (character.summary, character.summary_through), character.window_start - 1
    turns = summary.turns_to_summarise(run.db, character)
    if not turns:
        return
    text = summary.checked(_ask(run, pair, character.summary, turns), pair, character.summary, turns)

    def store(db: Session) -> None:
        row = db.get_one(CharacterRow, pair.id)
        still_there = select(func.count()).where(TurnRow.id.in_([turn.id for turn in turns]), ~TurnRow.hidden)
        # Something may have been forgotten while the model was writing about it.
        if (row.summary, row.summary_through) == before and db.scalar(still_there) == len(turns):
            row.summary, row.summary_through = text, through
        if row.summary_through < row.window_start - 1:
            summary.owe_summary(db, pair.user_id, pair.id)

    run.on_commit(store)


def _ask(run: Run, pair: Pair, so_far: str, turns: Sequence[Turn]) -> str:
    room = min(run.services.settings.llm_context // 3, _MOST_PROMPT_TOKENS)
    call = run.call(summary.messages_for(pair, so_far, turns, room), 2 * summary.SUMMARY_TOKENS)
    try:
        return str(ask_structured(run.services.model, call, summary.SummarySchema(), run.outcome())["summary"])
    except ModelError as error:
        if isinstance(error, ModelUnavailable) and not run.is_last_try:
            raise
        run.flaw = error.reason
        return ""
