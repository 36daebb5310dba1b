from datetime import date, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from novaberg_app.times import find_lengths, find_times

WEDNESDAY = datetime.fromisoformat("2026-03-11T10:00+01:00")
ZONE = "Europe/Berlin"


def only(text, at=WEDNESDAY, **options):
    (phrase,) = find_times(text, at, ZONE, **options)
    return phrase


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("Zahnarzt am Donnerstag um 14 Uhr", "2026-03-12T14:00"),
        ("übermorgen früh um halb acht", "2026-03-13T07:30"),
        ("Montagabend um viertel vor acht", "2026-03-16T19:45"),
        ("morgen um dreiviertel zwölf", "2026-03-12T11:45"),
        ("in einer Dreiviertelstunde", "2026-03-11T10:45"),
        ("am 3.4. um 9.30 Uhr", "2026-04-03T09:30"),
        ("um 9 am Montag", "2026-03-16T09:00"),
        ("heute Nacht um 2", "2026-03-12T02:00"),
        ("Ende des Monats", "2026-03-31"),
        ("nächste Woche Dienstag", "2026-03-17"),
        ("in half an hour", "2026-03-11T10:30"),
        ("seven thirty tomorrow morning", "2026-03-12T07:30"),
        ("Tomorrow I have the dentist at 3", "2026-03-12T15:00"),
        ("a week from Friday", "2026-03-20"),
        ("the twenty-first of May twenty twenty-seven", "2027-05-21"),
        ("dinner on Friday at 8", "2026-03-13T20:00"),
        ("Sunday 3pm EST", "2026-03-15T20:00"),
        ("Good Friday", "2026-04-03"),
    ],
)
def test_a_phrase_is_read_on_the_users_clock(text, value):
    assert only(text).value.isoformat()[:16] == value


@pytest.mark.parametrize(
    "text",
    ["Guten Morgen!", "I have 3 cats and one dog", "on the 2nd floor", "at one point", "you may sit", "um 3 Prozent"],
)
def test_words_that_only_look_like_times_are_none(text):
    assert find_times(text, WEDNESDAY, ZONE) == []


@pytest.mark.parametrize(
    "text", ["I went hiking on Friday", "Ich war am Freitag wandern", "Was habe ich am Freitag gesagt?"]
)
def test_the_past_tense_looks_back_unless_told_otherwise(text):
    assert only(text).value == date(2026, 3, 6)
    assert only(text, prefer="future").value == date(2026, 3, 13)


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("vom 3. bis 5. Mai", "2026-05-03", "2026-05-05"),
        ("from May 30 to June 2", "2026-05-30", "2026-06-02"),
        ("last week", "2026-03-02", "2026-03-08"),
        ("in May 2023", "2023-05-01", "2023-05-31"),
        ("10-11am on Friday", "2026-03-13T10:00", "2026-03-13T11:00"),
        ("Freitag von 22 bis 2 Uhr", "2026-03-13T22:00", "2026-03-14T02:00"),
    ],
)
def test_a_range_has_both_ends(text, first, last):
    phrase = only(text)
    assert (phrase.value.isoformat()[:16], phrase.until.isoformat()[:16]) == (first, last)


@pytest.mark.parametrize(
    ("text", "first", "rule"),
    [
        ("every Monday at 9", "2026-03-16T09:00", "FREQ=WEEKLY;BYDAY=MO"),
        ("werktags um 7 Uhr", "2026-03-12T07:00", "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR"),
        ("jeden ersten Montag im Monat um 19 Uhr", "2026-04-06T19:00", "FREQ=MONTHLY;BYDAY=1MO"),
        ("on the last day of every month", "2026-03-31", "FREQ=MONTHLY;BYMONTHDAY=-1"),
        (
            "alle zwei Wochen dienstags bis Ende Juni",
            "2026-03-17",
            "FREQ=WEEKLY;INTERVAL=2;BYDAY=TU;UNTIL=20260630T215959Z",
        ),
    ],
)
def test_a_recurrence_gives_its_rule_and_first_time(text, first, rule):
    phrase = only(text)
    assert (phrase.value.isoformat()[:16], phrase.rrule) == (first, rule)


