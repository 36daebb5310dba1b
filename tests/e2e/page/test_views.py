"""The views beside the chat change what the API then gives."""

import json
from datetime import timedelta
from pathlib import Path

import requests
from playwright.sync_api import expect

from tests.support.client import Client, wait_for

CALENDAR = """BEGIN:VCALENDAR
VERSION:2.0
BEGIN:VEVENT
UID:concert
DTSTART:20400105T190000Z
SUMMARY:Concert
END:VEVENT
BEGIN:VEVENT
UID:undated
SUMMARY:Some day
END:VEVENT
END:VCALENDAR
"""


def test_a_memory_is_found_traced_to_its_source_and_forgotten(visit, user):
    user.chat("My tortoise is called Archibald and he lives in our garden in Leipzig.")
    user.settle()
    tab = visit(user)
    tab.go("memory")
    tab.get_by_label("Search the memory").fill("tortoise")
    expect(tab.locator(".entry").first).to_contain_text("Archibald")

    tab.get_by_label("Search the memory").fill("")
    tab.get_by_label("Short term").check()
    memory = tab.locator(".entry", has_text="Weight").filter(has_text="Archibald")
    memory.get_by_role("button", name="Where this came from").click()
    expect(tab.dialog).to_contain_text("My tortoise is called Archibald")
    tab.keyboard.press("Escape")
    memory.get_by_role("button", name="Forget").click()
    tab.submit("Forget")
    expect(memory).to_have_count(0)
    assert "Archibald" not in json.dumps(user.items("/memories", layer="kzg"))


def test_a_forgotten_message_leaves_the_chat_with_its_reply(tab, user):
    tab.say("The spare key is under the blue pot.")
    tab.locator(".from-user").get_by_role("button", name="Forget").click()
    tab.submit("Forget")
    expect(tab.get_by_text("Hello, Sam.")).to_be_visible()
    assert user.items("/turns") == []


def test_a_fact_shows_its_quote_and_history_and_is_corrected_in_place(visit, user):
    for town in ("Leipzig", "Hamburg"):
        user.chat(f"Remember that I live in {town}.")
    user.settle()
    tab = visit(user)
    tab.go("memory")
    expect(tab.locator(".entry:not(.earlier) .text")).to_have_text("I live in Hamburg")
    expect(tab.locator(".entry.earlier s")).to_have_text("I live in Leipzig")
    tab.button("Edit: I live in Hamburg").click()
    tab.submit(text="I live in Homburg")
    expect(tab.locator(".entry:not(.earlier) .text")).to_have_text("I live in Homburg")
    expect(tab.locator(".entry:not(.earlier) q")).to_have_text("I live in Hamburg")
    assert [fact["value"] for fact in user.items("/facts")] == ["Homburg"]


def test_ticking_an_item_keeps_what_was_added_elsewhere(tab, user):
    tab.go("notes")
    tab.button("New note").click()
    tab.submit(title="Shopping", items="milk\nbread")
    (note,) = user.items("/notes")
    user.patch(f"/notes/{note['id']}", items=[{"text": "eggs"}, *note["items"]])

    tab.get_by_label("bread", exact=True).check()
    tab.get_by_label("Add an item to Shopping").fill("tea")
    tab.keyboard.press("Enter")
    expect(tab.locator(".items label")).to_have_text(["eggs", "milk", "bread", "tea"])
    assert [item["done"] for item in user.items("/notes")[0]["items"]] == [False, False, True, False]


def test_events_are_made_moved_and_skipped_in_the_users_zone_wherever_the_browser_is(visit, user, stack):
    first = stack.now().date() + timedelta(days=3)
    tab = visit(user, timezone_id="America/Los_Angeles")
    tab.go("agenda")
    tab.button("New event").click()
    tab.submit(title="Choir", day=str(first), until="21:00", rrule="FREQ=WEEKLY", alarm="30", **{"from": "19:30"})
    expect(tab.locator(".when").first).to_have_text("19:3021:00")

    tab.button("Edit: Choir").first.click()
    tab.button("Only this one").click()
    tab.submit(**{"from": "18:00"})
    tab.button("Delete: Choir").nth(1).click()
    with tab.expect_response(lambda response: response.request.method == "DELETE"):
        tab.button("Only this one").click()

    third = first + timedelta(days=14)
    events = user.items("/events", **{"from": first, "to": third})
    assert [event["starts_at"][:16] for event in events] == [f"{first}T18:00", f"{third}T19:30"]
    assert events[1]["remind_minutes_before"] == 30


