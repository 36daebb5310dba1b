"""Importing in two stages. The whole file is read and staged in one transaction, so a broken one changes nothing."""

from collections import Counter
from collections.abc import Iterable
from typing import IO
from uuid import UUID

from sqlalchemy import insert, select
from sqlalchemy.orm import Session

from novaberg_app.domain.turn import Pair
from novaberg_app.formats.recognition import recognised
from novaberg_app.formats.records import Batch, Reader, Skipped
from novaberg_app.formats.storing import store_batch
from novaberg_app.services import Services
from novaberg_app.store import jobs
from novaberg_app.store.characters import pair_by_id, pairs_of
from novaberg_app.store.database import lock_user
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.imports import ImportBatchRow, ImportRow
from novaberg_app.store.snapshots import plain

_RECORDS_PER_BATCH = 200
# Chat waits for the user's lock, so one transaction stores only a little.
_RECORDS_PER_TRANSACTION = 10
_RECORDS_BEFORE_ANSWERING = 500
_MOST_REASONS = 50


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
    pair, done = pair_by_id(db, report.character_id), 0
    waiting = select(ImportBatchRow).where(ImportBatchRow.import_id == report.id)
    while done < _RECORDS_PER_TRANSACTION:
        batch = db.scalar(waiting.order_by(ImportBatchRow.rank, ImportBatchRow.id).limit(1))
        if batch is None:
            break
        stored, name = store_batch(db, services, pair, batch.kind, batch.records), _name(batch.kind)
        report.counts = report.counts | {name: report.counts[name] + stored}
        report.skipped = _merged(report.skipped, [Skipped(name, "It is already there.", len(batch.records) - stored)])
        report.remaining -= len(batch.records)
        done += len(batch.records)
        db.delete(batch)
    return done


def _stage(db: Session, pair: Pair, upload: IO[bytes], character_was_named: bool) -> ImportRow:
    report: ImportRow | None = None
    found: Counter[str] = Counter()
    skipped: list[Json] = []
    namesakes = {each.name: each.id for each in reversed(pairs_of(db, pair.user_id))}
    character_id = None
    for format, findings in recognised(upload, Reader(pair.user_id, pair.user_name, pair.timezone)):
        if report is None:
            report = ImportRow(user_id=pair.user_id, character_id=pair.id, format=format)
            db.add(report)
            db.flush()
        for finding in findings:
            if isinstance(finding, Skipped):
                skipped = _merged(skipped, [finding])
            elif finding.records:
                found[_name(finding.kind)] += len(finding.records)
                character_id = character_id or (namesakes.get(_partner(finding)) if format == "sillytavern" else None)
                _stage_batch(db, report.id, finding)
    assert report is not None
    report.found, report.counts, report.remaining = dict(found), dict.fromkeys(found, 0), found.total()
    report.skipped = skipped
    if character_id and not character_was_named:
        report.character_id = character_id
    return report


def _stage_batch(db: Session, import_id: UUID, batch: Batch) -> None:
    for start in range(0, len(batch.records), _RECORDS_PER_BATCH):
        records = plain(batch.records[start : start + _RECORDS_PER_BATCH])
        db.execute(
            insert(ImportBatchRow).values(import_id=import_id, rank=batch.rank, kind=batch.kind, records=records)
        )


def _partner(chat: Batch) -> str:
    return next((turn["speaker"] for turn in chat.records if turn["role"] == "assistant"), "")


def _name(kind: str) -> str:
    return kind.removeprefix("archive.")


def _merged(listed: list[Json], more: Iterable[Skipped]) -> list[Json]:
    counts = {(each["what"], each["reason"]): each["count"] for each in listed}
    for each in more:
        key = (each.what, each.reason)
        key = key if key in counts or len(counts) < _MOST_REASONS else ("entry", "Further reasons.")
        counts[key] = counts.get(key, 0) + each.count
    return [{"what": what, "reason": reason, "count": count} for (what, reason), count in counts.items() if count]
