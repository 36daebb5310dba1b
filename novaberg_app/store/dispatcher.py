"""The Dispatcher: the only writer of the stores, and the guard between their writers."""

import logging
from collections.abc import Iterable, Sequence
from uuid import UUID

from sqlalchemy import select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from novaberg_app.domain.write import PRECEDENCE, Write
from novaberg_app.errors import NovabergError, because
from novaberg_app.store.database import DATABASE_AWAY, Database, cause_of, lock_user
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.store.models.work import PendingWriteRow
from novaberg_app.store.snapshots import plain
from novaberg_app.store.stores import Store, Suppressed

log = logging.getLogger(__name__)


def propose(
    db: Session, write: Write, user_id: UUID, character_id: UUID | None = None, turn_id: UUID | None = None
) -> PendingWriteRow:
    row = PendingWriteRow(
        user_id=user_id,
        character_id=character_id,
        turn_id=turn_id,
        store=write.store,
        action=write.action,
        payload=plain(write.payload),
        source=write.source,
        target_id=write.target_id,
    )
    db.add(row)
    db.flush()
    return row


def writes_of(db: Session, turn_ids: Sequence[UUID]) -> Sequence[PendingWriteRow]:
    query = select(PendingWriteRow).where(PendingWriteRow.turn_id.in_(turn_ids)).order_by(PendingWriteRow.serial)
    return db.scalars(query.execution_options(populate_existing=True)).all()


class Dispatcher:
    def __init__(self, database: Database, stores: Iterable[Store]) -> None:
        self._database = database
        self._stores = {store.name: store for store in stores}

    def dispatch(self, user_id: UUID) -> None:
        """Apply the user's pending writes in order, each in the transaction that marks it."""
        pending = (
            select(PendingWriteRow)
            .where(PendingWriteRow.user_id == user_id, PendingWriteRow.status == "pending")
            .order_by(PendingWriteRow.serial)
            .limit(1)
        )
        while True:
            with self._database.transaction() as db:
                lock_user(db, user_id)
                write = db.scalar(pending)
                if write is None:
                    return
                try:
                    self._apply(db, write)
                except DATABASE_AWAY:
                    raise
                except NovabergError as error:
                    write.status, write.reason = "failed", error.reason
                except Exception as error:
                    # One broken row must not block those behind it.
                    log.exception("A write to %s failed", write.store, extra={"turn_id": write.turn_id})
                    write.status, write.reason = "failed", cause_of(error)

    def submit(self, db: Session, write: Write, user_id: UUID, character_id: UUID | None = None) -> PendingWriteRow:
        """Propose and apply in the caller's transaction, for a change that comes from no turn. Errors are raised."""
        lock_user(db, user_id)
        row = propose(db, write, user_id, character_id)
        self._apply(db, row)
        # Nothing will undo it, so the record keeps no second copy of the text.
        row.payload, row.before = {}, None
        db.flush()
        return row

    def undo(self, db: Session, writes: Sequence[PendingWriteRow]) -> list[PendingWriteRow]:
        """Take writes back, newest first. The caller holds the user's lock.

        Returns those that could not be. They stay `applied`, have changed nothing, and say why in `reason`.
        """
        kept = []
        for write in sorted(writes, key=lambda each: -each.serial):
            if write.status == "applied" and (reason := self._undo(db, write)):
                write.reason = reason
                kept.append(write)
            elif write.status in ("applied", "pending"):
                write.status, write.reason = "undone", None
            db.flush()
        return kept

    def _undo(self, db: Session, write: PendingWriteRow) -> str | None:
        try:
            with db.begin_nested():
                self._stores[write.store].undo(db, write)
        except NovabergError as error:
            return error.reason
        except IntegrityError:
            return because("changed_since", "Something else has taken its place since.")
        return None

    def _apply(self, db: Session, write: PendingWriteRow) -> None:
        store = self._stores[write.store]
        try:
            with db.begin_nested():
                if store.guarded:
                    _guard(db, store, write)
                store.apply(db, write)
        except Suppressed as suppressed:
            write.status, write.reason = "suppressed", suppressed.args[0]
        else:
            write.status = "applied"


def _guard(db: Session, store: Store, write: PendingWriteRow) -> None:
    """Explicit > commitment > implicit: first within the exchange, then against what is stored."""
    turn = db.get(TurnRow, write.turn_id) if write.source == "implicit" and write.turn_id else None
    # An offer may go unanswered, and what the message told must not be lost with it.
    if turn and turn.acted and not (store.name == "facts" and turn.only_offered):
        raise Suppressed(because("explicit_request"))
    rival = store.rival(db, write)
    if rival is None:
        return
    if write.source != "explicit" and PRECEDENCE[write.source] <= PRECEDENCE[rival.source]:
        raise Suppressed(because("already_there", f"It is already stored ({rival.source})."))
    write.target_id = rival.id
