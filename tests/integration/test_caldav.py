"""Linked calendars, against a real Radicale."""

import base64
import json
import re
from contextlib import closing, suppress
from types import SimpleNamespace
from uuid import UUID
from zoneinfo import ZoneInfo

import dns.rdata
import dns.resolver
import pytest
from sqlalchemy import select

from benchmarks.caldav_edits import Trial
from novaberg_app import clock, services
from novaberg_app.caldav import discovery, rounds
from novaberg_app.caldav.errors import CalendarError
from novaberg_app.embedded import backup
from novaberg_app.settings import Settings
from novaberg_app.store.models.actions import EventRow
from novaberg_app.store.models.calendars import CalendarEntryRow
from tests.integration.test_calendars import AT, CHOIR, DENTIST, MOVED, agenda, id_of
from tests.integration.test_files import upload
from tests.support.caldav import (
    PASSWORD,
    Radicale,
    Relay,
    hanging_up,
    losing_answers,
    refusing_writes,
    without_tokens,
)
from tests.support.client import wait_for
from tests.support.memory import places_holding
from tests.support.receivers import Receiver
from tests.support.sample_files import calendar_of

MEETING = f"""UID:m
SUMMARY:Budget meeting
DTSTART;{AT}0306T090000
DTEND;{AT}0306T100000
ATTENDEE;CN="Ida, B.";PARTSTAT=ACCEPTED:mailto:ida@example.org
ATTACH:https://example.org/plan.pdf
X-OWN;X-WAY=1:kept
BEGIN:VALARM
ACTION:DISPLAY
TRIGGER:-PT10M
END:VALARM
BEGIN:VALARM
ACTION:AUDIO
TRIGGER:-P1D
END:VALARM"""
NOTHING_LISTED = 207, {}, b'<multistatus xmlns="DAV:"/>'


@pytest.fixture(scope="module")
def radicale():
    with Radicale() as server:
        yield server


@pytest.fixture
def phone(radicale):
    return radicale.new_calendar()


@pytest.fixture
def relay(radicale):
    with Relay(radicale.url) as between:
        yield between


@pytest.fixture
def link(user, phone, relay):
    """`link(*events)` puts these on the server and links the calendar through the relay. It returns `sync()`."""

    def link(*events, **options):
        for event in events:
            phone.put(calendar_of(event))
        body = {"url": relay.url + phone.path, "writable": True, "default": True} | phone.login | options
        path = f"/calendars/{user.post('/calendars', **body)['id']}"

        def sync():
            return user.post(f"{path}/refresh")

        sync.path = path
        return sync

    yield link
    # Or the worker would go on knocking at a port that another test may get.
    with suppress(AssertionError):
        for each in user.items("/calendars"):
            user.delete(f"/calendars/{each['id']}")


def on_phone(phone):
    def start(event):
        value = event["DTSTART"].dt
        return f"{value.astimezone(ZoneInfo('Europe/Berlin')):%m-%dT%H}" if hasattr(value, "hour") else f"{value:%m-%d}"

    return sorted(f"{start(each)} {each['SUMMARY']}" for each in phone.occurrences())


def event(user, title):
    return user.get(f"/events/{id_of(user, title)}")


def change(user, title, /, **changes):
    return user.patch(f"/events/{id_of(user, title)}", **changes)


def settle(user, title, keep):
    shown = event(user, title)
    user.post(f"/events/{shown['id']}/conflicts/{shown['conflicts'][0]['id']}", keep=keep)


def test_what_is_told_in_chat_reaches_the_server_by_itself_and_so_does_undo(user, phone, link):
    assert link(url=phone.server.url)()["url"] == phone.url
    user.chat("add a haircut appointment on 5 March 2030 at 10am")
    wait_for(lambda: [each[:8] for each in on_phone(phone)] == ["03-05T10"])
    assert "TRIGGER:-PT30M" in phone.files().popitem()[1]
    user.chat("undo")
    wait_for(lambda: not phone.files())


