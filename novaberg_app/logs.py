"""Structured logs. A line carries the id of the turn being worked on, and never chat text."""

import json
import logging
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from uuid import UUID

_turn_id: ContextVar[UUID | None] = ContextVar("turn_id", default=None)
_EXTRAS = ("job_id", "node", "ms", "llm_calls")


@contextmanager
def about_turn(turn_id: UUID | None) -> Iterator[None]:
    token = _turn_id.set(turn_id)
    try:
        yield
    finally:
        _turn_id.reset(token)


class _Formatter(logging.Formatter):
    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "at": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            "turn_id": getattr(record, "turn_id", None) or _turn_id.get(),
        } | {name: getattr(record, name, None) for name in _EXTRAS}
        if record.exc_info and (error := record.exc_info[1]):
            # Where it happened, but not its message: that may quote what a person wrote.
            line["error"] = type(error).__name__
            line["stack"] = [f"{f.filename}:{f.lineno} {f.name}" for f in traceback.extract_tb(error.__traceback__)]
        present = {name: value for name, value in line.items() if value is not None}
        if self._as_json:
            return json.dumps(present, default=str)
        return " ".join(f"{name}={value}" for name, value in present.items())


def configure(log_format: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(as_json=log_format == "json"))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    # Their lines quote addresses, queries and what tools answer.
    for theirs in ("trafilatura", "htmldate", "courlan", "ddgs", "primp", "mcp", "httpx2", "urllib3", "client"):
        logging.getLogger(theirs).setLevel(logging.CRITICAL + 1)
    for ours in ("novaberg_app", "workers"):
        logging.getLogger(ours).setLevel(logging.INFO)
