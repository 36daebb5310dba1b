"""Importing in two stages. The whole file is read and staged in one transaction, so a broken one changes nothing."""

from collections import Counter
from collections.abc import Iterator
from typing import IO
from uuid import UUID

from sqlalchemy import insert, literal, select, update
from sqlalchemy.orm import Session

from novaberg_app.domain.turn import Pair
from novaberg_app.errors import because
from novaberg_app.formats.ical_reader import CANCELLATIONS
from novaberg_app.formats.recognition import recognised
from novaberg_app.formats.records import Batch, Reader, Skipped, merged_reasons
from novaberg_app.formats.storing import SHARED_TURNS, store_batch
from novaberg_app.services import Services
from novaberg_app.store import jobs
from novaberg_app.store.characters import pairs_of
from novaberg_app.store.database import lock_user
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.imports import ImportBatchRow, ImportRow
from novaberg_app.store.snapshots import plain

_UNCOUNTED = (CANCELLATIONS, SHARED_TURNS, "event_origins")
_RECORDS_PER_BATCH = 200
# Chat waits for the user's lock, so one transaction stores only a little.
_RECORDS_PER_TRANSACTION = 10
_RECORDS_BEFORE_ANSWERING = 500


def import_file(services: Services, pair: Pair, upload: IO[bytes], *, character_was_named: bool) -> UUID:
    """A small file is in place on return. Workers store the rest of a large one."""
    with services.database.transaction() as db:
        report = _stage(db, pair, upload, character_was_named)
        jobs.add_job(db, "import", pair.user_id, state={"import_id": report.id})
    store_staged(services, pair.user_id, report.id, _RECORDS_BEFORE_ANSWERING)
    return report.id


def store_staged(services: Services, user_id: UUID, import_id: UUID, records: int) -> bool:
    """Store about so many records. Returns whether more are left."""
    while records > 0:
        with services.database.transaction() as db:
            lock_user(db, user_id)
            report = db.get(ImportRow, import_id)
            if report is None:
                return False
            done = _store_next(db, services, report)
        if not done or not report.remaining:
            return False
        records -= done
    return True


def _store_next(db: Session, services: Services, report: ImportRow) -> int:
    pairs, done = {each.id: each for each in pairs_of(db, report.user_id)}, 0
    waiting = select(ImportBatchRow).where(ImportBatchRow.import_id == report.id)
    while done < _RECORDS_PER_TRANSACTION:
        batch = db.scalar(waiting.order_by(ImportBatchRow.rank, ImportBatchRow.id).limit(1))
        if batch is None:
            break
        changes: Counter[str] = Counter()
        to = pairs.get(batch.character_id or report.character_id)
        # A character may have been deleted since.
        stored, name = store_batch(db, services, to, batch.kind, batch.records, changes) if to else 0, _name(batch.kind)
        report.changes = dict(changes + Counter(report.changes))
        if name in report.counts:
            report.counts = report.counts | {name: report.counts[name] + stored}
            known = Skipped(name, because("already_there"), len(batch.records) - stored)
            report.skipped = merged_reasons(report.skipped, [known])
        report.remaining -= len(batch.records)
        done += len(batch.records)
        db.delete(batch)
    return done


def _stage(db: Session, pair: Pair, upload: IO[bytes], character_was_named: bool) -> ImportRow:
    report: ImportRow | None = None
    found: Counter[str] = Counter()
    skipped: list[Json] = []
    namesakes = {} if character_was_named else {each.name: each.id for each in reversed(pairs_of(db, pair.user_id))}
    for format, findings in recognised(upload, Reader(pair.user_id, pair.user_name, pair.timezone, pair.name)):
        if is_first := report is None:
            report = ImportRow(user_id=pair.user_id, character_id=pair.id, format=format)
            db.add(report)
            db.flush()
        assert report is not None
        staged: list[int] = []
        members: dict[UUID, None] = {}
        before = found["turns"]
        for finding in findings:
            if isinstance(finding, Skipped):
                skipped = merged_reasons(skipped, [finding])
            elif finding.records:
                found[_name(finding.kind)] += len(finding.records)
                staged += _stage_batch(db, report.id, finding)
                if format == "sillytavern":
                    members |= {namesakes[name]: None for name in _speakers(finding) if name in namesakes}
        if members:
            _hand_out(db, staged, list(members))
            found[SHARED_TURNS] += (found["turns"] - before) * (len(members) - 1)
            report.character_id = next(iter(members)) if is_first else report.character_id
        elif staged and report.character_id != pair.id:
            _hand_out(db, staged, [pair.id])
    assert report is not None
    report.remaining, report.skipped = found.total(), skipped
    report.found = {name: count for name, count in found.items() if name not in _UNCOUNTED}
    report.counts = dict.fromkeys(report.found, 0)
    return report


def _stage_batch(db: Session, import_id: UUID, batch: Batch) -> Iterator[int]:
    for start in range(0, len(batch.records), _RECORDS_PER_BATCH):
        records = plain(batch.records[start : start + _RECORDS_PER_BATCH])
        row = insert(ImportBatchRow).values(import_id=import_id, rank=batch.rank, kind=batch.kind, records=records)
        yield db.scalars(row.returning(ImportBatchRow.id)).one()


def _hand_out(db: Session, staged: list[int], members: list[UUID]) -> None:
    """Give a file to its character. Each member of a group chat remembers all of it, with who said what."""
    its_batches = ImportBatchRow.id.in_(staged)
    db.execute(update(ImportBatchRow).where(its_batches).values(character_id=members[0]))
    for member in members[1:]:
        same = (ImportBatchRow.import_id, ImportBatchRow.rank, ImportBatchRow.records)
        copies = select(*same, literal(SHARED_TURNS), literal(member)).where(its_batches).order_by(ImportBatchRow.id)
        db.execute(insert(ImportBatchRow).from_select([*(each.key for each in same), "kind", "character_id"], copies))


def _speakers(chat: Batch) -> Iterator[str]:
    return (turn["speaker"] for turn in chat.records if turn["role"] == "assistant")


def _name(kind: str) -> str:
    return kind.removeprefix("archive.")
