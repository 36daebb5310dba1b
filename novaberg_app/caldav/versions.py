"""Versions of an event, compared field by field, and the merge of the one here with the one on the server.

What both sides last agreed on is kept once for each, since a file cannot say everything just as a row does. So a side
has changed a field only if it differs from its own earlier version.
"""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from uuid import uuid4

from novaberg_app.formats.event_versions import columns_of
from novaberg_app.store.models.actions import EventRow
from novaberg_app.store.models.base import Json
from novaberg_app.store.snapshots import plain, typed
from novaberg_app.timeline.alarms import alarm_of
from novaberg_app.timeline.occurrences import by_key, wall, whole
from novaberg_app.timeline.series import following
from novaberg_app.times import recurrence

TEXTS = ("title", "description", "location")
ALARM, TIMES, DATES = "alarm", "times", "exceptions"
FIELDS = {
    **{name: (name,) for name in TEXTS},
    ALARM: ("remind_seconds_before",),
    TIMES: ("all_day", "timezone", "starts_at", "ends_at", "rrule"),
    DATES: ("exceptions",),
}
_OF_A_DATE = (*((name,) for name in TEXTS), ("starts_at", "ends_at", "all_day"))


@dataclass(frozen=True)
class Agreed:
    here: Json
    there: Json

    @classmethod
    def of(cls, stored: Json) -> "Agreed":
        return cls(typed(EventRow, stored["here"]), typed(EventRow, stored["there"]))

    def stored(self) -> Json:
        return {"here": plain(self.here), "there": plain(self.there)}


@dataclass
class Merge:
    """`event` has the server's value wherever both have changed a field, and `conflicts` then holds the user's."""

    event: Json
    conflicts: list[Json] = field(default_factory=list)
    owed: set[str] = field(default_factory=set)

    def agreed(self, theirs: Json) -> Agreed:
        """Return what to compare with from now on, so that just the owed fields count as changed here."""
        owed = self.owed | ({DATES} if TIMES in self.owed else set())
        return Agreed(self.event | {name: theirs[name] for each in owed for name in FIELDS[each]}, theirs)


def version_of(row: EventRow) -> Json:
    alarm = alarm_of(whole(row))
    return columns_of(row) | {"remind_seconds_before": alarm and (row.starts_at - alarm).total_seconds()}


def fields_of(event: Json, name: str) -> Json:
    return {column: event[column] for column in FIELDS[name]}


def differing(one: Json, other: Json) -> set[str]:
    return {name for name in FIELDS if _comparable(one, name) != _comparable(other, name)}


def conflict(name: str, value: Json | None = None, **more: str) -> Json:
    return {"id": uuid4().hex[:12], "field": name, "value": plain(value), **more}


def merged(base: Agreed | None, mine: Json, theirs: Json) -> Merge:
    """Merge two versions. With no `base`, every difference is a conflict."""
    apart = differing(mine, theirs)
    here, there = (differing(mine, base.here), differing(theirs, base.there)) if base else (apart, apart)
    if (TIMES in here and not mine["rrule"] and DATES in there and theirs["rrule"]) or (
        TIMES in there and not theirs["rrule"] and DATES in here and mine["rrule"]
    ):
        # One side has ended the repeating, and the other has changed a single date.
        here, there = here | {TIMES}, there | {TIMES}
    merge = Merge(dict(mine))
    for name in (*TEXTS, ALARM, TIMES):
        if name in there & apart:
            merge.event |= fields_of(theirs, name)
            if name in here:
                dates = fields_of(mine, DATES) if name == TIMES and not theirs["rrule"] else {}
                merge.conflicts.append(conflict(name, fields_of(mine, name) | dates))
        elif name in here & apart:
            merge.owed.add(name)
    _merge_dates(merge, base, mine, theirs, TIMES in there & apart)
    return merge