def test_chat_moves_and_deletes_the_servers_events_and_undo_brings_back_all_of_one(user, phone, link):
    sync = link(MEETING)
    before = phone.files()
    assert "already" in user.chat("add a budget meeting appointment on 6 March 2030 at 9am")["reply"]
    assert (sync()["waiting"], phone.files()) == (0, before)
    user.chat("move the budget meeting to 7 March 2030 at 2pm")
    assert (sync()["waiting"], on_phone(phone)) == (0, ["03-07T14 Budget meeting"])
    user.chat("cancel the budget meeting")
    assert (sync()["waiting"], phone.files()) == (0, {})
    user.chat("undo")
    sync()
    assert on_phone(phone) == agenda(user) == ["03-07T14 Budget meeting"]
    assert phone.name_of("ida@example.org") == phone.name_of("X-OWN")


def test_only_explicit_appointments_leave(stack, user, phone, link):
    sync = link()
    user.chat("remind me on 5 March 2030 at 9am to water the plants")
    user.chat("set a timer for 50 minutes")
    user.chat("I have a job interview on 8 March 2030 at 11am, and I am nervous.")
    user.settle()
    user.post("/events", title="Private", starts_at="2030-03-09T10:00", calendar_id=None)
    id = sync()["id"]
    assert ({each["source"] for each in user.items("/events")}, phone.files()) == ({"explicit", "implicit"}, {})
    ringing = {"title": "Tea", "kind": "reminder", "starts_at": "2030-03-09T10:00", "calendar_id": id}
    assert user.request("POST", "/events", json=ringing).json()["error"]["code"] == "calendar_stays_at_home"
    assert stack.new_user().request("POST", "/events", json=ringing | {"kind": "appointment"}).status_code == 404
    change(user, "Private", calendar_id=id)
    assert (sync()["error"], on_phone(phone)) == (None, ["03-09T10 Private"])


@pytest.mark.parametrize("server", [None, without_tokens])
def test_series_single_dates_and_alarms_go_both_ways(user, phone, relay, link, server):
    relay.meddle = server
    sync = link(CHOIR, DENTIST, MEETING)
    id = user.post("/events", title="Yoga", starts_at="2030-03-18T19:00", rrule="FREQ=WEEKLY;COUNT=5")["id"]
    user.delete(f"/events/{id}", occurrence="2030-03-25")
    user.patch(f"/events/{id}?occurrence=2030-04-01", starts_at="2030-04-02T08:00", title="Early yoga")
    user.patch(f"/events/{id}?occurrence=2030-04-08&following=true", starts_at="2030-04-08T17:00")
    change(user, "Dentist", remind_minutes_before=45)
    phone.put(calendar_of(CHOIR, MOVED), phone.name_of("Choir"))
    phone.delete("Budget")
    assert sync()["error"] is None
    choir = ["03-04T19 Choir", "03-05T10 Dentist", "03-12T18 Choir", "03-18T19 Choir"]
    yoga = ["03-18T19 Yoga", "04-02T08 Early yoga", "04-08T17 Yoga", "04-15T17 Yoga"]
    assert on_phone(phone) == agenda(user) == choir + yoga
    phone.edit("-PT45M", "-PT2H")
    sync()
    shown = event(user, "Dentist")
    assert (shown["remind_minutes_before"], shown["calendar"], shown["sync"]["state"]) == (120, "Personal", "synced")


def test_a_new_title_changes_nothing_else_and_a_sync_without_news_is_one_request(user, phone, relay, link):
    sync = link(MEETING)
    before = phone.files().popitem()[1].splitlines()
    change(user, "Budget meeting", title="Zoë; a, b\\c\nEND:VEVENT")
    sync()
    after = phone.files().popitem()[1].splitlines()
    assert {re.split("[:;]", line)[0] for line in {*before} ^ {*after}} - {"DTSTAMP"} == {"SUMMARY"}
    assert on_phone(phone) == agenda(user) == ["03-06T09 Zoë; a, b\\c\nEND:VEVENT"]
    sync()
    relay.methods.clear()
    sync()
    assert relay.methods == ["PROPFIND"]


def test_edits_of_different_fields_merge_also_if_the_other_comes_between_reading_and_writing(user, phone, relay, link):
    sync = link(MEETING)

    def cutting_in(method, _headers, _body, forward):
        if method == "PUT":
            relay.meddle = None
            phone.edit("SUMMARY:Budget meeting", "SUMMARY:Budget 2031")
        return forward()

    relay.meddle = cutting_in
    change(user, "Budget meeting", location="Room 4")
    sync()
    assert relay.methods.count("PUT") == 2
    assert (event(user, "Budget 2031")["location"], event(user, "Budget 2031")["conflicts"]) == ("Room 4", [])
    assert phone.name_of("Room 4") == phone.name_of("Budget 2031")


