"""New turns, reminders and impulses as they happen."""

import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from uuid import UUID

from flask import Response
from marshmallow import Schema, fields, validate
from sqlalchemy import select
from sqlalchemy.orm import Session

from novaberg_app.api.context import api_blueprint, caller, pair_of, services, transaction
from novaberg_app.api.schemas.common import Text
from novaberg_app.api.schemas.turn import TurnSchema, shown_turns
from novaberg_app.api.sse import PING, SECONDS_BETWEEN_PINGS, event, event_stream
from novaberg_app.errors import TooManyRequests
from novaberg_app.store.database import DATABASE_AWAY
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.people import KeyRow, UserRow
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.store.notices import ANYTHING

blueprint = api_blueprint("stream", "Live updates")

# An import changes thousands of rows.
_SECONDS_BETWEEN_LOOKS = 0.2
_TURNS_PER_LOOK = 200
# Each open stream holds one of the server's threads. The others are kept for requests.
_MOST_STREAMS, _MOST_FOR_ONE_USER = 256, 48
_open_streams: Counter[UUID] = Counter()
_counting = threading.Lock()


class StreamQuery(Schema):
    character = Text(64, metadata={"description": "Only this character's turns; by default those of all."})
    changes = fields.Boolean(
        load_default=False, metadata={"description": "Adds the event `change`, whose `changed` names lists to reload."}
    )


class StreamHeaders(Schema):
    last_seen = fields.Integer(data_key="Last-Event-ID", validate=validate.Range(0, 2**62))


@blueprint.get("/stream")
@blueprint.arguments(StreamQuery, location="query")
@blueprint.arguments(StreamHeaders, location="headers")
@blueprint.response(200, {"description": "Server-sent events"}, content_type="text/event-stream")
def stream(args: Json, headers: Json) -> Response:
    """Events named `turn`, `reminder` and `impulse`, each with a turn as its data and the turn's `seq` as its id"""
    with transaction() as db:
        character_id = pair_of(db, args["character"]).id if "character" in args else None
        newest = db.get_one(UserRow, caller().user_id).last_seq
    user_id = caller().user_id
    with _counting:
        if _open_streams[user_id] >= _MOST_FOR_ONE_USER:
            raise TooManyRequests(f"You have {_MOST_FOR_ONE_USER} streams open. Close one first.", retry_after=10)
        if _open_streams.total() >= _MOST_STREAMS:
            raise TooManyRequests("This API process holds too many open streams.", retry_after=10)
        _open_streams[user_id] += 1
    response = event_stream(_follow(min(headers.get("last_seen", newest), newest), character_id, args["changes"]))
    response.call_on_close(lambda: _count_closed(user_id))
    return response


def _count_closed(user_id: UUID) -> None:
    with _counting:
        _open_streams[user_id] -= 1


def _follow(seen: int, character_id: UUID | None, with_changes: bool) -> Iterator[str]:
    with services().database.notices.subscribe(caller().user_id) as notices:
        # An id before any event lets even a client that has seen nothing resume without a gap.
        yield f"retry: 2000\nid: {seen}\n\n"
        is_behind = True
        while True:
            topics = notices.wait(0.2 if is_behind else SECONDS_BETWEEN_PINGS)
            events: list[str] = []
            if is_behind := is_behind or not topics.isdisjoint(("new_turn", "keys", ANYTHING)):
                with suppress(*DATABASE_AWAY), transaction() as db:
                    still_allowed = select(UserRow.last_seq).join(KeyRow).where(KeyRow.id == caller().key_id)
                    if (newest := db.scalar(still_allowed)) is None:
                        return
                    if newest > seen:
                        events, seen = _events_between(db, seen, newest, character_id)
                    is_behind = newest > seen
            if with_changes and (changed := sorted(topics - {"new_turn"})):
                events.append(event({"changed": changed}, "change"))
            yield "".join(events) or PING
            if topics:
                time.sleep(_SECONDS_BETWEEN_LOOKS)


def _events_between(db: Session, seen: int, newest: int, character_id: UUID | None) -> tuple[list[str], int]:
    whose = TurnRow.character_id == character_id if character_id else TurnRow.user_id == caller().user_id
    query = select(TurnRow).where(whose, TurnRow.seq.between(seen + 1, newest), ~TurnRow.superseded)
    rows = db.scalars(query.where(TurnRow.origin != "import").order_by(TurnRow.seq).limit(_TURNS_PER_LOOK)).all()
    turns = TurnSchema(many=True).dump(shown_turns(db, rows))
    events = [event(turn, "turn" if turn["origin"] == "chat" else turn["origin"], turn["seq"]) for turn in turns]
    return events, rows[-1].seq if len(rows) == _TURNS_PER_LOOK else newest
