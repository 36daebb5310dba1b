"""The timeline."""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from itertools import islice
from uuid import UUID

from sqlalchemy import select
from sqlalchemy.orm import Session

from novaberg_app import clock
from novaberg_app.api.context import (
    api_blueprint,
    caller,
    end_of,
    owned,
    pair_of,
    services,
    start_of,
    submit,
    transaction,
)
from novaberg_app.api.paging import page, page_of
from novaberg_app.api.schemas.common import page_schema
from novaberg_app.api.schemas.event import (
    YEAR_IN_MINUTES,
    ChoiceSchema,
    EventChangeSchema,
    EventSchema,
    EventsQuery,
    NewEventSchema,
    OccurrenceQuery,
    ScopeQuery,
    shown_event,
    shown_events,
)
from novaberg_app.api.stale import refuse_if_stale
from novaberg_app.caldav import conflicts
from novaberg_app.domain.write import Write
from novaberg_app.errors import InvalidInput, NotFound, because
from novaberg_app.store.database import lock_user
from novaberg_app.store.models.actions import EventRow
from novaberg_app.store.models.base import Json
from novaberg_app.timeline import occurrences, series_split
from novaberg_app.timeline.occurrences import DAY, Occurrence, wall, whole
from novaberg_app.timeline.payloads import keeping_the_hour, moved_payload, times_payload

blueprint = api_blueprint("events", "Appointments, deadlines, birthdays and reminders")

_YEAR = timedelta(days=366)
_MOST_OCCURRENCES = 100_000
_AS_GIVEN = ("kind", "title", "description", "location", "rrule", "done", "snoozed_until", "nag_minutes", "calendar_id")
_OF_EACH_PART = ("starts_at", "ends_at", "all_day", "timezone", "rrule", "done", "snoozed_until")
_OF_ONE_OCCURRENCE = {"title", "starts_at", "ends_at", "all_day", "location", "description"}


@blueprint.get("/events")
@blueprint.arguments(EventsQuery, location="query")
@blueprint.response(200, page_schema(EventSchema))
def list_events(args: Json) -> Json:
    """Events by their start; with `from` or `to`, each occurrence in that range"""
    with transaction() as db:
        if "start" in args or "end" in args:
            found, cursor = page_of(_in_range(db, args), args)
        else:
            query = select(EventRow).where(EventRow.user_id == caller().user_id)
            query = query.where(EventRow.conflicts != []) if args.get("conflicts") else query
            rows, cursor = page(db, query, args, EventRow.starts_at, EventRow.id, newest_first=False)
            found = [whole(row) for row in rows]
        return {"items": shown_events(db, found), "next": cursor}


@blueprint.post("/events")
@blueprint.arguments(NewEventSchema)
@blueprint.response(201, EventSchema)
def create_event(given: Json) -> Json:
    """Create an event; one of kind `reminder` fires at its start"""
    if "starts_at" not in given:
        if not given.get("remind_at"):
            raise InvalidInput(because("required"), field="starts_at")
        given = {"kind": "reminder", "starts_at": given["remind_at"]} | given
    with transaction() as db:
        character_id = pair_of(db, given["character"]).id if "character" in given else None
        write = submit(db, Write("timeline", "create", _payload(given, None)), character_id)
        return _shown(db, whole(db.get_one(EventRow, write.target_id)))


@blueprint.get("/events/<uuid:id>")
@blueprint.arguments(OccurrenceQuery, location="query")
@blueprint.response(200, EventSchema)
def show_event(args: Json, id: UUID) -> Json:
    """One event, or one occurrence of it"""
    with transaction() as db:
        return _shown(db, _chosen(owned(db, EventRow, id, "event"), args.get("occurrence")))


@blueprint.patch("/events/<uuid:id>")
@blueprint.arguments(ScopeQuery, location="query")
@blueprint.arguments(EventChangeSchema)
@blueprint.response(200, EventSchema)
def change_event(args: Json, changes: Json, id: UUID) -> Json:
    """Change an event, or with `occurrence` the words and times of just that one; a move keeps the length"""
    with transaction() as db:
        lock_user(db, caller().user_id)
        event = owned(db, EventRow, id, "event")
        chosen = _chosen(event, changes.pop("occurrence", None) or args.get("occurrence"))
        refuse_if_stale(db, changes, EventSchema, lambda: shown_event(chosen))
        payload = _payload(changes, chosen)
        for part in _other_parts(db, chosen, args):
            submit(db, Write("timeline", "update", _for_part(part, chosen, payload), target_id=part.id))
        if chosen.key and args.get("following"):
            written = [
                submit(db, write, event.character_id) for write in series_split.writes_from(event, chosen.key, payload)
            ]
            return _shown(db, whole(db.get_one(EventRow, written[-1].target_id)))
        if chosen.key:
            shown = shown_event(chosen)
            if other := [name for name in changes.keys() - _OF_ONE_OCCURRENCE if changes[name] != shown[name]]:
                raise InvalidInput("It belongs to the whole series. Leave out `occurrence`.", field=min(other))
            payload["occurrence"] = chosen.key
        submit(db, Write("timeline", "update", payload, target_id=id))
        return _shown(db, occurrences.by_key(event, chosen.key) if chosen.key else whole(event))


