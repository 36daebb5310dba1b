"""Newer copies of a calendar, subscriptions, and changes to "this and all later ones"."""

import icalendar
import pytest
from sqlalchemy import update

from novaberg_app import clock
from novaberg_app.formats import subscriptions
from novaberg_app.settings import Settings
from novaberg_app.store.encryption import seal_all
from novaberg_app.store.models.calendars import CalendarRow
from novaberg_app.vault import Vault
from tests.integration.test_files import upload
from tests.support.memory import places_holding
from tests.support.receivers import Receiver
from tests.support.sample_files import calendar_of

AT = "TZID=Europe/Berlin:2030"
DENTIST = f"UID:d\nSUMMARY:Dentist\nDTSTART;{AT}0305T100000\nBEGIN:VALARM\nTRIGGER:-PT15M\nEND:VALARM\n"
CHOIR = f"UID:c\nSUMMARY:Choir\nDTSTART;{AT}0304T190000\nRRULE:FREQ=WEEKLY;COUNT=3\n"
MOVED = f"UID:c\nSEQUENCE:1\nSUMMARY:Choir\nRECURRENCE-ID;{AT}0311T190000\nDTSTART;{AT}0312T180000\n"


def agenda(user):
    events = user.items("/events", **{"from": "2030-01-01", "to": "2030-12-31"})
    return [f"{each['starts_at'][5:13]} {each['title']}" for each in events]


def id_of(user, title):
    return next(each["id"] for each in user.items("/events") if each["title"] == title)


@pytest.mark.parametrize(
    "cancelling",
    [calendar_of(DENTIST + "STATUS:CANCELLED\nSEQUENCE:1"), calendar_of("UID:d\nSEQUENCE:1", head="METHOD:CANCEL")],
)
def test_a_newer_copy_cancels_an_event_and_an_older_one_does_not_bring_it_back(user, cancelling):
    upload(user, calendar_of(DENTIST))
    assert upload(user, cancelling)["changes"] == {"cancelled": 1}
    upload(user, calendar_of(DENTIST))
    assert agenda(user) == []


@pytest.mark.parametrize("files", [[[CHOIR], [MOVED]], [[MOVED], [CHOIR, MOVED]], [[CHOIR], [CHOIR, MOVED], [MOVED]]])
def test_an_update_of_one_occurrence_moves_it_and_doubles_nothing(user, files):
    for events in files:
        upload(user, calendar_of(*events))
    assert agenda(user) == ["03-04T19 Choir", "03-12T18 Choir", "03-18T19 Choir"]


def test_the_users_edits_and_deletions_outlast_a_newer_copy_also_in_another_account(stack, user):
    upload(user, calendar_of(DENTIST, CHOIR))
    user.delete(f"/events/{id_of(user, 'Dentist')}")
    user.delete(f"/events/{id_of(user, 'Choir')}", occurrence="2030-03-11")
    user.patch(f"/events/{id_of(user, 'Choir')}", title="Singing")
    upload(moved := stack.new_user(), user.request("GET", "/export").content)
    for account in (user, moved):
        report = upload(account, calendar_of(DENTIST, CHOIR.replace("T19", "T20") + "SEQUENCE:1"))
        assert report["changes"] == {"updated": 1, "kept": 1}
        assert agenda(account) == ["03-04T20 Singing", "03-18T20 Singing"]


def test_one_uid_in_two_files_overwrites_nothing(user):
    for _ in range(2):
        upload(user, calendar_of(DENTIST))
        upload(user, calendar_of(f"UID:d\nSUMMARY:Party\nDTSTART;{AT}0601T200000"))
    upload(user, calendar_of(f"UID:d\nSUMMARY:Party\nDTSTART;{AT}0602T200000"))
    assert agenda(user) == ["03-05T10 Dentist", "06-02T20 Party"]


def test_the_feed_shows_that_an_event_has_changed(user):
    def version():
        (event,) = icalendar.Calendar.from_ical(user.request("GET", "/calendar.ics").content).walk("VEVENT")
        return event["SEQUENCE"], event["DTSTAMP"].dt

    id = user.post("/events", title="Bank", starts_at="2030-08-01T09:00:00")["id"]
    first = version()
    assert version() == first
    user.patch(f"/events/{id}", location="Town")
    assert all(new > old for new, old in zip(version(), first, strict=True))