def test_renaming_an_event_changes_nothing_else(visit, user, stack):
    day = stack.now().date() + timedelta(days=3)
    times = {"starts_at": f"{day}T22:00", "ends_at": f"{day + timedelta(days=2)}T06:00", "timezone": "Asia/Tokyo"}
    before = user.post("/events", title="Trip", remind_minutes_before=45, **times)
    tab = visit(user)
    tab.go("agenda")
    tab.button("Edit: Trip").click()
    tab.submit(title="Ferry")
    assert user.get(f"/events/{before['id']}") == before | {"title": "Ferry"}


def test_directives_goals_and_characters_are_made_changed_and_deleted(tab, user):
    for view, noun, field, verb in [
        ("directives", "directive", "text", "Withdraw"),
        ("goals", "goal", "text", "Delete"),
        ("characters", "character", "name", "Delete"),
    ]:
        before = [item[field] for item in user.items(f"/{view}")]
        tab.go(view)
        tab.button(f"New {noun}").click()
        tab.submit(**{field: "Brief"})
        tab.button("Edit: Brief").click()
        tab.submit(**{field: "Kind"})
        assert sorted(item[field] for item in user.items(f"/{view}")) == sorted([*before, "Kind"])
        tab.button(f"{verb}: Kind").click()
        tab.submit(verb)
        assert [item[field] for item in user.items(f"/{view}")] == before


def test_a_refused_form_names_the_cause_and_keeps_what_was_typed(tab):
    tab.go("notes")
    tab.button("New note").click()
    tab.get_by_label("Title").fill("x" * 501)
    tab.button("Save").click()
    expect(tab.dialog.get_by_role("alert")).to_contain_text("500 characters")
    expect(tab.get_by_label("Title")).to_have_value("x" * 501)


def test_a_key_is_shown_once_and_can_be_revoked(tab, user):
    tab.go("settings")
    tab.button("Make a key").click()
    tab.get_by_label("What it is for").fill("Tablet")
    tab.button("Create").click()
    tablet = Client(user.url, tab.get_by_role("textbox", name="Your new key").input_value())
    assert tablet.get("/me")["name"] == "Sam"
    expect(tab.dialog).to_have_count(1)
    tab.button("Close").click()
    tab.button("Revoke: Tablet").click()
    tab.submit("Revoke")
    assert tablet.request("GET", "/me").status_code == 401


def test_an_import_is_reported_and_comes_out_in_the_feed_and_the_export(tab):
    def choose(name, content):
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
        tab.locator("input[type=file]").set_input_files(file)

    tab.go("settings")
    choose("holiday.jpg", b"\xff\xd8\xff\xe0 not a calendar")
    expect(tab.locator(".import-report").get_by_role("alert")).to_be_visible()
    choose("events.ics", CALENDAR.encode())
    expect(tab.locator(".import-report")).to_contain_text("Events: 1")
    expect(tab.locator(".skipped li")).to_have_count(1)

    with tab.expect_download() as download:
        tab.get_by_role("link", name="Download").click()
    assert "Concert" in Path(download.value.path()).read_text(encoding="utf-8")
    tab.button("Make an address").click()
    assert "SUMMARY:Concert" in requests.get(tab.dialog.get_by_role("textbox").input_value()).text


def test_failed_background_work_is_shown_and_retried(visit, user, model):
    model.respond = lambda body: "not JSON" if "response_format" in body else None
    user.chat("My sister Lena moved to Hamburg last week and started a job at the harbour.")
    wait_for(lambda: user.items("/jobs", status="failed"), "the job to fail")
    user.settle()
    model.respond = None
    tab = visit(user)
    expect(tab.get_by_text("background work failed")).to_be_visible()
    tab.go("settings")
    tab.button("Try again").click()
    expect(tab.get_by_role("alert")).to_have_count(0)
    user.settle()
    assert user.items("/jobs") == []


def test_an_account_is_deleted_only_after_its_name_is_typed(tab, user):
    tab.go("settings")
    tab.button("Delete").click()
    tab.dialog.get_by_role("textbox").fill("Tom")
    tab.button("Delete everything").click()
    expect(tab.dialog.get_by_role("alert")).to_be_visible()
    tab.submit("Delete everything", name="Sam")
    expect(tab.get_by_label("Sign-in link")).to_be_visible()
    assert user.request("GET", "/me").status_code == 401