@pytest.mark.parametrize(("keep", "title"), [("here", "Mine"), ("there", "Theirs")])
def test_on_the_same_field_the_user_is_shown_both_and_chooses(user, phone, relay, link, keep, title):
    sync = link(DENTIST)
    relay.meddle = hanging_up
    change(user, "Dentist", title="Mine")
    assert sync()["error_code"] == "calendar_unreachable"
    phone.edit("SUMMARY:Dentist", "SUMMARY:Theirs")
    relay.meddle = None
    sync()
    ((conflict,),) = [each["conflicts"] for each in user.items("/events", conflicts=True)]
    assert (conflict["field"], conflict["here"]["title"], conflict["there"]["title"]) == ("title", "Mine", "Theirs")
    assert any("two versions of “Theirs”" in turn["content"] for turn in user.items("/turns"))
    settle(user, "Theirs", keep)
    sync()
    assert on_phone(phone) == agenda(user) == [f"03-05T10 {title}"]
    assert user.items("/events", conflicts=True) == []


def test_an_edit_outlasts_a_deletion_on_the_other_side_until_the_user_chooses(user, phone, relay, link):
    sync = link(DENTIST, MEETING)
    relay.meddle = hanging_up
    change(user, "Dentist", location="High Street")
    user.delete(f"/events/{id_of(user, 'Budget meeting')}")
    phone.delete("Dentist")
    phone.edit("SUMMARY:Budget meeting", "SUMMARY:Budget 2031")
    relay.meddle = None
    sync()
    assert on_phone(phone) == agenda(user) == ["03-05T10 Dentist", "03-06T09 Budget 2031"]
    assert [each["conflicts"][0]["field"] for each in user.items("/events")] == ["deleted_there", "deleted_here"]
    settle(user, "Dentist", "there")
    settle(user, "Budget 2031", "here")
    sync()
    assert on_phone(phone) == agenda(user) == []


def test_a_lost_answer_doubles_nothing_and_does_not_defeat_taking_the_edit_back(user, phone, relay, link):
    sync = link(DENTIST)
    relay.meddle = losing_answers
    user.post("/events", title="Vet", starts_at="2030-03-09T10:00")
    wait_for(lambda: len(phone.files()) == 2)

    def down_after_a_write(method, *rest):
        relay.meddle = hanging_up if method == "PUT" else down_after_a_write
        return losing_answers(method, *rest)

    relay.meddle = None
    sync()
    relay.meddle = down_after_a_write
    change(user, "Dentist", title="Wrong")
    wait_for(lambda: "03-05T10 Wrong" in on_phone(phone))
    change(user, "Wrong", title="Dentist")
    relay.meddle = None
    sync()
    assert on_phone(phone) == agenda(user) == ["03-05T10 Dentist", "03-09T10 Vet"]
    assert user.items("/events", conflicts=True) == []


@pytest.mark.parametrize("listing", [NOTHING_LISTED, (500, {}, b""), (207, {}, b"<html>"), (200, {}, b"Sign in"), None])
def test_an_empty_or_failed_listing_deletes_nothing(user, relay, link, listing):
    sync = link(DENTIST, CHOIR)
    relay.meddle = lambda *request: listing if request[1]["Depth"] == "1" else without_tokens(*request)
    assert (bool(sync()["error"]), len(agenda(user))) == (True, 4)
    relay.meddle = None
    assert (sync()["error"], len(agenda(user))) == (None, 4)


def test_a_server_that_has_lost_its_events_takes_none_away_here_also_once_it_has_new_ones(user, phone, link):
    sync = link(*(f"UID:{day}\nSUMMARY:Shift\nDTSTART;{AT}03{day}T090000" for day in range(10, 20)))
    for name in phone.files():
        phone.request("DELETE", name)
    assert (sync()["error_code"], len(agenda(user))) == ("calendar_empty", 10)
    phone.put(calendar_of(DENTIST))
    assert (sync()["error"], len(agenda(user)), len(phone.files())) == (None, 11, 1)


