"""From ranked index entries to hits, with what only their own rows know: weight, sources, and being outdated."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any
from uuid import UUID

from sqlalchemy import select, text
from sqlalchemy.orm import Session

from novaberg_app import clock
from novaberg_app.domain.hit import Hit
from novaberg_app.recall.weights import is_active, weight_of
from novaberg_app.store.amendments import amended, amendments_of
from novaberg_app.store.models.facts import FactRow, FactSourceRow
from novaberg_app.store.models.memory import MemoryRow

# In points of the ranking. They were reasoned, not fitted: the public benchmark has turns only.
_BONUS = {"turn": 0.0, "kzg": 0.0, "lzg": 0.0, "fact": 1.5, "note": 1.0}
_BONUS_AT_FULL_WEIGHT = 1.5
_OUTDATED = -3.0

_DETAILS = text("""
    SELECT entry.id AS entry_id, entry.kind, entry.text, said.ids AS turn_ids,
        coalesce(entry.turn_id, entry.memory_id, entry.fact_id, entry.note_id) AS id,
        coalesce(turn.at, fact.valid_from) AS at, turn.role, turn.speaker, turn.external_id, turn.in_play,
        CASE WHEN entry.kind = 'fact' THEN fact.valid_to IS NOT NULL ELSE coalesce((
            SELECT bool_or(stated.valid_to IS NOT NULL AND (
                strpos(lower(entry.text), lower(stated.value)) > 0 OR strpos(entry.text, source.quote) > 0))
            FROM fact_sources AS source JOIN facts AS stated ON stated.id = source.fact_id
            WHERE source.turn_id = ANY(said.ids) AND NOT source.ends), false) OR EXISTS (
            SELECT FROM amendments WHERE turn_id = entry.turn_id AND kind = 'mistake'
                AND strpos(lower(entry.text), lower(old)) > 0)
            OR (turn.role IS NOT DISTINCT FROM 'assistant' AND EXISTS (
                SELECT FROM facts AS replaced WHERE replaced.user_id = entry.user_id AND turn.at >= replaced.valid_from
                    AND turn.at < replaced.valid_to AND strpos(lower(entry.text), lower(replaced.value)) > 0))
            OR coalesce(turn.plan ->> 'disputed' IS NOT NULL, false) END AS outdated
    FROM recall_entries AS entry
    LEFT JOIN turns AS turn ON turn.id = entry.turn_id
    LEFT JOIN facts AS fact ON fact.id = entry.fact_id
    CROSS JOIN LATERAL (SELECT CASE entry.kind
        WHEN 'turn' THEN ARRAY[entry.turn_id]
        WHEN 'fact' THEN ARRAY(
            SELECT turn_id FROM fact_sources WHERE fact_id = entry.fact_id AND turn_id IS NOT NULL ORDER BY at, seq)
        ELSE ARRAY(SELECT turn_id FROM memory_sources WHERE memory_id = entry.memory_id ORDER BY at) END AS ids
        OFFSET 0) AS said
    WHERE entry.id = ANY(CAST(:ids AS bigint[]))
""")


@dataclass(frozen=True)
class Candidate:
    entry_id: int
    score: float
    cosine: float
    at: datetime


def hits_for(db: Session, candidates: Sequence[Candidate]) -> list[Hit]:
    """Best first, each row once, by its best chunk. Expired and faded memories are left out."""
    if not candidates:
        return []
    details = {row.entry_id: row for row in db.execute(_DETAILS, {"ids": [each.entry_id for each in candidates]})}
    memories = _memories(db, [row.id for row in details.values() if row.kind in ("kzg", "lzg")])
    now = clock.now()
    hits: dict[UUID, Hit] = {}
    for candidate in candidates:
        row = details.get(candidate.entry_id)
        if row is None or row.id in hits:
            continue
        if row.kind not in ("kzg", "lzg"):
            hits[row.id] = _hit(row, candidate)
        elif (memory := memories.get(row.id)) and is_active(memory, now):
            hits[row.id] = _weighed(_hit(row, candidate), memory, weight_of(memory, now))
    # A promoted memory stays in the KZG until it expires there, but it is one memory.
    twins = {memory.id for memory in memories.values() if memory.promoted_to in hits}
    return sorted((hit for hit in hits.values() if hit.id not in twins), key=lambda hit: -hit.score)


def hits_of_facts(db: Session, facts: Sequence[FactRow]) -> list[Hit]:
    stated = (
        FactSourceRow.fact_id.in_([fact.id for fact in facts]),
        FactSourceRow.turn_id.is_not(None),
        ~FactSourceRow.ends,
    )
    sources = db.scalars(select(FactSourceRow).where(*stated).order_by(FactSourceRow.at)).all() if facts else []
    turn_ids = {fact.id: [s.turn_id for s in sources if s.turn_id and s.fact_id == fact.id] for fact in facts}
    return [Hit("fact", f.id, f.text, f.valid_from, 0.0, turn_ids[f.id], role="user", cosine=1.0) for f in facts]


def lines_of_memories(db: Session, hits: Sequence[Hit]) -> list[Hit]:
    """Return a hit for each line of these memories that is not a fact as well, whether that still holds or not."""
    turn_ids = [id for hit in hits for id in hit.turn_ids]
    told = select(FactRow.text).join(FactSourceRow).where(FactSourceRow.turn_id.in_(turn_ids))
    facts = set(db.scalars(told)) if turn_ids else set()
    lines = [(hit, line) for hit in hits for line in hit.text.splitlines() if line and line not in facts]
    return [replace(hit, text=line, outdated=hit.outdated and line == hit.text) for hit, line in lines]


def as_amended(db: Session, hits: Sequence[Hit]) -> list[Hit]:
    """Return the hits as a model may see them: with mistakes put right, and without the facts that were mistakes."""
    amendments = amendments_of(db, [id for hit in hits for id in hit.turn_ids])
    shown = []
    for hit in hits:
        own = [each for id in hit.turn_ids for each in amendments[id]]
        was_wrong = amended(hit.text, [each for each in own if each.kind == "mistake"]) != hit.text
        if not (was_wrong and hit.kind == "fact" and hit.outdated):
            text = amended(hit.text, own) if hit.kind in ("turn", "fact") else hit.text
            shown.append(replace(hit, text=text, outdated=hit.outdated and not was_wrong))
    return shown


def _memories(db: Session, ids: list[UUID]) -> dict[UUID, MemoryRow]:
    return {row.id: row for row in db.scalars(select(MemoryRow).where(MemoryRow.id.in_(ids)))} if ids else {}


def _hit(row: Any, candidate: Candidate) -> Hit:
    return Hit(
        kind=row.kind,
        id=row.id,
        text=row.text,
        at=row.at or candidate.at,
        score=candidate.score + _BONUS[row.kind] + _OUTDATED * row.outdated,
        turn_ids=list(dict.fromkeys(row.turn_ids)),
        outdated=row.outdated,
        external_id=row.external_id,
        role=row.role or "user",
        speaker=row.speaker,
        cosine=candidate.cosine,
        in_play=bool(row.in_play),
    )


def _weighed(hit: Hit, memory: MemoryRow, weight: float) -> Hit:
    score = hit.score + _BONUS_AT_FULL_WEIGHT * weight
    return replace(hit, score=score, role=memory.speaker, emotion=memory.emotion, strength=weight)
