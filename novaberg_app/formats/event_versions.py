"""Compares versions of an imported event by digests, and merges a newer copy with what the user changed here."""

import hashlib
import json
from datetime import UTC, datetime

from novaberg_app.store.models.actions import EventRow
from novaberg_app.store.models.base import Json
from novaberg_app.store.snapshots import plain
from novaberg_app.timeline.occurrences import wall
from novaberg_app.timeline.series import following

Digests = dict[str, str]

# What is changed, and kept, as a whole.
_GROUPS = {
    **{name: (name,) for name in ("kind", "title", "description", "location", "remind_seconds_before")},
    "times": ("all_day", "timezone", "starts_at", "ends_at", "rrule"),
}
COLUMNS = (*(name for group in _GROUPS.values() for name in group), "exceptions")
_EXCEPTION = "on "


def digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(plain(values), sort_keys=True).encode()).hexdigest()[:24]


def columns_of(row: EventRow) -> Json:
    return {name: getattr(row, name) for name in COLUMNS}


def digests_of(event: Json, uid: str) -> Digests:
    """Return a digest for each group of columns and each exception. Without the UID they give nothing away."""
    values: Json = {name: event[name] for name in ("kind", "title", "description", "location") if name in event}
    if "starts_at" in event:
        start, end = (_comparable(event, name) for name in ("starts_at", "ends_at"))
        lead, zone = event["remind_seconds_before"], event["rrule"] and not event["all_day"] and event["timezone"]
        values |= {"start": start, "times": (start, end, event["rrule"], zone)}
        values["remind_seconds_before"] = None if lead is None else float(lead)
        values |= {_EXCEPTION + key: own and _in_utc(own) for key, own in event["exceptions"].items()}
    return {name: digest(uid, value) for name, value in values.items()}


def merged(base: Digests, mine: Json, theirs: Json, uid: str) -> tuple[Json, bool]:
    """Return the columns to take from the newer copy, and whether a change of the user's stood against one."""
    here, there = digests_of(mine, uid), digests_of(theirs, uid)
    news = {name for name in {*base, *there} - {"start"} if here.get(name) != there.get(name) != base.get(name)}
    taken = {name for name in news if here.get(name) == base.get(name)}
    payload = {column: theirs[column] for name in taken for column in _GROUPS.get(name, ())}
    if "times" in taken:
        own = {key: each for key, each in mine["exceptions"].items() if _is_edited(_EXCEPTION + key, here, base)}
        payload["exceptions"] = theirs["exceptions"] | _carried_over(mine | {"exceptions": own}, theirs)
    elif here["start"] == there["start"]:
        if keys := {name.removeprefix(_EXCEPTION) for name in taken if name.startswith(_EXCEPTION)}:
            payload["exceptions"] = {key: each for key, each in mine["exceptions"].items() if key not in keys}
            payload["exceptions"] |= {key: each for key, each in theirs["exceptions"].items() if key in keys}
    else:
        # The user has moved the series, so the copy's single dates are not dates of it.
        taken = {name for name in taken if not name.startswith(_EXCEPTION)}
    return payload, news != taken


def _is_edited(name: str, here: Digests, base: Digests) -> bool:
    return here.get(name) != base.get(name)


def _carried_over(old: Json, new: Json) -> Json:
    if not (old["exceptions"] and old["rrule"] and new["rrule"]):
        return {}
    moved = following(EventRow(**old), wall(new["starts_at"], new["timezone"]), new["timezone"], new["rrule"])
    return dict(moved["exceptions"])


def _comparable(event: Json, name: str) -> str | None:
    """An all-day event is the same in whichever zone it is kept."""
    if (moment := event[name]) is None:
        return None
    return str(wall(moment, event["timezone"]).date() if event["all_day"] else moment.astimezone(UTC))


def _in_utc(own: Json) -> Json:
    times = (name for name in ("starts_at", "ends_at") if own.get(name))
    return own | {name: datetime.fromisoformat(own[name]).astimezone(UTC).isoformat() for name in times}
