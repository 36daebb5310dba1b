"""Reads old messages again for facts and people, newest first and one at a time, so that it can stop at any point."""

from uuid import UUID

from sqlalchemy import ColumnElement, and_, delete, exists, func, literal, select
from sqlalchemy.orm import Session

from novaberg_app.agents.plan import Plan
from novaberg_app.domain.turn import Pair
from novaberg_app.errors import Postponed
from novaberg_app.pipeline.learning import is_unasked, learn
from novaberg_app.store.jobs import add_job, import_under_way
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.facts import FactRow, FactSourceRow
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.store.models.work import JobRow
from novaberg_app.store.turns import as_corrected
from novaberg_app.work.run import Run
from novaberg_app.work.state import State

KIND = "study"


def study(run: Run) -> None:
    pair = run.pair_of_job()
    if run.db.scalar(select(import_under_way(literal(pair.user_id)))):
        # An import stores its newest messages last.
        raise Postponed(3.0)
    unasked = is_unasked(run.job)
    unread = select(TurnRow).where(_readable(pair.id, unasked), ~TurnRow.studied)
    row = run.db.scalar(unread.order_by(TurnRow.at.desc(), TurnRow.seq.desc()).limit(1))
    # Nothing old is sent to a model elsewhere unless the user asks.
    if row is None or (unasked and not run.services.settings.llm_is_local):
        run.services.dispatcher.dispatch(pair.user_id)
        return
    turn = row.to_turn()
    state, dealt_with = (
        State(pair, as_corrected(run.db, [row])[0], plan=Plan.from_json(row.plan)),
        _dealt_with(run.db, row),
    )
    if turn.reading is None:
        state.amend_turn(reading=run.services.readers.read(turn.content))
    learn(run, state, keeps=False, but_not=dealt_with)
    # A message that the model cannot read is not tried for ever.
    run.update_turn(turn.id, studied=True)
    run.flaw, run.again = None, True


def _dealt_with(db: Session, turn: TurnRow) -> list[str]:
    """Return the values of this turn that the user has edited, and the messages that forgetting has hidden."""
    given = select(FactRow.value).join(FactSourceRow).where(FactSourceRow.turn_id == turn.id, ~FactSourceRow.ends)
    hidden = select(TurnRow.content).where(TurnRow.user_id == turn.user_id, TurnRow.role == "user", TurnRow.hidden)
    return [*db.scalars(given.where(FactRow.corrected | FactRow.pinned.is_(False))), *db.scalars(hidden)]


def start_study(db: Session, pair: Pair) -> None:
    db.execute(delete(JobRow).where(_jobs(pair.id), (JobRow.status == "failed") | JobRow.state.has_key("unasked")))
    add_job(db, KIND, pair.user_id, pair.id, key=f"{KIND}:{pair.id}")


def stop_study(db: Session, pair: Pair) -> None:
    db.execute(delete(JobRow).where(_jobs(pair.id)))


def study_progress(db: Session, pair: Pair) -> Json:
    job = db.scalar(select(JobRow).where(_jobs(pair.id)))
    counts = select(func.count(), func.count().filter(TurnRow.studied)).where(_readable(pair.id, is_unasked(job)))
    total, read = db.execute(counts).one()
    failed = job is not None and job.status == "failed"
    return {
        "running": job is not None and not failed,
        "read": read,
        "total": total,
        "error": job.error if job and failed else None,
    }


def _jobs(character_id: UUID) -> ColumnElement[bool]:
    return and_(JobRow.kind == KIND, JobRow.character_id == character_id)


def _readable(character_id: UUID, only_chat: bool) -> ColumnElement[bool]:
    """Return the user's own statements.

    A request was dealt with when it was made, and a waiting turn has its own job.
    """
    waiting = exists().where(JobRow.turn_id == TurnRow.id, JobRow.status != "failed")
    theirs = and_(TurnRow.character_id == character_id, TurnRow.role == "user")
    theirs &= TurnRow.origin.in_(("chat",) if only_chat else ("chat", "import"))
    return and_(theirs, ~TurnRow.superseded, ~TurnRow.hidden, ~TurnRow.acted, ~waiting)