def test_this_and_all_later_ones_are_changed_and_deleted(user):
    id = user.post("/events", title="Yoga", starts_at="2030-03-04T19:00:00", rrule="FREQ=WEEKLY;BYDAY=MO;COUNT=6")["id"]
    user.delete(f"/events/{id}", occurrence="2030-03-25")
    rest = user.patch(f"/events/{id}?occurrence=2030-03-18&following=true", starts_at="2030-03-20T08:00:00")
    assert agenda(user) == [f"{day} Yoga" for day in ("03-04T19", "03-11T19", "03-20T08", "04-03T08", "04-10T08")]
    user.delete(f"/events/{rest['id']}", occurrence="2030-04-03", following=True)
    assert agenda(user) == ["03-04T19 Yoga", "03-11T19 Yoga", "03-20T08 Yoga"]


@pytest.mark.parametrize(
    ("message", "left"),
    [
        ("cancel yoga from 18 March 2030 on", []),
        ("Lösch Yoga ab dem 18.3.2030", []),
        ("delete yoga on 18 March 2030 and all later ones", []),
        ("move yoga from 18 March 2030 onwards to 6pm", ["03-18T18 Yoga", "03-25T18 Yoga"]),
        ("Verschieb Yoga ab dem 18.3.2030 auf 18 Uhr", ["03-18T18 Yoga", "03-25T18 Yoga"]),
    ],
)
def test_this_and_all_later_ones_in_chat(user, message, left):
    user.post("/events", title="Yoga", starts_at="2030-03-04T19:00:00", rrule="FREQ=WEEKLY;COUNT=4")
    before = agenda(user)
    answer = user.chat(message)
    if agenda(user) == before:
        answer = user.chat("yes")
    assert agenda(user) == ["03-04T19 Yoga", "03-11T19 Yoga", *left], answer["reply"]
    user.chat("undo")
    assert agenda(user) == before


@pytest.fixture
def source():
    def respond(path, headers, _):
        etag = f'"{hash(served.text)}"'
        if served.status == 200 and headers["If-None-Match"] == etag:
            return 304, {}, b""
        return served.status, {"ETag": etag}, served.text.encode()

    with Receiver(respond) as served:
        served.status, served.text = 200, calendar_of(DENTIST, CHOIR)
        yield served


def test_a_subscription_follows_its_source_with_conditional_requests(stack, user, source, monkeypatch):
    calendar = user.post("/calendars", url=f"{source.url}/secret-path.ics", name="Work", username="sam", password="pä")
    assert (calendar["error"], "password" in calendar, len(agenda(user))) == (None, False, 4)
    assert source.received[0][1]["Authorization"] == "Basic c2FtOnDDpA=="
    assert user.post(f"/calendars/{calendar['id']}/refresh")["synced_at"] >= calendar["synced_at"]
    assert source.received[1][1]["If-None-Match"]
    source.text = calendar_of(CHOIR, MOVED)
    later = clock.now() + subscriptions.REFRESH_EVERY * 1.1
    monkeypatch.setattr(clock, "now", lambda: later)
    for thread in subscriptions.refresh_due(stack.services):
        thread.join()
    assert agenda(user) == ["03-04T19 Choir", "03-12T18 Choir", "03-18T19 Choir"]
    assert "secret-path" not in stack.logs() + user.request("GET", "/export").text
    user.delete(f"/calendars/{calendar['id']}")
    assert agenda(user) == []


@pytest.mark.parametrize(
    ("status", "text", "cause"),
    [
        (401, "", "login"),
        (200, "", "no events"),
        (200, "<html>Sign in</html>", "no events"),
        (200, calendar_of(CHOIR, DENTIST)[:-60], "cut off"),
    ],
    ids=range(4),
)
def test_a_failed_or_empty_fetch_deletes_nothing_and_shows_its_cause(user, source, status, text, cause):
    path = f"/calendars/{user.post('/calendars', url=source.url)['id']}/refresh"
    good, source.status, source.text = source.text, status, text
    assert cause in user.post(path)["error"]
    assert len(agenda(user)) == 4
    source.status, source.text = 200, good
    assert user.post(path)["error"] is None


def test_subscribed_events_are_read_only_and_clash(user, source):
    user.post("/calendars", url=source.url)
    path = f"/events/{id_of(user, 'Dentist')}"
    assert (
        user.request("PATCH", path, json={"title": "x"}).status_code == user.request("DELETE", path).status_code == 409
    )
    assert user.patch(path, remind_minutes_before=60)["remind_minutes_before"] == 60
    assert "subscribe" in user.chat("cancel the dentist appointment")["reply"]
    assert "clashes with “Dentist”" in user.chat("add a haircut appointment on 5 March 2030 at 10am")["reply"]


