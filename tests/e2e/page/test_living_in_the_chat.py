"""A long chat, and a page that stays open while things change."""

import threading
from datetime import timedelta

from playwright.sync_api import expect

from tests.support.client import wait_for
from tests.support.memory import add_past, tell


def long_past(user):
    turns = [
        {
            "role": ("user", "assistant")[number % 2],
            "content": f"Line {number}.",
            "at": f"2024-03-{1 + number // 10:02}T12:{number % 10:02}",
        }
        for number in range(201)
    ]
    turns[30]["content"] = "The spare key is under the flowerpot."
    return add_past(user, *turns)


def test_imported_history_stands_in_its_own_time_and_is_found_by_words_and_by_day(visit, user):
    user.chat("Said today")
    long_past(user)
    tab = visit(user)
    expect(tab.messages.last).to_have_text("Said today")
    tab.button("Search the chat").click()
    tab.dialog.get_by_role("searchbox").fill("spare key")
    tab.dialog.get_by_role("button", name="flowerpot").click()
    expect(tab.locator(".message.found")).to_contain_text("flowerpot")
    expect(tab.locator(".message.found")).to_be_in_viewport()

    tab.button("Search the chat").click()
    tab.submit("Go to this day", day="2024-03-11")
    expect(tab.locator(".message.found")).to_contain_text("Line 100.")
    tab.send("And back")
    expect(tab.messages.last).to_have_text("And back")
    expect(tab.messages.last).to_be_in_viewport()


def test_the_place_is_kept_when_older_messages_load_and_when_one_is_forgotten_elsewhere(visit, user):
    ids = long_past(user)
    tab = visit(user)
    expect(tab.locator(".message")).to_have_count(40)
    tab.locator(".scroller").evaluate("scroller => scroller.scrollTop = 0")
    expect(tab.locator(".message")).to_have_count(80)
    expect(tab.get_by_text("Line 162.")).to_be_in_viewport()
    user.delete(f"/turns/{ids[130]}")
    expect(tab.locator(".message")).to_have_count(78)
    expect(tab.get_by_text("Line 162.")).to_be_in_viewport()


def test_an_edit_survives_another_view_and_a_retyped_message_is_stored_once(tab, user, model):
    tab.say("First")
    tab.button("Edit").click()
    tab.box.fill("First, improved")
    tab.go("notes")
    tab.go("chat")
    expect(tab.box).to_have_value("First, improved")
    tab.button("Cancel").click()

    model.down = True
    tab.send("Second")
    expect(tab.locator(".problem")).to_be_visible()
    model.down = False
    tab.say("Second")
    assert [turn["content"] for turn in user.items("/turns") if turn["role"] == "user"] == ["Second", "First"]


def test_a_reload_during_a_reply_waits_for_it(tab, model):
    released = threading.Event()
    model.respond = lambda _: released.wait(60) and None
    tab.send("Take your time")
    wait_for(lambda: tab.evaluate("1") and model.plain_calls)
    tab.reload()
    expect(tab.locator(".answering")).to_be_visible()
    released.set()
    expect(tab.replies).to_have_count(1)
    expect(tab.locator(".problem")).to_have_count(0)


def test_a_note_follows_another_device_and_saving_its_title_keeps_the_new_text(tab, user):
    note = user.post("/notes", title="Plan", text="old", items=[{"text": "mlik"}])
    tab.go("notes")
    tab.button("Edit: Plan").click()
    user.patch(f"/notes/{note['id']}", text="new")
    expect(tab.locator(".tile .text")).to_have_text("new")
    tab.submit(title="Trip")
    tab.button("Edit: mlik").click()
    tab.submit(text="milk")
    saved = user.get(f"/notes/{note['id']}")
    assert (saved["title"], saved["text"], saved["items"][0]["text"]) == ("Trip", "new", "milk")

    tab.context.set_offline(True)
    tab.get_by_role("checkbox", name="milk").click()
    expect(tab.locator(".toast")).to_contain_text("can't be reached")


def test_saving_settings_keeps_what_was_changed_elsewhere(tab, user):
    tab.go("settings")
    tab.get_by_label("Name", exact=True).fill("Kim")
    user.patch("/me", timezone="Asia/Tokyo")
    tab.button("Save").click()
    me = wait_for(lambda: (me := user.get("/me"))["name"] == "Kim" and me)
    assert me["timezone"] == "Asia/Tokyo"


def test_feelings_of_two_days_ago_are_not_right_now(visit, user, stack):
    user.chat("I am so happy today!", sent_at=(stack.now() - timedelta(days=2)).isoformat())
    expect(visit(user).locator(".speaker.user .feeling")).to_have_text("Neutral")


def test_the_event_form_keeps_the_length_and_knows_birthdays(tab, user, stack):
    day = (stack.now() + timedelta(days=2)).date()
    event = user.post("/events", title="Vet", starts_at=f"{day}T10:00", ends_at=f"{day}T11:00")
    tab.go("agenda")
    tab.button("Edit: Vet").click()
    tab.submit(**{"from": "14:00"})
    assert user.get(f"/events/{event['id']}")["ends_at"][11:16] == "15:00"
    tab.button("New event").click()
    tab.submit(title="Ida", day=str(day), kind="birthday")
    (birthday,) = (each for each in user.items("/events") if each["title"] == "Ida")
    assert (birthday["all_day"], birthday["rrule"], birthday["remind_at"][11:16]) == (True, "FREQ=YEARLY", "09:00")


def test_a_reply_shows_its_sources_and_forgetting_names_its_echoes(visit, user, model):
    model.say("Noted.", "You lent it to Kemal.")
    tell(user, "I lent my drill to Kemal.", "who has my drill?")
    tab = visit(user)
    tab.locator(".sources summary").click()
    expect(tab.locator(".sources")).to_contain_text("I lent my drill to Kemal.")
    tab.locator(".from-user").first.hover()
    tab.button("Forget").first.click()
    expect(tab.dialog).to_contain_text("You lent it to Kemal.")


def test_a_characters_greeting_opens_its_chat(visit, user):
    user.patch("/characters/nova", greeting="Well met, *traveller*.")
    expect(visit(user).locator(".greeting")).to_have_text("Well met, traveller.")
