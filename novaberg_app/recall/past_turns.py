"""Taking in history in bulk."""

import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID, uuid4

from sqlalchemy import insert, select
from sqlalchemy.orm import Session

from novaberg_app.domain.text import storable
from novaberg_app.domain.turn import CONVERSATION_GAP, Pair, Role
from novaberg_app.recall.index import Document, Index
from novaberg_app.store.database import lock_user
from novaberg_app.store.forgotten import forgotten_imports
from novaberg_app.store.jobs import add_job
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.store.turns import reserve_seqs


@dataclass(frozen=True)
class PastTurn:
    role: Role
    content: str
    at: datetime
    speaker: str | None = None
    external_id: str | None = None


@dataclass(frozen=True)
class Intake:
    ids: Sequence[UUID]
    """One for each turn given, also for those that were there already."""
    added: int


def add_past_turns(
    db: Session, index: Index, pair: Pair, turns: Sequence[PastTurn], *, extract: bool = False
) -> Intake:
    """Store and index turns; a worker adds their vectors. With `extract`, Salience reads the user's turns too.

    A turn is skipped if its `external_id` is known or, having none, if the same words were imported for that time.
    So is one that was imported and then forgotten.
    """
    lock_user(db, pair.user_id)
    keys = _keys(pair, turns)
    named = TurnRow.external_id.in_([turn.external_id for turn in turns if turn.external_id])
    known = dict(
        db.execute(select(TurnRow.external_id, TurnRow.id).where(TurnRow.character_id == pair.id, named)).all()
    )
    keyed = (TurnRow.user_id == pair.user_id, TurnRow.idempotency_key.in_(keys))
    known |= dict(db.execute(select(TurnRow.idempotency_key, TurnRow.id).where(*keyed)).all())
    forgotten = forgotten_imports(db, pair.id, keys)
    known.update(forgotten.items())

    ids: list[UUID] = []
    rows: list[dict[str, Any]] = []
    for place, (turn, key) in enumerate(zip(turns, keys, strict=True)):
        if key not in known:
            known[key] = uuid4()
            reply_to = ids[-1] if place and _answers(turn, turns[place - 1]) else None
            reply_to = None if reply_to in forgotten.values() else reply_to
            row = {"id": known[key], "content": storable(turn.content), "reply_to": reply_to}
            rows.append(vars(turn) | row | {"idempotency_key": None if turn.external_id else key})
        ids.append(known[key])
    if not rows:
        return Intake(ids, 0)

    for row, seq in zip(rows, reserve_seqs(db, pair.user_id, len(rows)), strict=True):
        row.update(seq=seq, user_id=pair.user_id, character_id=pair.id, timezone=pair.timezone, origin="import")
    db.execute(insert(TurnRow).execution_options(render_nulls=True), rows)
    index.add(db, (Document.of_turn(TurnRow(**row).to_turn(), pair.user_id, pair.id) for row in rows))
    for turn_id in [row["id"] for row in rows if extract and row["role"] == "user"]:
        add_job(db, "past", pair.user_id, pair.id, turn_id)
    return Intake(ids, len(rows))


def _keys(pair: Pair, turns: Sequence[PastTurn]) -> list[str]:
    """The same words at the same time are counted, since a person may well say "ok" twice in a minute."""
    seen: Counter[str] = Counter()
    keys = []
    for turn in turns:
        said = json.dumps([str(pair.id), turn.role, turn.speaker, turn.at.timestamp(), turn.content])
        seen[said] += 1
        keys.append(turn.external_id or f"import:{hashlib.sha256(said.encode()).hexdigest()[:32]}:{seen[said]}")
    return keys


def _answers(turn: PastTurn, before: PastTurn) -> bool:
    """A named speaker is a person of their own, whose words are not forgotten along with another's."""
    follows = timedelta(0) <= turn.at - before.at <= CONVERSATION_GAP
    return follows and turn.role == "assistant" and before.role == "user" and turn.speaker is None