@pytest.mark.parametrize(
    ("text", "unsure"),
    [
        ("tomorrow at 7", {"am_pm"}),
        ("at 3pm", {"day"}),
        ("morgen Abend", {"hour"}),
        ("next Friday", {"week"}),
        ("on 3/4", {"date_order"}),
        ("Thursday, 13 March", {"weekday"}),
        ("February 30", {"invalid"}),
        ("morgen um 19 Uhr", set()),
    ],
)
def test_what_the_words_leave_open_is_reported(text, unsure):
    assert only(text).open == unsure


def test_hours_are_elapsed_time_and_days_keep_the_wall_clock_across_a_clock_change():
    eve = datetime.fromisoformat("2026-03-28T22:00+01:00")
    assert only("in 24 hours", eve).value.isoformat() == "2026-03-29T23:00:00+02:00"
    assert only("tomorrow at 10pm", eve).value.isoformat() == "2026-03-29T22:00:00+02:00"


def test_lengths_are_found_in_words():
    assert [each.value for each in find_lengths("anderthalb Stunden or 1h 15m")] == [
        timedelta(minutes=m) for m in (90, 75)
    ]


WORDS = (
    "at um am pm in 0 5 12 24 31. 99 9999 30.2. 1/2 halb past to "
    "bis - every jeden Monday May morgen night years ago İ ½ , of last"
)


@given(st.lists(st.sampled_from(WORDS.split()), max_size=9).map(" ".join) | st.text())
def test_any_text_gives_phrases_that_point_into_it(text):
    for phrase in find_times(text, WEDNESDAY, ZONE):
        assert phrase.text == text[phrase.start : phrase.end] != ""


@pytest.mark.parametrize(
    ("words", "seconds"),
    [
        ("in 1h45m remind me", 6300), ("in 1h45m", 6300), ("in 1h 45min", 6300), ("in 1h45", 6300),
        ("in 1h 45 remind me to go", 6300), ("in 1hr45mins", 6300), ("in 1 hour 45", 6300),
        ("in an hour 20 to go", 4800),
        ("in 1 Stunde 45", 6300), ("in 1std 45min", 6300), ("in 1:45 h", 6300), ("in 1:30 Stunden", 5400),
        ("in 2m30s", 150), ("in 90s", 90), ("in 1h2m3s", 3723), ("in 1d 2h", 93600), ("in 45m", 2700),
        ("in 1 hour 45 minutes", 6300), ("in 2 hours 3 people arrive", 7200), ("in 2h 30 Minuten", 9000),
    ],
)  # fmt: skip
def test_a_length_counts_all_of_its_parts(words, seconds):
    assert only(words).value - WEDNESDAY == timedelta(seconds=seconds)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("at 3pm London time", "03-11T16:00"),
        ("tomorrow at 9am New York time", "03-12T14:00"),
        ("at 3pm (UK time) on Friday", "03-13T16:00"),
        ("morgen um 15 Uhr Londoner Zeit", "03-12T16:00"),
        ("um 20 Uhr japanischer Zeit", "03-11T12:00"),
        ("Freitag um 10 Uhr Ortszeit New York", "03-13T15:00"),
        ("at 14:00 UTC+3", "03-11T12:00"),
        ("at 6pm India time", "03-11T13:30"),
        # It is still Tuesday there.
        ("at 11:30pm Honolulu time", "03-11T10:30"),
        ("at 3pm in London", "03-11T15:00"),
        ("at 7am wake time", "03-12T07:00"),
    ],
)
def test_a_time_in_another_zone_is_converted(text, value):
    assert only(text).value.isoformat()[5:16] == value


def test_a_series_in_another_zone_keeps_that_zones_weekday():
    phrase = only("every Monday at 7am Tokyo time")
    assert (phrase.value.isoformat(), phrase.rrule, phrase.zone) == (
        "2026-03-15T23:00:00+01:00",
        "FREQ=WEEKLY;BYDAY=MO",
        "Asia/Tokyo",
    )