@blueprint.delete("/events/<uuid:id>")
@blueprint.arguments(ScopeQuery, location="query")
@blueprint.arguments(ScopeQuery, required=False)
@blueprint.response(204)
def delete_event(args: Json, body: Json, id: UUID) -> None:
    """Delete an event, or with `occurrence` skip just that one"""
    with transaction() as db:
        lock_user(db, caller().user_id)
        event, scope = owned(db, EventRow, id, "event"), body | args
        chosen = _chosen(event, args.get("occurrence") or body.get("occurrence"))
        for part in _other_parts(db, chosen, scope):
            submit(db, Write("timeline", "delete", target_id=part.id))
        if (key := chosen.key) and scope.get("following"):
            submit(db, series_split.writes_from(event, key, None)[0])
        else:
            submit(db, Write("timeline", "delete", {"occurrence": key} if key else {}, target_id=id))


@blueprint.post("/events/<uuid:id>/conflicts/<conflict_id>")
@blueprint.arguments(ChoiceSchema)
@blueprint.response(204)
def settle_conflict(given: Json, id: UUID, conflict_id: str) -> None:
    """Choose between your edit (`here`) and the one on the calendar's server (`there`)"""
    with transaction() as db:
        lock_user(db, caller().user_id)
        conflicts.resolve(db, services().dispatcher, owned(db, EventRow, id, "event"), conflict_id, given["keep"])


def _shown(db: Session, occurrence: Occurrence) -> Json:
    return shown_events(db, [occurrence])[0]


def _other_parts(db: Session, chosen: Occurrence, scope: Json) -> list[EventRow]:
    reaches_them = scope.get("following") if chosen.key else scope.get("whole")
    return series_split.other_parts(db, chosen.event, later=bool(chosen.key)) if reaches_them else []


def _for_part(part: EventRow, chosen: Occurrence, payload: Json) -> Json:
    """Each part keeps its own rule. It takes a new hour, and a new weekday within its own week."""
    shared = {name: value for name, value in payload.items() if name not in _OF_EACH_PART}
    if "starts_at" not in payload:
        return shared
    zone = payload["timezone"]
    new, old, own = (wall(each, zone) for each in (payload["starts_at"], chosen.starts_at, part.starts_at))
    days = timedelta(days=new.weekday() - own.weekday() if new.weekday() != old.weekday() else 0)
    start = datetime.combine(own.date() + days, new.time())
    end = payload["ends_at"] and clock.to_utc(start + (wall(payload["ends_at"], zone) - new), zone)
    return shared | times_payload(start.date() if payload["all_day"] else start, None, zone) | {"ends_at": end}


def _in_range(db: Session, args: Json) -> Iterator[Occurrence]:
    first = args.get("start") or args["end"] - _YEAR
    last = args.get("end") or first + _YEAR
    if start_of(first) >= end_of(last):
        raise InvalidInput("It lies before `from`.", field="to")
    if isinstance(first, datetime) or isinstance(last, datetime):
        found = occurrences.occurrences_between(db, caller().user_id, start_of(first), end_of(last))
    else:
        found = occurrences.occurrences_on(db, caller().user_id, first, last, caller().timezone)
    yield from islice(found, _MOST_OCCURRENCES)
    if next(found, None):
        raise InvalidInput(f"The range holds more than {_MOST_OCCURRENCES:,} occurrences. Ask for a shorter one.")


def _chosen(event: EventRow, named: date | datetime | None) -> Occurrence:
    if named is None or not event.rrule:
        return whole(event)
    zone = event.timezone
    moment = clock.to_utc(named, zone) if isinstance(named, datetime) else clock.start_of_day(named, zone)
    nearby = list(occurrences.occurrences_of(event, moment - DAY, moment + 2 * DAY))
    nearby += [occurrences.by_key(event, key) for key, own in event.exceptions.items() if own]
    for each in nearby:
        original = datetime.fromisoformat(each.key or "")
        if clock.to_utc(original, zone) == moment or original.date() == named:
            return each
    raise NotFound("This event has no such occurrence.")


def _payload(given: Json, old: Occurrence | None) -> Json:
    payload = {name: given[name] for name in _AS_GIVEN if name in given}
    if not given.keys().isdisjoint(("starts_at", "ends_at", "all_day", "timezone")):
        payload |= _times(given, old)
    if payload.get("rrule") and isinstance(given.get("starts_at"), datetime) and not given.get("all_day"):
        payload |= keeping_the_hour(payload, given["starts_at"])
    minutes, moment = given.get("remind_minutes_before"), given.get("remind_at")
    if moment is not None:
        seconds = (payload.get("starts_at", old and old.starts_at) - moment).total_seconds()
        if abs(seconds) > YEAR_IN_MINUTES * 60:
            raise InvalidInput("It must be within a year of the start.", field="remind_at")
        if minutes is not None and minutes != round(seconds / 60):
            raise InvalidInput("It contradicts remind_minutes_before. Give one of the two.", field="remind_at")
        payload["remind_seconds_before"] = seconds
    elif "remind_at" in given or "remind_minutes_before" in given:
        payload["remind_seconds_before"] = None if minutes is None else minutes * 60
    return payload


def _times(given: Json, old: Occurrence | None) -> Json:
    zone = given.get("timezone") or (old.event.timezone if old else caller().timezone)
    start = (shown_event(old) | given if old else given)["starts_at"]
    if given.get("all_day") and isinstance(start, datetime):
        start = (start if "starts_at" in given else wall(start, zone)).date()
    elif given.get("all_day") is False and not isinstance(start, datetime):
        start = datetime.combine(start, time.min)
    if old and "ends_at" not in given:
        return moved_payload(old, start, zone)
    payload = times_payload(start, given.get("ends_at"), zone)
    if payload["all_day"] and payload["ends_at"] == payload["starts_at"]:
        raise InvalidInput(because("ends_before_start"), field="ends_at")
    return payload
