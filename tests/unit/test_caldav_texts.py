"""Merging two versions of an event, and writing one into a server's text."""

from datetime import UTC, date, datetime, timedelta

import icalendar
import pytest
import recurring_ical_events
from hypothesis import given, settings
from hypothesis import strategies as st

from novaberg_app import clock
from novaberg_app.caldav.reading import read_file
from novaberg_app.caldav.versions import FIELDS, Agreed, differing, merged
from novaberg_app.caldav.writing import BLANK, rewritten
from novaberg_app.store.models.actions import EventRow
from novaberg_app.store.snapshots import plain
from novaberg_app.timeline.occurrences import EARLIEST, by_key, occurrences_of, wall
from novaberg_app.timeline.payloads import times_payload
from novaberg_app.timeline.series import following
from tests.support.sample_files import calendar_of

ZONE = "Europe/Berlin"
AT = f"TZID={ZONE}:2030"
OWN = "X-OWN;X-WAY=1:folded\n  by the server\n"
CHOIR = f"UID:u\nSUMMARY:Choir\nLOCATION:Hall\nDTSTART;{AT}0318T190000\nDURATION:PT1H\nRRULE:FREQ=WEEKLY;COUNT=5\n{OWN}"
SECOND = f"UID:u\nSUMMARY:Choir\nRECURRENCE-ID;{AT}0325T190000\n"
TEXTS = [
    calendar_of(CHOIR),
    calendar_of(CHOIR + f"EXDATE;{AT}0401T190000\nRDATE;{AT}0420T100000", SECOND + f"DTSTART;{AT}0326T180000"),
    calendar_of(f"UID:u\nSUMMARY:Call\nDTSTART:20300318T090000Z\nRRULE:FREQ=WEEKLY;COUNT=4\n{OWN}"),
    calendar_of(f"UID:u\nSUMMARY:Floating\nDTSTART:20300318T090000\nRRULE:FREQ=DAILY;COUNT=20\n{OWN}"),
    calendar_of(f"UID:u\nSUMMARY:Bins\nDTSTART;VALUE=DATE:20300318\nRRULE:FREQ=WEEKLY;UNTIL=20300415\n{OWN}"),
    calendar_of(f"UID:u\nSUMMARY:Course\nDTSTART;{AT}0318T090000\nRDATE;{AT}0321T090000,20300402T090000\n{OWN}"),
    calendar_of(f"UID:u\nSUMMARY:Once\nDTSTART;TZID=America/New_York:20300318T090000\n{OWN}"),
]
STARTS = [datetime(2030, 3, 19, 8, 30), datetime(2030, 3, 18, 20), datetime(2030, 4, 2, 7), date(2030, 3, 20)]  # noqa: DTZ001
EDITS = st.one_of(
    st.tuples(st.just("text"), st.sampled_from(["title", "location"]), st.sampled_from(["Ä; b, c\\ " * 12 + "d", "x"])),
    st.tuples(st.just("text"), st.just("location"), st.just("")),
    st.tuples(
        st.just("times"), st.sampled_from(STARTS), st.sampled_from(["same", None, "FREQ=DAILY;INTERVAL=3;COUNT=4"])
    ),
    st.tuples(st.just("date"), st.integers(0, 4), st.sampled_from(["skip", "move", "rename", "regular"])),
)


def edited(event, kind, first, second):
    row = EventRow(**event)
    if kind == "text":
        return event | {first: second}
    if kind == "times":
        times, rule = times_payload(first, None, ZONE), event["rrule"] if second == "same" else second
        carried = following(row, wall(times["starts_at"], ZONE), ZONE, rule) if rule and row.rrule else {}
        return event | times | {"rrule": rule, "exceptions": {}} | carried
    keys = sorted({each.key for each in occurrences_of(row, EARLIEST) if each.key} | event["exceptions"].keys())
    if not keys:
        return event
    now = by_key(row, key := keys[first % len(keys)])
    shift = timedelta(days=1 if second == "move" else 0)
    start, end = (
        at and clock.to_utc(wall(at, row.timezone) + shift, row.timezone) for at in (now.starts_at, now.ends_at)
    )
    own = (row.exceptions.get(key) or {}) | plain({"starts_at": start, "ends_at": end})
    others = {name: each for name, each in row.exceptions.items() if name != key}
    new = {"skip": {key: None}, "move": {key: own}, "rename": {key: own | {"title": "Special"}}, "regular": {}}
    return event | {"exceptions": others | new[second]}


def shown_here(event):
    return sorted(
        (str(each.day(ZONE) if each.all_day else each.starts_at.astimezone(UTC)), each.title, each.location)
        for each in occurrences_of(EventRow(**event), EARLIEST)
    )


def shown_elsewhere(text):
    def start(value):
        return str(clock.to_utc(value, ZONE) if isinstance(value, datetime) else value)

    found = recurring_ical_events.of(icalendar.Calendar.from_ical(text)).at(2030)
    return sorted((start(each["DTSTART"].dt), str(each["SUMMARY"]), str(each.get("LOCATION", ""))) for each in found)


@settings(max_examples=80)
@given(st.sampled_from(TEXTS), st.lists(st.lists(EDITS, min_size=1, max_size=3), min_size=1, max_size=3))
def test_after_any_edits_another_program_shows_the_same_dates(text, sendings):
    event = read_file(text, ZONE).event
    for edits in sendings:
        before = event
        for edit in edits:
            event = edited(event, *edit)
        text = rewritten(text, read_file(text, ZONE), "u", event, differing(event, before))
        assert shown_elsewhere(text) == shown_here(event), text
    assert OWN.replace("\n", "\r\n") in text
    assert shown_elsewhere(rewritten(BLANK, read_file(BLANK, ZONE), "u", event, FIELDS)) == shown_here(event)


def merge_of(mine, theirs):
    base = read_file(calendar_of(CHOIR), ZONE).event
    return merged(Agreed(base, base), edited(base, *mine), edited(base, *theirs))


MOVE = "times", STARTS[0], "same"


@pytest.mark.parametrize(
    ("one", "other", "first_two"),
    [
        (MOVE, ("date", 1, "skip"), [("2030-03-19", "Choir"), ("2030-04-02", "Choir")]),
        (MOVE, ("date", 1, "rename"), [("2030-03-19", "Choir"), ("2030-03-26", "Special")]),
        (("date", 1, "move"), ("date", 1, "rename"), [("2030-03-18", "Choir"), ("2030-03-26", "Special")]),
        (("date", 0, "skip"), ("date", 1, "move"), [("2030-03-26", "Choir"), ("2030-04-01", "Choir")]),
    ],
)
def test_edits_of_a_series_and_its_dates_merge_whichever_side_made_them(one, other, first_two):
    for merge in (merge_of(one, other), merge_of(other, one)):
        assert [(start[:10], title) for start, title, _ in shown_here(merge.event)[:2]] == first_two
        assert (merge.conflicts, bool(merge.owed)) == ([], True)


@pytest.mark.parametrize(
    ("one", "other", "field"),
    [
        (MOVE, ("times", STARTS[1], "same"), "times"),
        (("date", 1, "skip"), ("date", 1, "move"), "occurrence"),
        (("times", STARTS[0], None), ("date", 1, "move"), "times"),
    ],
)
def test_edits_that_exclude_each_other_are_a_conflict(one, other, field):
    for mine, theirs in ((one, other), (other, one)):
        merge = merge_of(mine, theirs)
        assert [each["field"] for each in merge.conflicts] == [field]
        assert shown_here(merge.event) == shown_here(edited(read_file(calendar_of(CHOIR), ZONE).event, *theirs))
