"""Reads old messages again for facts and people, newest first and one at a time, so that it can stop at any point."""

from uuid import UUID

from sqlalchemy import ColumnElement, and_, delete, exists, func, literal, select
from sqlalchemy.orm import Session

from novaberg_app.chain.learning import learn
from novaberg_app.chain.run import Run
from novaberg_app.chain.state import State
from novaberg_app.domain.turn import Pair
from novaberg_app.errors import Postponed
from novaberg_app.store.jobs import add_job, import_under_way
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.store.models.work import JobRow

KIND = "study"


def study(run: Run) -> None:
    pair = run.pair_of_job()
    if run.db.scalar(select(import_under_way(literal(pair.user_id)))):
        # An import stores its newest messages last.
        raise Postponed(3.0)
    unread = select(TurnRow).where(_readable(pair.id), ~TurnRow.studied)
    row = run.db.scalar(unread.order_by(TurnRow.at.desc(), TurnRow.seq.desc()).limit(1))
    if row is None:
        run.services.dispatcher.dispatch(pair.user_id)
        return
    turn, acted = row.to_turn(), row.acted
    state = State(pair, turn, plan=row.plan)
    if turn.reading is None:
        state.amend_turn(reading=run.services.readers.read(turn.content))
    learn(run, state, acted=acted, keeps=False)
    # A message that the model cannot read is not tried for ever.
    run.update_turn(turn.id, studied=True)
    run.flaw, run.again = None, True


def start_study(db: Session, pair: Pair) -> None:
    db.execute(delete(JobRow).where(_jobs(pair.id), JobRow.status == "failed"))
    add_job(db, KIND, pair.user_id, pair.id, key=f"{KIND}:{pair.id}")


def stop_study(db: Session, pair: Pair) -> None:
    db.execute(delete(JobRow).where(_jobs(pair.id)))


def study_progress(db: Session, pair: Pair) -> Json:
    counts = select(func.count(), func.count().filter(TurnRow.studied)).where(_readable(pair.id))
    total, read = db.execute(counts).one()
    job = db.scalar(select(JobRow).where(_jobs(pair.id)))
    failed = job is not None and job.status == "failed"
    return {
        "running": job is not None and not failed,
        "read": read,
        "total": total,
        "error": job.error if job and failed else None,
    }


def _jobs(character_id: UUID) -> ColumnElement[bool]:
    return and_(JobRow.kind == KIND, JobRow.character_id == character_id)


def _readable(character_id: UUID) -> ColumnElement[bool]:
    """Return the user's own statements.

    A request was dealt with when it was made, and a waiting turn has its own job.
    """
    waiting = exists().where(JobRow.turn_id == TurnRow.id, JobRow.status != "failed")
    theirs = and_(TurnRow.character_id == character_id, TurnRow.role == "user")
    return and_(theirs, ~TurnRow.superseded, ~TurnRow.hidden, ~TurnRow.acted, ~waiting)
