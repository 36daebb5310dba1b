"""Time, model calls and tokens per node, summed over all processes."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import text
from sqlalchemy.orm import Session

from novaberg_app.store.models.work import NodeTotalRow


@dataclass
class Timing:
    node: str
    seconds: float = 0.0
    model_calls: int = 0
    tokens_read: int = 0
    """Without those that the server had cached."""
    tokens_written: int = 0
    seconds_waited: float = 0.0


_SUMMED = ("seconds", "model_calls", "tokens_read", "tokens_written")
# As text, since SQLAlchemy would compile an upsert anew for every step of every job.
_ADDING = text(
    f"INSERT INTO {NodeTotalRow.__tablename__} AS total (path, node, runs, {', '.join(_SUMMED)}) "
    f"VALUES (:path, :node, 1, :{', :'.join(_SUMMED)}) ON CONFLICT (path, node) DO UPDATE SET "
    + ", ".join(f"{name} = total.{name} + excluded.{name}" for name in ("runs", *_SUMMED))
)


def add_to_totals(db: Session, path: str, timings: Sequence[Timing]) -> None:
    """Call it last in a transaction: it locks rows that all users share."""
    if not timings:
        return
    rows = [
        {"path": path, "node": timing.node} | {name: getattr(timing, name) for name in _SUMMED}
        for timing in sorted(timings, key=lambda timing: timing.node)
    ]
    db.execute(_ADDING, rows)