@pytest.mark.parametrize(
    ("status", "code", "words"),
    [(507, "calendar_full", "full"), (403, "calendar_read_only", "read-only"), (None, "calendar_login", "password")],
)
def test_a_refusal_names_its_cause_and_the_edit_waits(stack, user, phone, relay, link, status, code, words):
    sync = link(DENTIST)
    relay.meddle = status and refusing_writes(status)
    phone.server.set_password(phone.owner, PASSWORD if status else "changed")
    change(user, "Dentist", title="Doctor")
    calendar, state = sync(), event(user, "Doctor")["sync"]
    assert (calendar["error_code"], calendar["waiting"], state["state"]) == (code, 1, "waiting")
    assert words in calendar["error"] == state["error"]
    assert [words in turn["content"] for turn in user.items("/turns") if "Personal" in turn["content"]] == [True]
    assert words in user.chat("add a haircut appointment on 9 March 2030 at 10am")["reply"]
    relay.meddle = None
    mended = user.patch(sync.path, password=PASSWORD if status else "changed")
    phone.server.set_password(phone.owner, PASSWORD)
    assert (mended["error"], mended["waiting"]) == (None, 0)
    assert on_phone(phone) == agenda(user)
    assert len(agenda(user)) == 2


def test_a_calendar_that_is_shared_to_read_says_so(radicale, user, link):
    (shared := radicale.new_calendar("Holidays", "holidays")).put(calendar_of(DENTIST))
    sync = link(url=shared.url)
    change(user, "Dentist", title="Doctor")
    assert (sync()["read_only"], sync()["error_code"]) == (True, "calendar_read_only")
    assert (agenda(user), on_phone(shared)) == (["03-05T10 Doctor"], ["03-05T10 Dentist"])


def test_a_link_that_cannot_work_is_refused_with_its_cause(user, phone):
    def refusal(**given):
        answer = user.request("POST", "/calendars", json={"url": phone.url, "writable": True} | phone.login | given)
        assert answer.status_code == 422
        return answer.json()["error"]

    assert refusal(password="wrong")["code"] == "calendar_login"
    assert refusal(url=phone.url[:-2])["code"] == "calendar_not_found"
    assert "writable" in refusal(writable=False, default=True)["message"]
    assert all("https" in refusal(url=url)["message"] for url in ("file:///calendar/a", "https://[", "http://x:y/"))
    with Receiver() as web_server:
        assert refusal(url=web_server.url)["code"] == "calendar_not_found"
    assert user.items("/calendars") == []


def test_calendars_are_found_and_picked_and_one_is_the_default(radicale, user, phone, link):
    work = radicale.new_calendar("Work", phone.owner)
    sync = link(MEETING, url=radicale.url)
    found = user.post("/calendars/discover", url=radicale.url, **phone.login)["items"]
    assert [(each["name"], each["linked"]) for each in found] == [("Personal", True), ("Work", False)]
    assert (
        user.request("POST", "/calendars", json={"url": phone.url, "writable": True} | phone.login).status_code == 409
    )
    sync_work = link(url=radicale.url, name="work")
    assert [each["default"] for each in user.items("/calendars")] == [False, True]
    user.post("/events", title="Vet", starts_at="2030-03-09T10:00")
    change(user, "Budget meeting", calendar_id=sync_work()["id"])
    assert sync_work()["error"] is sync()["error"] is None
    assert (on_phone(phone), on_phone(work)) == ([], ["03-06T09 Budget meeting", "03-09T10 Vet"])
    assert work.name_of("ida@example.org") == work.name_of("UID:m")


def test_a_server_that_wants_digest_gets_it(user, phone, relay, link):
    basic = "Basic " + base64.b64encode(f"{phone.owner}:{PASSWORD}".encode()).decode()

    def digest_only(_method, headers, _body, forward):
        if f'Digest username="{phone.owner}"' in headers.get("Authorization", ""):
            return forward(Authorization=basic)
        return 401, {"WWW-Authenticate": 'Digest realm="BaikalDAV",qop="auth",nonce="1",opaque="2"'}, b""

    relay.meddle = digest_only
    sync = link(DENTIST)
    change(user, "Dentist", title="Doctor")
    assert (sync()["error"], on_phone(phone)) == (None, ["03-05T10 Doctor"])


@pytest.mark.parametrize(
    ("target", "first"),
    [
        ("dav.example.org.", "https://dav.example.org:8443/dav"),
        ("evil.test.", "https://example.org/.well-known/caldav"),
    ],
)
def test_dns_may_name_only_a_server_inside_the_domain(monkeypatch, target, first):
    records, asked = {"SRV": f"0 1 8443 {target}", "TXT": '"path=/dav"'}, []
    monkeypatch.setattr(dns.resolver, "resolve", lambda _, kind, **__: [dns.rdata.from_text("IN", kind, records[kind])])
    with pytest.raises(CalendarError, match="No CalDAV calendar was found"):
        discovery.discover(SimpleNamespace(explore=lambda url, _: asked.append(url)), "sam@example.org")
    assert asked[0] == first