@pytest.mark.parametrize("file_first", [True, False])
def test_a_calendar_that_is_both_imported_and_subscribed_rings_once(user, source, file_first):
    steps = [lambda: upload(user, source.text), lambda: user.post("/calendars", url=source.url)]
    for step in steps if file_first else reversed(steps):
        step()
    assert len(agenda(user)) == 4


def test_an_address_that_is_not_allowed_is_refused_and_others_see_no_subscription(stack, user, source):
    for url in ("file:///calendar.ics", f"https://127.0.0.2:{source.port}/"):
        assert user.request("POST", "/calendars", json={"url": url}).status_code == 422
    with Receiver(lambda *_: (302, {"Location": f"https://127.0.0.2:{source.port}/"}, b"")) as redirecting:
        calendar = user.post("/calendars", url=redirecting.url)
    assert "NOVABERG_OUTBOUND_HOSTS" in calendar["error"]
    assert stack.new_user().request("GET", f"/calendars/{calendar['id']}").status_code == 404


def test_a_calendar_that_has_lost_its_last_event_is_emptied(user, source):
    path = f"/calendars/{user.post('/calendars', url=source.url)['id']}/refresh"
    source.text = calendar_of()
    assert (user.post(path)["error"], agenda(user)) == (None, [])


def test_an_alarm_outlasts_a_source_that_makes_up_new_uids(user, source):
    path = f"/calendars/{user.post('/calendars', url=source.url)['id']}/refresh"
    id = user.patch(f"/events/{id_of(user, 'Choir')}", remind_minutes_before=90)["id"]
    source.text = source.text.replace("UID:", "UID:second-").replace("T190000", "T193000")
    user.post(path)
    assert (user.get(f"/events/{id}")["remind_minutes_before"], len(agenda(user))) == (90, 4)


def test_the_database_holds_no_address_and_no_password(stack, user, source):
    user.post("/calendars", url=f"{source.url}/axolotl.ics", username="sam", password="wombatpass")
    user.post("/channels", kind="webhook", url=f"{source.url}/capybara")
    assert [places_holding(stack, each) for each in ("axolotl", "wombatpass", "capybara")] == [[], [], []]
    assert user.items("/calendars")[0]["url"].endswith("/axolotl.ics")
    user.delete(f"/channels/{user.items('/channels')[0]['id']}")


def test_what_an_earlier_release_stored_in_clear_is_sealed_and_still_works(stack, user, source):
    id = user.post("/calendars", url=source.url)["id"]
    in_clear = {"url": f"{source.url}/quokka.ics", "username": "sam", "password": "numbatpass"}
    with stack.services.database.transaction() as db:
        db.execute(update(CalendarRow).where(CalendarRow.id == id).values(in_clear))
    seal_all(stack.services.database, stack.services.vault)
    assert places_holding(stack, "quokka") == places_holding(stack, "numbatpass") == []
    user.post(f"/calendars/{id}/refresh")
    path, headers, _ = source.received[-1]
    assert (path, headers["Authorization"]) == ("/quokka.ics", "Basic c2FtOm51bWJhdHBhc3M=")


def test_under_another_key_a_subscription_keeps_its_events_and_says_why_it_stands_still(stack, user, source):
    id = user.post("/calendars", url=source.url)["id"]
    foreign = Vault(Settings(secret_key="another")).seal(source.url)
    with stack.services.database.transaction() as db:
        db.execute(update(CalendarRow).where(CalendarRow.id == id).values(url=foreign))
    assert "NOVABERG_SECRET_KEY" in user.post(f"/calendars/{id}/refresh")["error"]
    assert len(agenda(user)) == 4
    assert user.patch(f"/calendars/{id}", url=source.url)["error"] is None


def test_outlook_is_served_and_its_cancellations_are_understood(user, source):
    source.text = calendar_of(DENTIST.replace("Dentist", "Canceled: Dentist"), CHOIR, head="PRODID:Microsoft Exchange")
    user.post("/calendars", url=source.url)
    assert source.received[0][1]["User-Agent"].startswith("Mozilla/")
    assert [each.split()[1] for each in agenda(user)] == ["Choir"] * 3


@pytest.mark.parametrize("zone", ["Europe/Berlin", "America/Los_Angeles", "Asia/Tokyo"])
def test_an_all_day_series_from_exchange_ends_on_the_same_date_everywhere(stack, zone):
    series = "UID:a\nSUMMARY:Bins\nDTSTART;VALUE=DATE:20300304\nRRULE:FREQ=WEEKLY;UNTIL=20300317T230000Z"
    upload(user := stack.new_user(timezone=zone), calendar_of(series, head="X-WR-TIMEZONE:Europe/Berlin"))
    assert [each[:5] for each in agenda(user)] == ["03-04", "03-11", "03-18"]
