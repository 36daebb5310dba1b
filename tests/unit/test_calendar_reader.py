"""Calendars are read as RFC 5545 says. The library recurring-ical-events is the second opinion."""

import io
from datetime import UTC, date, datetime, timedelta
from uuid import UUID, uuid4
from zoneinfo import ZoneInfo

import icalendar
import pytest
import recurring_ical_events
from hypothesis import given, settings
from hypothesis import strategies as st

from novaberg_app.formats.ical_feed import feed_of
from novaberg_app.formats.ical_reader import read_calendar
from novaberg_app.formats.records import Batch, Reader, Skipped
from novaberg_app.store.models.actions import EventRow
from novaberg_app.timeline.occurrences import occurrences_of
from tests.support.sample_files import calendar_of

HOME = "America/Chicago"
FIRST, LAST = datetime(2029, 12, 1, tzinfo=UTC), datetime(2031, 6, 1, tzinfo=UTC)
AT = "TZID=Europe/Berlin:2030"
WEEKLY = f"UID:a\nSUMMARY:Choir\nDTSTART;{AT}0304T190000\nDTEND;{AT}0304T200000\nRRULE:FREQ=WEEKLY;COUNT=6\n"


def read(text):
    findings = list(read_calendar(io.BytesIO(text.encode()), Reader(UUID(int=1), "Sam", HOME)))
    records = [r for each in findings if isinstance(each, Batch) and each.kind == "events" for r in each.records]
    rows = [EventRow(id=uuid4(), created_at=FIRST, **{k: v for k, v in r.items() if k != "origin"}) for r in records]
    return rows, [each for each in findings if isinstance(each, Skipped)]


def ours(text):
    found = [each for row in read(text)[0] for each in occurrences_of(row, FIRST, LAST)]
    return sorted(
        (str(each.day(HOME)), str(each.last_day(HOME)), each.title, each.location)
        if each.all_day
        else (str(each.starts_at), str(each.ends_at or each.starts_at), each.title, each.location)
        for each in found
    )


def theirs(text):
    def shown(event):
        start, end = event["DTSTART"].dt, event["DTEND"].dt
        if isinstance(start, datetime):
            start, end = (each.replace(tzinfo=each.tzinfo or ZoneInfo(HOME)).astimezone(UTC) for each in (start, end))
        else:
            end = max(start, end - timedelta(days=1))
        return str(start), str(end), str(event["SUMMARY"]), str(event.get("LOCATION", ""))

    return sorted(map(shown, recurring_ical_events.of(icalendar.Calendar.from_ical(text)).between(FIRST, LAST)))


def change(day, lines, scope=""):
    return f"UID:a\nRECURRENCE-ID;{scope}{AT}{day}T190000\n{lines}"


def later(day, to, title="Later"):
    return change(day, f"SUMMARY:{title}\nDTSTART;{AT}{to}0000\nDTEND;{AT}{to}3000", "RANGE=THISANDFUTURE;")


KINDS = {
    "this and all later, at another hour": [WEEKLY, later("0318", "0318T17")],
    "this and all later, on another day": [WEEKLY + f"EXDATE;{AT}0401T190000", later("0318", "0320T17")],
    "this and all later, twice": [WEEKLY, later("0311", "0311T17"), later("0401", "0402T08", "Last")],
    "this and all later, from the first": [WEEKLY, later("0304", "0305T17")],
    "a single change after this and all later": [
        WEEKLY,
        later("0311", "0312T17"),
        change("0325", f"SUMMARY:One\nDTSTART;{AT}0328T090000\nDTEND;{AT}0328T100000"),
    ],
    "an extra date that is taken out": [WEEKLY + f"RDATE;{AT}0306T190000,20300307T190000\nEXDATE;{AT}0306T190000"],
    "an extra date on a date of the rule": [WEEKLY + f"RDATE;{AT}0311T190000"],
    "an extra period": [WEEKLY + "RDATE;VALUE=PERIOD:20300501T080000Z/PT5H,20300502T080000Z/20300502T083000Z"],
    "extra dates alone, without the first": [
        f"UID:a\nSUMMARY:Bins\nDTSTART;{AT}0304T190000\nRDATE;{AT}0309T190000\nEXDATE;{AT}0304T190000"
    ],
    "a changed extra date": [
        WEEKLY + f"RDATE;{AT}0306T190000",
        change("0306", f"SUMMARY:Moved\nDTSTART;{AT}0307T100000\nDTEND;{AT}0307T110000"),
    ],
    "a second rule": [WEEKLY + "RRULE:FREQ=DAILY;INTERVAL=2;COUNT=9"],
    "a count below zero": [WEEKLY.replace("COUNT=6", "COUNT=-1;INTERVAL=9")],
    "a start that is not on the rule": [WEEKLY.replace("COUNT=6", "BYDAY=TH;UNTIL=20300401T000000Z")],
    "an old change of a deleted occurrence": [
        WEEKLY + f"SEQUENCE:2\nEXDATE;{AT}0311T190000",
        change("0311", f"SEQUENCE:1\nSUMMARY:Old\nDTSTART;{AT}0312T190000"),
    ],
    "an old change of a date that the rule has lost": [
        WEEKLY + "SEQUENCE:2",
        change("0312", f"SEQUENCE:1\nSUMMARY:Old\nDTSTART;{AT}0313T190000\nRRULE:FREQ=WEEKLY"),
    ],
    "an occurrence elsewhere, and all day": [
        WEEKLY + "LOCATION:Church",
        change("0311", "SUMMARY:Choir\nLOCATION:Lake\nDTSTART;VALUE=DATE:20300312\nDTEND;VALUE=DATE:20300314"),
    ],
    "an all-day series that ends in UTC": [
        "UID:a\nSUMMARY:Bins\nDTSTART;VALUE=DATE:20300304\nRRULE:FREQ=WEEKLY;UNTIL=20300318T000000Z"
    ],
    "an end before the start": [f"UID:a\nSUMMARY:Odd\nDTSTART;{AT}0304T190000\nDTEND;{AT}0304T180000"],
    "a changed event that does not repeat": [
        f"UID:a\nSUMMARY:Once\nDTSTART;{AT}0304T190000",
        change("0304", f"SUMMARY:Moved\nDTSTART;{AT}0305T100000"),
    ],
    "an occurrence without its series": [change("0311", f"SUMMARY:Guest\nDTSTART;{AT}0312T190000")],
}


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_is_read_as_the_library_reads_it_and_comes_out_of_the_feed_the_same(kind):
    text = calendar_of(*KINDS[kind])
    assert ours(text) == theirs(text) != []
    assert theirs(feed_of(read(text)[0]).decode()) == ours(text)