def test_the_user_chooses_who_rings(stack, user, phone, link):
    def ringing_here():
        with stack.services.database.transaction() as db:
            due = select(EventRow.title).where(EventRow.user_id == user.id, EventRow.next_alarm_at.is_not(None))
            return sorted(db.scalars(due))

    sync = link(DENTIST, rings="novaberg")
    user.post("/events", title="Vet", starts_at="2030-03-09T10:00", remind_minutes_before=20)
    sync()
    assert (ringing_here(), "VALARM" in phone.files()[phone.name_of("Vet")]) == (["Dentist", "Vet"], False)
    user.patch(sync.path, rings="calendar")
    sync()
    assert (ringing_here(), phone.name_of("-PT20M")) == ([], phone.name_of("Vet"))
    user.patch(sync.path, rings="both")
    assert ringing_here() == ["Dentist", "Vet"]


def test_changes_on_the_server_are_fetched_after_a_while(stack, user, phone, link, monkeypatch):
    link()
    phone.put(calendar_of(DENTIST))
    later = clock.now() + rounds.SYNC_EVERY * 1.1
    monkeypatch.setattr(clock, "now", lambda: later)
    for thread in rounds.sync_due(stack.services):
        thread.join()
    assert agenda(user) == ["03-05T10 Dentist"]


def test_unlinking_and_deleting_the_account_leave_the_server_alone(stack, user, phone, relay, link):
    sync = link(DENTIST, CHOIR, MEETING)
    user.post("/events", title="Vet", starts_at="2030-03-09T10:00")
    sync()
    before, relay.meddle = phone.files(), hanging_up
    change(user, "Dentist", title="Doctor")
    user.delete(sync.path)
    assert (agenda(user), phone.files()) == (["03-05T10 Doctor", "03-09T10 Vet"], before)
    relay.meddle = None
    link()()
    assert (on_phone(phone), len(phone.files())) == (agenda(user), 4)
    before = phone.files()
    assert phone.name_of("Doctor")
    user.delete("/me")
    with stack.services.database.transaction() as db:
        assert db.scalar(select(CalendarEntryRow).where(CalendarEntryRow.user_id == user.id)) is None
    assert phone.files() == before


@pytest.mark.parametrize("archive_first", [True, False])
def test_an_archive_holds_no_secret_and_doubles_nothing(stack, user, phone, link, archive_first):
    sync = link(DENTIST, CHOIR)
    user.post("/events", title="Vet", starts_at="2030-03-09T10:00")
    sync()
    archive = user.request("GET", "/export").text
    assert "Choir" in archive and "pangolin" not in archive and phone.path not in archive
    assert places_holding(stack, "pangolin") == []
    phone.edit("SUMMARY:Vet", "SUMMARY:Vet with Pixel")
    before, moved = phone.files(), stack.new_user()
    steps = [
        lambda: upload(moved, archive),
        lambda: moved.post("/calendars", url=phone.url, default=True, **phone.login),
    ]
    for step in steps if archive_first else reversed(steps):
        step()
    assert (agenda(moved), phone.files()) == (on_phone(phone), before)
    assert all(each["sync"]["state"] == "synced" and not each["conflicts"] for each in moved.items("/events"))


