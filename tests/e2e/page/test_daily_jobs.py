"""The page's everyday jobs at phone width, where they can go wrong."""

from datetime import timedelta

import pytest
from playwright.sync_api import expect
from sqlalchemy import update

from novaberg_app.store.accounts import GUESSED
from novaberg_app.store.models.people import UserRow
from tests.support.client import wait_for
from tests.support.memory import add_past
from tests.support.page import PHONE
from tests.support.sample_files import calendar_of
from tests.support.scripted_model import Reply


@pytest.fixture
def tab(visit, user):
    return visit(user, **PHONE, permissions=["clipboard-read", "clipboard-write"])


def test_the_first_sign_in_takes_the_browsers_language_and_zone_and_asks_the_name(visit, stack):
    user = stack.new_user("Friend", "UTC", "en")
    with stack.services.database.transaction() as db:
        db.execute(update(UserRow).where(UserRow.id == user.id).values(guessed=list(GUESSED)))
    tab = visit(user, **PHONE, locale="de-DE", timezone_id="Europe/Berlin")
    tab.get_by_label("Dein Name").fill("Jule")
    tab.button("Speichern").tap()
    wait_for(lambda: not user.get("/me")["guessed"])
    assert [user.get("/me")[name] for name in GUESSED] == ["Jule", "Europe/Berlin", "de"]


def test_a_long_reply_is_followed_and_can_be_stopped(tab, model):
    chunks = [f"The fox crossed field number {number}, and then a river.\n\n" for number in range(40)]
    model.say(Reply(chunks=chunks, pause=0.01, ending="hang"))
    tab.send("Tell me a very long story")
    expect(tab.get_by_text("field number 37")).to_be_in_viewport()
    tab.button("Stop").tap()
    expect(tab.replies).to_contain_text("field number 37")
    expect(tab.button("Stop")).to_be_hidden()


def test_code_is_copied(tab, model):
    model.say("Like this:\n\n```python\nprint('hi')\n```")
    tab.say("Show me a line of Python")
    tab.button("Copy the code").tap()
    assert tab.evaluate("navigator.clipboard.readText()") == "print('hi')"


def test_a_refused_edit_leaves_the_exchange_and_gives_the_reason(tab):
    tab.say("Tell me about cats")
    refusal = {"error": {"code": "conflict", "message": "That cannot be replaced."}}
    tab.route("**/api/v1/chat", lambda route: route.fulfill(status=409, json=refusal))
    tab.button("Edit").tap()
    tab.send("Tell me about dogs")
    expect(tab.get_by_text("That cannot be replaced.")).to_be_visible()
    expect(tab.get_by_text("Tell me about cats")).to_be_visible()
    expect(tab.replies).to_have_count(1)


def test_search_marks_and_pages_its_hits_and_has_none_for_nonsense(visit, user):
    add_past(user, "ok", "haha", *(f"The tortoise ate leaf number {number}" for number in range(35)))
    tab = visit(user, **PHONE)
    tab.button("Search the chat").tap()
    tab.dialog.get_by_role("searchbox").fill("tortoise")
    expect(tab.dialog.locator("mark")).to_have_count(30)
    tab.button("Show more").tap()
    expect(tab.dialog.locator("mark")).to_have_count(35)
    tab.dialog.get_by_role("searchbox").fill("qxzvb wrrgl")
    expect(tab.dialog.get_by_text("Nothing found")).to_be_visible()


def test_an_item_is_reworded(tab, user):
    user.post("/notes", title="Shopping", items=[{"text": "milk"}, {"text": "eggs"}])
    tab.go("notes")
    tab.button("Edit: milk").tap()
    tab.submit(text="oat milk")
    wait_for(lambda: [item["text"] for item in user.items("/notes")[0]["items"]] == ["oat milk", "eggs"])


def test_a_stale_edit_shows_both_versions_and_can_be_saved(tab, user, stack):
    event = user.post("/events", title="Lunch", starts_at=f"{stack.now().date() + timedelta(days=3)}T12:00")
    tab.go("agenda")
    tab.button("Edit: Lunch").tap()
    user.patch(f"/events/{event['id']}", title="Brunch")
    tab.dialog.locator("[name=title]").fill("Dinner")
    tab.button("Save").tap()
    expect(tab.dialog.get_by_role("alert")).to_contain_text("Brunch")
    tab.submit()
    assert user.get(f"/events/{event['id']}")["title"] == "Dinner"


def test_an_event_has_an_end_date_and_cannot_end_before_it_starts(tab, user):
    tab.go("agenda")
    tab.button("New event").tap()
    for name, value in {"title": "Trip", "day": "2093-03-16", "from": "10:00", "until": "09:00"}.items():
        tab.dialog.locator(f"[name={name}]").fill(value)
    tab.button("Save").tap()
    expect(tab.dialog.get_by_role("alert")).to_contain_text("end before it starts")
    tab.submit(last_day="2093-03-18")
    assert user.items("/events")[0]["ends_at"][:16] == "2093-03-18T09:00"


def test_a_second_import_says_in_german_that_all_was_there(visit, stack):
    tab = visit(stack.new_user(language="de"), locale="de-DE")
    tab.go("settings")
    content = calendar_of("UID:a\nSUMMARY:Konzert\nDTSTART:20930316T190000").encode()
    for report in ("Termine: 1", "Alles aus dieser Datei war schon da."):
        tab.locator("input[type=file]").set_input_files({"name": "a.ics", "mimeType": "text/plain", "buffer": content})
        expect(tab.locator(".import-report")).to_contain_text(report)