def test_a_series_in_utc_keeps_the_hour_of_its_calendars_zone():
    text = calendar_of(
        "UID:a\nSUMMARY:x\nDTSTART:20300325T180000Z\nRRULE:FREQ=WEEKLY;COUNT=2", head="X-WR-TIMEZONE:Europe/Berlin"
    )
    assert ours(text) == theirs(text)
    assert ours(text)[1][0] == "2030-04-01 17:00:00+00:00"


def test_a_recurring_to_do_counts_from_its_start_and_stands_where_it_is_due():
    todo = "UID:a\nSUMMARY:Rent\nDTSTART;VALUE=DATE:20300301\nDUE;VALUE=DATE:20300303\n"
    todo += "RRULE:FREQ=MONTHLY;BYMONTHDAY=1;COUNT=3"
    assert [each[0] for each in ours(calendar_of(todo).replace("VEVENT", "VTODO"))] == [f"2030-0{m}-03" for m in "345"]


def test_different_events_with_one_uid_all_arrive():
    days = [f"UID:1\nSUMMARY:{title}\nDTSTART:2030030{day}" for day, title in enumerate(("Bins", "Bins", "Paper"), 1)]
    assert len(ours(calendar_of(*days, days[0]))) == 3


@pytest.mark.parametrize(
    ("lines", "what"),
    [
        ("DTSTART:20300301T100000Z\nBEGIN:VALARM\nTRIGGER:-PXM\nEND:VALARM", "alarm"),
        ("DTSTART;TZID=Nowhere:20300301T100000", "time zone"),
        ("DTSTART:20300301T100000Z\nRRULE:FREQ=SOMETIMES", "rule"),
        ("DTSTART:20300301T100000Z\nEXRULE:FREQ=WEEKLY", "rule"),
        ("DTSTART:20300301T100000Z\nDTEND:soon", "end"),
        ("DTSTART:20300301T100000Z\nEXDATE:never", "skipped date"),
    ],
)
def test_an_event_arrives_without_what_cannot_be_read_and_the_report_says_so(lines, what):
    rows, skipped = read(calendar_of(f"UID:a\nSUMMARY:x\n{lines}"))
    assert (len(rows), [each.what for each in skipped]) == (1, [what])


@st.composite
def calendars(draw):
    zone = draw(st.sampled_from(["Europe/Berlin", "America/New_York", "Australia/Sydney", "UTC", None]))
    start = datetime.combine(draw(st.dates(date(2030, 1, 1), date(2030, 12, 31))), datetime.min.time())
    start += timedelta(hours=draw(st.integers(4, 22)))

    def line(name, moment):
        if zone is None:
            return f"{name};VALUE=DATE:{moment:%Y%m%d}"
        return f"{name}:{moment:%Y%m%dT%H%M%S}Z" if zone == "UTC" else f"{name};TZID={zone}:{moment:%Y%m%dT%H%M%S}"

    rhythms = ["DAILY", "WEEKLY", "WEEKLY;BYDAY=MO,TH", "WEEKLY;BYDAY=SU,TU;WKST=SU", "MONTHLY", "MONTHLY;BYDAY=-1FR"]
    rhythms += ["MONTHLY;BYMONTHDAY=31", "MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=1", "YEARLY;BYMONTH=3,9;BYDAY=2SU"]
    until = start + timedelta(days=draw(st.integers(1, 120)))
    end = draw(
        st.sampled_from(["", ";COUNT=7", f";UNTIL={until:%Y%m%dT%H%M%S}Z" if zone else f";UNTIL={until:%Y%m%d}"])
    )
    rule = f"RRULE:FREQ={draw(st.sampled_from(rhythms))};INTERVAL={draw(st.integers(1, 3))}{end}"
    days = st.lists(st.integers(0, 15).map(lambda day: start + timedelta(days=day)), max_size=3, unique=True)
    master = [
        "UID:a",
        "SUMMARY:Series",
        line("DTSTART", start),
        line("DTEND", start + timedelta(hours=1 if zone else 24)),
    ]
    master += [rule, *(line("EXDATE", day) for day in draw(days)), *(line("RDATE", day) for day in draw(days))]
    moved = [
        f"UID:a\nSUMMARY:Moved\n{line('RECURRENCE-ID', day)}\n{line('DTSTART', day + timedelta(days=1, hours=1))}"
        for day in draw(days)
    ]
    return calendar_of("\n".join(master), *moved)


@settings(max_examples=200)
@given(calendars())
def test_any_series_has_the_dates_that_the_library_gives_it(text):
    def within(found):
        return [each for each in found if each[0] < "2031-05"]

    assert within(ours(text)) == within(theirs(text))