def test_an_archive_brings_its_conflicts_and_is_refused_with_malformed_ones(stack, user, phone, relay, link):
    sync, relay.meddle = link(DENTIST), hanging_up
    change(user, "Dentist", title="Mine", starts_at="2030-03-05T08:00")
    phone.edit("SUMMARY:Dentist", "SUMMARY:Theirs")
    phone.edit("0305T100000", "0305T090000")
    relay.meddle = None
    sync()
    archive, moved = user.get("/export"), stack.new_user()
    (row,), date = archive["events"], {"id": "d", "field": "occurrence", "key": "2030-03-05T09:00:00", "value": None}
    title, times = row["conflicts"]
    malformed = [
        "title",
        {},
        title | {"id": 7},
        title | {"field": "colour"},
        title | {"value": None},
        title | {"value": {"title": 7}},
        title | {"value": {"done": True}},
        title | {"key": date["key"]},
        times | {"value": times["value"] | {"timezone": "Mars/Olympus"}},
        times | {"value": {"exceptions": {"soon": None}}},
        date | {"key": "soon"},
        date | {"value": {"title": "No start"}},
    ]
    for conflict in malformed:
        edited = json.dumps(archive | {"events": [row | {"conflicts": [conflict]}]})
        refused = moved.request("POST", "/import", files={"file": edited.encode()})
        assert refused.status_code == 422, conflict
        assert "events entry 1 has a missing or invalid `conflicts`" in refused.json()["error"]["message"]
    row["conflicts"] += [date, {"id": "g", "field": "deleted_there", "value": None}]
    upload(moved, json.dumps(archive))
    shown = event(moved, "Theirs")["conflicts"]
    assert (len(shown), shown[0]["here"]["title"]) == (4, "Mine")


def test_a_restored_backup_doubles_nothing_that_was_sent_after_it(stack, servers, user, phone, relay, link, tmp_path):
    sync, relay.meddle = link(DENTIST), hanging_up
    user.post("/events", title="Vet", starts_at="2030-03-09T10:00")
    backup.save(stack.services.settings, tmp_path / "backup")
    relay.meddle = None
    user.post("/events", title="Bank", starts_at="2030-03-10T10:00")
    id, before = UUID(sync()["id"]), phone.files()
    settings = Settings.from_env(stack.variables | {"NOVABERG_DATABASE_URL": servers.new_database()})
    backup.restore(settings, tmp_path / "backup")
    with closing((restored := services.build(settings)).database) as database:
        rounds.sync_now(restored, id, seconds=90)
        with database.transaction() as db:
            titles = sorted(db.scalars(select(EventRow.title).where(EventRow.user_id == user.id)))
    assert (titles, phone.files(), len(before)) == (["Bank", "Dentist", "Vet"], before, 3)


@pytest.mark.parametrize("same_address", [True, False])
def test_a_subscription_is_taken_over(user, phone, relay, link, same_address):
    phone.put(calendar_of(CHOIR + f"RDATE;{AT}0401T190000"))
    url = f"{relay.url}{phone.path}?export" if same_address else phone.url
    subscription = user.post("/calendars", url=url, **phone.login)["id"]
    id = change(user, "Choir", remind_minutes_before=90)["id"]
    sync = link()
    phone.put(calendar_of(DENTIST))
    for each in user.items("/calendars"):
        user.post(f"/calendars/{each['id']}/refresh")
    assert (sync()["id"] == subscription, user.get(f"/events/{id}")["remind_minutes_before"]) == (same_address, 90)
    user.patch(f"/events/{id}", title="Singing")
    sync()
    assert (on_phone(phone), len(agenda(user))) == (agenda(user), 5)


def test_an_imported_file_is_taken_over_and_cannot_overwrite_the_server(user, phone, link):
    upload(user, calendar_of(DENTIST))
    sync = link(DENTIST.replace("T10", "T11"))
    upload(user, calendar_of(DENTIST + "SEQUENCE:5"))
    sync()
    assert on_phone(phone) == agenda(user) == ["03-05T11 Dentist"]
    assert event(user, "Dentist")["conflicts"] == []


def test_what_cannot_be_written_back_whole_is_shown_and_refuses_changes(user, phone, link):
    phone.put(calendar_of(CHOIR, MOVED.replace("RECURRENCE-ID;", "RECURRENCE-ID;RANGE=THISANDFUTURE;")))
    sync = link()
    assert agenda(user) == ["03-04T19 Choir", "03-12T18 Choir", "03-19T18 Choir"]
    refused = user.request("DELETE", f"/events/{id_of(user, 'Choir')}").json()
    assert (refused["error"]["code"], event(user, "Choir")["read_only"]) == ("calendar_not_changeable", True)
    phone.delete("Choir")
    assert (sync()["error"], agenda(user)) == (None, [])


def test_both_sides_agree_after_edits_with_the_server_the_network_and_the_worker_failing(stack, user, radicale):
    outcome = Trial(stack, user, radicale, seed=1).run(edits=60, edits_between_faults=8)
    assert outcome.problems == []
    assert outcome.faults.keys() >= {"server", "worker", "network", "lost answers"}