def caught_up(base: Agreed | None, unanswered: list[Json], theirs: Json) -> Agreed | None:
    """Return the base with those fields of unanswered writes that turn out to have arrived.

    Without this, an undo after a lost answer would look like no edit here and a new one there.
    """
    for sent in map(Agreed.of, filter(None, unanswered)):
        base = base or sent
        here, there = dict(base.here), dict(base.there)
        arrived = differing(sent.there, base.there) - differing(sent.there, theirs)
        for name in arrived | ({DATES} if TIMES in arrived else set()):
            here, there = here | fields_of(sent.here, name), there | fields_of(sent.there, name)
        if TIMES not in differing(sent.there, there):
            for key in {*sent.there[DATES], *there[DATES]}:
                if _date(there[DATES], key) != _date(sent.there[DATES], key) == _date(theirs[DATES], key):
                    here[DATES] = _with_date(here[DATES], key, sent.here[DATES])
                    there[DATES] = _with_date(there[DATES], key, sent.there[DATES])
        base = Agreed(here, there)
    return base


def dates_under(event: Json, target: Json) -> Json:
    """Return the event's single dates, filed under the days and hours that the series has in `target`."""
    if not (event["rrule"] and target["rrule"] and event[DATES]):
        return {}
    if _comparable(event, TIMES) == _comparable(target, TIMES):
        return dict(event[DATES])
    zone = target["timezone"]
    return dict(following(EventRow(**event), wall(target["starts_at"], zone), zone, target["rrule"])[DATES])


def _merge_dates(merge: Merge, base: Agreed | None, mine: Json, theirs: Json, has_their_times: bool) -> None:
    ours, others = dates_under(mine, merge.event), dates_under(theirs, merge.event)
    was_here, was_there = (dates_under(each, merge.event) for each in (base.here, base.there)) if base else ({}, {})
    dates: Json = {}
    for key in sorted({*ours, *others}):
        is_edited_here = _date(ours, key) != _date(was_here, key)
        is_edited_there = _date(others, key) != _date(was_there, key)
        source = others if is_edited_there or (has_their_times and not is_edited_here) else ours
        if is_edited_here and is_edited_there and _date(ours, key) != _date(others, key):
            source = _merge_date(merge, key, was_there.get(key), ours, others)
        dates = _with_date(dates, key, source)
        if is_edited_here and _date(dates, key) != _date(others, key):
            merge.owed.add(DATES)
    merge.event[DATES] = dates


def _merge_date(merge: Merge, key: str, was: Json | None, ours: Json, others: Json) -> Json:
    """Merge a single date that both sides have changed. In a conflict, an empty value stands for the regular date."""
    mine, theirs = ours.get(key, {}), others.get(key)
    if not (mine and theirs):
        merge.conflicts.append(conflict("occurrence", mine, key=key))
        return others
    regular = by_key(EventRow(**merge.event | {DATES: {}}), key)
    was = was or plain({"starts_at": regular.starts_at, "ends_at": regular.ends_at})
    taken, wanted = dict(theirs), dict(theirs)
    for names in _OF_A_DATE:
        before, here, there = ([_comparable_date(each).get(name) for name in names] for each in (was, mine, theirs))
        for own in () if here == before else (taken, wanted) if there == before else (wanted,):
            for name in names:
                own.pop(name, None)
            own |= {name: mine[name] for name in names if name in mine}
    if _comparable_date(wanted) != _comparable_date(taken):
        merge.conflicts.append(conflict("occurrence", wanted, key=key))
    return {key: taken}


def _with_date(dates: Json, key: str, source: Json) -> Json:
    return {name: own for name, own in dates.items() if name != key} | ({key: source[key]} if key in source else {})


def _date(dates: Json, key: str) -> Json | None:
    """Return a date in a form to compare: None if it is skipped, and empty if it is regular."""
    own = dates.get(key, {})
    return own and _comparable_date(own)


def _comparable_date(own: Json) -> Json:
    times = {name: own.get(name) and datetime.fromisoformat(own[name]) for name in ("starts_at", "ends_at")}
    return own | times


def _comparable(event: Json, name: str) -> object:
    if name == DATES:
        return {key: _date(event[DATES], key) for key in event[DATES]}
    if name == ALARM:
        return None if event["remind_seconds_before"] is None else round(event["remind_seconds_before"])
    if name in TEXTS:
        return event[name].strip()
    occurrence, zone = whole(EventRow(**event)), event["timezone"]
    rule = event["rrule"] and recurrence.parts_of(event["rrule"])
    if event["all_day"]:
        return occurrence.day(zone), occurrence.last_day(zone), rule
    start, end = (each.astimezone(UTC).replace(microsecond=0) for each in (event["starts_at"], occurrence.over_at))
    return start, end, rule, rule and zone
