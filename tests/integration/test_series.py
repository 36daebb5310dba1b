"""Moving a whole series, by chat and by REST. 2093-03-16 is a Monday."""

import pytest

from tests.integration.test_files import upload
from tests.support.sample_files import calendar_of

NOW = "2093-03-11T10:00:00+01:00"


def make(user, rule, start="03-16T09:00", skipped=(), moved=None):
    id = user.post("/events", title="Yoga", starts_at=f"2093-{start}", rrule=rule)["id"]
    for day in skipped:
        user.delete(f"/events/{id}", occurrence=f"2093-{day}")
    for day, to in (moved or {}).items():
        user.patch(f"/events/{id}", occurrence=f"2093-{day}", starts_at=f"2093-{to}")
    return id


def dates(user, until="04-19"):
    return [each["starts_at"][5:13] for each in user.items("/events", **{"from": "2093-03-11", "to": f"2093-{until}"})]


@pytest.mark.parametrize("rule", ["FREQ=WEEKLY", "FREQ=WEEKLY;BYDAY=MO"])
@pytest.mark.parametrize(
    ("start", "expected"),
    [
        ("03-18T09:00", ["03-18T09", "04-02T18", "04-08T09", "04-15T09"]),
        ("03-23T09:00", ["04-02T18", "04-06T09", "04-13T09"]),
        ("03-16T11:00", ["03-16T11", "04-02T18", "04-06T11", "04-13T11"]),
    ],
)
def test_skipped_and_moved_dates_stay_in_their_week(user, rule, start, expected):
    id = make(user, rule, skipped=["03-23"], moved={"03-30": "04-02T18:00"})
    user.patch(f"/events/{id}", starts_at=f"2093-{start}")
    assert dates(user) == expected


@pytest.mark.parametrize(
    ("rule", "first", "start", "expected"),
    [
        ("FREQ=WEEKLY;BYDAY=MO;UNTIL=20930330T080000Z", "03-16", "03-19", ["03-19T09", "04-02T09"]),
        ("FREQ=WEEKLY;BYDAY=MO,WE;COUNT=4", "03-16", "03-17", ["03-17T09", "03-19T09", "03-26T09"]),
    ],
)
def test_a_series_that_ends_keeps_its_last_date(user, rule, first, start, expected):
    id = make(user, rule, f"{first}T09:00", skipped=["03-23"])
    user.patch(f"/events/{id}", starts_at=f"2093-{start}T09:00")
    assert dates(user) == expected


@pytest.mark.parametrize(
    ("rule", "skipped", "start", "expected"),
    [
        ("FREQ=WEEKLY;INTERVAL=2", "03-30", "03-23", ["03-23T09", "04-20T09", "05-04T09", "05-18T09"]),
        ("FREQ=MONTHLY;BYDAY=3MO", "04-20", "03-12", ["03-12T09", "05-14T09"]),
        ("FREQ=MONTHLY;BYMONTHDAY=16", "04-16", "03-20", ["03-20T09", "05-20T09"]),
    ],
)
def test_other_rhythms_follow_their_new_start(user, rule, skipped, start, expected):
    user.patch(f"/events/{make(user, rule, skipped=[skipped])}", starts_at=f"2093-{start}T09:00")
    assert dates(user, "05-25") == expected


@pytest.mark.parametrize("message", ["Move the whole yoga series to Thursday", "Move yoga to Thursdays"])
def test_in_chat_a_series_keeps_its_exceptions_and_can_be_moved_back(user, message):
    make(user, "FREQ=WEEKLY;BYDAY=MO", skipped=["03-23"], moved={"03-30": "03-31T18:00"})
    before = dates(user)
    user.chat(message, sent_at=NOW)
    assert dates(user) == ["03-12T09", "03-19T09", "03-31T18", "04-09T09", "04-16T09"]
    user.chat("Undo that", sent_at=NOW)
    assert dates(user) == before


@pytest.mark.parametrize("message", ["Move the whole yoga series to Thursday", "Move yoga to Thursdays"])
def test_a_counted_series_keeps_the_dates_that_are_left(user, message):
    make(user, "FREQ=WEEKLY;BYDAY=MO;COUNT=8", "02-02T09:00")
    assert dates(user) == ["03-16T09", "03-23T09"]
    user.chat(message, sent_at=NOW)
    assert dates(user) == ["03-12T09", "03-19T09"]


def test_a_series_on_several_weekdays_goes_to_one_only_after_a_yes(user):
    make(user, "FREQ=WEEKLY;BYDAY=MO,WE,FR")
    assert "only on Thursday" in user.chat("Move the whole yoga series to Thursday", sent_at=NOW)["reply"]
    assert dates(user, "03-22") == ["03-16T09", "03-18T09", "03-20T09"]
    user.chat("Yes", sent_at=NOW)
    assert dates(user, "03-22") == ["03-12T09", "03-19T09"]


def test_another_hour_keeps_all_weekdays(user):
    make(user, "FREQ=WEEKLY;BYDAY=MO,WE,FR", skipped=["03-18"])
    user.chat("Move the whole yoga series to 11am", sent_at=NOW)
    assert dates(user, "03-22") == ["03-16T11", "03-20T11"]


def said(user, *messages):
    for message in messages:
        answer = user.chat(message, sent_at=NOW)
    return user.chat("yes", sent_at=NOW) if answer["awaiting"] else answer


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Move yoga from March 30 onwards to Thursday", ["04-02T09", "04-09T09", "04-16T09"]),
        ("Ab dem 30. März ist Yoga immer um 20 Uhr", ["03-30T20", "04-06T20", "04-13T20"]),
    ],
)
def test_a_change_from_a_day_on_starts_there_and_is_undone_as_one(user, message, expected):
    make(user, "FREQ=WEEKLY")
    before = dates(user)
    said(user, message)
    assert dates(user) == ["03-16T09", "03-23T09", *expected]
    writes = next(turn["writes"] for turn in user.items("/turns") if turn["writes"])
    user.post(f"/writes/{writes[-1]['id']}/undo")
    assert dates(user) == before


def test_after_a_split_the_series_is_both_parts(user):
    make(user, "FREQ=WEEKLY")
    said(user, "Move yoga from March 30 onwards to Thursday")
    said(user, "Delete the whole yoga series")
    assert dates(user) == []


def test_a_far_event_moves_within_its_own_week(user):
    user.post("/events", title="Dentist", starts_at="2093-03-31T10:00")
    said(user, "Move the dentist to Thursday")
    assert dates(user) == ["04-02T10"]


@pytest.mark.parametrize("day", [29, 30, 31])
def test_a_monthly_series_has_the_last_day_of_a_short_month(user, day):
    user.post("/events", title="Rent", starts_at=f"2093-01-{day}T09:00", rrule="FREQ=MONTHLY")
    found = user.items("/events", **{"from": "2093-01-01", "to": "2093-04-30"})
    assert [each["starts_at"][5:10] for each in found] == [f"01-{day}", "02-28", f"03-{day}", f"04-{min(day, 30)}"]


def test_an_imported_monthly_rule_keeps_skipping_short_months(user):
    upload(user, calendar_of("UID:r\nSUMMARY:Rent\nDTSTART:20930331T090000\nRRULE:FREQ=MONTHLY"))
    assert dates(user, "05-31") == ["03-31T09", "05-31T09"]


def test_the_night_the_clocks_go_forward_shifts_only_that_date(user):
    make(user, "FREQ=DAILY;COUNT=3", "03-29T02:30")
    assert dates(user) == ["03-29T03", "03-30T02", "03-31T02"]
