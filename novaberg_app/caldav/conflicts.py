"""An edit of the user's that met another one on the server. The event shows the server's until the user chooses."""

from sqlalchemy.orm import Session

from novaberg_app.caldav.versions import DATES, differing, version_of
from novaberg_app.domain.write import Write
from novaberg_app.errors import NotFound
from novaberg_app.formats.event_versions import COLUMNS
from novaberg_app.store.dispatcher import Dispatcher
from novaberg_app.store.models.actions import EventRow
from novaberg_app.store.models.base import Json
from novaberg_app.store.snapshots import snapshot, typed
from novaberg_app.timeline.occurrences import Occurrence, by_key, whole

_DELETED = {"deleted_here": "here", "deleted_there": "there"}


def both_sides(event: EventRow, conflict: Json) -> tuple[Occurrence | None, Occurrence | None]:
    """Return the user's version and the server's. None stands for one that is deleted."""
    if conflict["field"] in _DELETED:
        return (None, whole(event)) if _DELETED[conflict["field"]] == "here" else (whole(event), None)
    mine = EventRow(**typed(EventRow, snapshot(event) | _payload(event, conflict)))
    if key := conflict.get("key"):
        here, there = (None if each.exceptions.get(key, {}) is None else by_key(each, key) for each in (mine, event))
        return here, there
    return whole(mine), whole(event)


def still_open(event: EventRow) -> list[Json]:
    """Return the conflicts, without those whose edit the user has made again by hand."""
    now = version_of(event)
    return [
        each
        for each in event.conflicts
        if each["field"] in _DELETED or differing(now, now | typed(EventRow, _payload(event, each)))
    ]


def resolve(db: Session, dispatcher: Dispatcher, event: EventRow, conflict_id: str, keep: str) -> None:
    """Keep the version from "here" or from "there". The caller holds the user's lock."""
    chosen = next((each for each in event.conflicts if each["id"] == conflict_id), None)
    if chosen is None:
        raise NotFound("This conflict has been settled already.")
    event.conflicts = [each for each in event.conflicts if each is not chosen]
    if _DELETED.get(chosen["field"]) == keep:
        dispatcher.submit(db, Write("timeline", "delete", target_id=event.id), event.user_id)
    elif keep == "here" and chosen["field"] not in _DELETED:
        dispatcher.submit(db, Write("timeline", "update", _payload(event, chosen), target_id=event.id), event.user_id)


def _payload(event: EventRow, conflict: Json) -> Json:
    if key := conflict.get("key"):
        others = {name: own for name, own in event.exceptions.items() if name != key}
        return {DATES: others | ({} if conflict["value"] == {} else {key: conflict["value"]})}
    # It may have come out of an archive, which anybody can write.
    return {name: value for name, value in conflict["value"].items() if name in COLUMNS}
