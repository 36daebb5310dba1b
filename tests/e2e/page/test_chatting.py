"""Talking on the page."""

import re
from datetime import datetime, timedelta

from playwright.sync_api import expect

from tests.support.page import Tab
from tests.support.scripted_model import Fail, Hang, Reply


def remind_soon(user, stack, title):
    return user.post("/events", title=title, remind_at=(stack.now() + timedelta(seconds=2)).isoformat())


def test_the_stage_and_the_first_words_show_before_the_reply_is_whole(tab, model):
    model.say(Reply(chunks=["That is **good** to hear. ", "And ", "then "], ending="hang"))
    tab.box.fill("I went for a walk.")
    tab.box.press("Enter")
    expect(tab.locator(".answering strong")).to_have_text("good")
    expect(tab.locator(".stage")).to_have_text("Writing")
    expect(tab.messages).to_have_text(["I went for a walk."])
    model.reset()
    expect(tab.locator(".answering")).to_have_count(0)


def test_the_radar_moves_with_both_feelings_and_says_why(tab, user, model):
    shapes = [tab.locator(f".radar .{who} path") for who in ("user", "nova")]
    at_rest = [shape.get_attribute("d") for shape in shapes]
    model.say("I am so sorry.")
    tab.say("My dog died this morning. I am so sad, I can't stop crying.")

    answer = user.items("/turns")[0]["answer"]
    for shape, before in zip(shapes, at_rest, strict=True):
        expect(shape).not_to_have_attribute("d", before)
    expect(
        tab.get_by_role("img", name=f"You: {answer['user']['emotion']}. Nova: {answer['nova']['emotion']}.")
    ).to_be_visible()
    expect(tab.locator(".causes")).to_contain_text("Feels with you")
    expect(tab.locator(".course circle")).to_have_count(2)
    tab.get_by_text("The radar in numbers").click()
    shares = [f"{answer[who]['sectors']['sadness']:.0%}" for who in ("user", "nova")]
    expect(tab.get_by_role("row", name="Sadness").get_by_role("cell")).to_have_text(shares)


def test_opposite_feelings_are_marked(tab, user, model):
    model.say("I am so terribly sad, my heart is broken and I can't stop crying!")
    tab.say("How are you?")
    expect(tab.get_by_text("Mixed feelings")).to_be_hidden()
    tab.say("I am so happy!!! This is the best day of my life!")
    expect(tab.get_by_text("Mixed feelings")).to_be_visible()


def test_regenerate_and_edit_replace_the_last_exchange(tab, user, model):
    model.say("First answer.", "Second answer.", "Third answer.")
    tab.say("Tell me about cats")
    tab.button("Answer again").click()
    expect(tab.replies.locator(".words")).to_have_text(["Second answer."])

    tab.box.fill("an unsent thought")
    tab.button("Edit").click()
    expect(tab.box).to_have_value("Tell me about cats")
    tab.send("Tell me about dogs")
    expect(tab.replies.locator(".words")).to_have_text(["Third answer."])
    expect(tab.messages).to_have_text(["Tell me about dogs"])
    expect(tab.box).to_have_value("an unsent thought")
    assert [turn["content"] for turn in user.items("/turns")] == ["Third answer.", "Tell me about dogs"]


def test_a_message_that_never_arrived_outlives_a_reload_and_is_retried_with_its_key(tab, user):
    keys = []
    tab.on("request", lambda request: request.url.endswith("/chat") and keys.append(request.headers["idempotency-key"]))
    tab.route("**/api/v1/chat", lambda route: route.abort(), times=1)
    tab.send("Are you there?")
    expect(tab.get_by_role("alert")).to_contain_text("can't be reached")

    tab.reload()
    expect(tab.messages).to_have_text(["Are you there?"])
    expect(tab.replies).to_have_count(1)
    assert len(keys) == 2 and len(set(keys)) == 1
    assert len(user.items("/turns")) == 2


def test_a_retry_after_the_model_failed_does_not_double_the_message(tab, user, model):
    model.respond = lambda _: Fail(400, "out of memory")
    tab.send("How was your day?")
    expect(tab.get_by_role("alert")).to_contain_text("Nova could not answer.")
    model.respond = None
    tab.button("Try again").click()
    expect(tab.replies).to_have_count(1)
    expect(tab.messages).to_have_text(["How was your day?"])
    assert len(user.items("/turns")) == 2


def test_a_failed_message_that_is_forgotten_leaves_the_tab_too(tab, model):
    model.respond = lambda _: Fail(400)
    tab.send("A secret")
    expect(tab.get_by_role("alert")).to_be_visible()
    tab.button("Forget").click()
    tab.submit("Forget")
    expect(tab.get_by_text("Hello, Sam.")).to_be_visible()
    assert "secret" not in tab.evaluate("JSON.stringify(sessionStorage)")


def test_a_reply_goes_on_while_another_view_is_in_front(tab, model):
    model.say(Hang())
    tab.send("Take your time.")
    tab.go("notes")
    tab.go("chat")
    expect(tab.locator(".answering")).to_be_visible()
    expect(tab.messages).to_have_text(["Take your time."])
    model.reset()
    expect(tab.locator(".answering")).to_have_count(0)


def test_a_reminder_arrives_live_and_as_a_notification_in_the_background(tab, user, stack):
    # A headless browser always has the focus, and shows no notifications.
    tab.evaluate("""() => {
        document.hasFocus = () => false;
        window.Notification = function (title, { body }) { window.notified = body; };
        Notification.permission = "granted";
    }""")
    remind_soon(user, stack, "Take the bread out")
    expect(tab.replies).to_contain_text(["Take the bread out"])
    assert "Take the bread out" in tab.evaluate("window.notified")


def test_news_reaches_every_tab_and_view_even_after_the_first_tab_is_closed(tab, user, stack):
    others = [Tab(tab.context.new_page()) for _ in range(2)]
    for other in others:
        other.goto(f"{stack.url}/#notes")
        expect(other.get_by_text("No notes yet")).to_be_visible()
    with tab.context.expect_event("response", lambda response: "/stream" in response.url):
        tab.close()
    remind_soon(user, stack, "Call Lena")
    for other in others:
        expect(other.locator(".toast")).to_contain_text("Call Lena")


def test_each_character_has_a_chat_of_their_own(visit, user):
    user.post("/characters", name="Finn")
    user.chat("Hello Nova")
    tab = visit(user)
    tab.get_by_label("Character", exact=True).select_option("finn")
    expect(tab.get_by_role("heading", name="Finn", exact=True)).to_be_visible()
    tab.say("Hello Finn")
    tab.reload()
    expect(tab.messages).to_have_text(["Hello Finn"])
    assert user.items("/turns", character="finn")[-1]["content"] == "Hello Finn"


def test_markdown_is_rendered_and_look_alikes_are_left_alone(tab, model):
    model.say(
        "# Plan\nUse **bold**, *slanted* and `a_b`, but keep snake_case_name and 2 * 3 * 4.\n\n"
        "1. Boil\n   - salt\n2. Serve\n\n> Enjoy\n\n| Dish | Minutes |\n|---|---|\n| Soup | 20 |\n\n"
        "```python\nprint('**raw**')\n```\nSee [the recipe](https://example.org/soup_(hot))."
    )
    words = tab.say("Give me a long recipe with steps, please.").locator(".words")
    for selector, texts in {
        ".heading": ["Plan"],
        "strong": ["bold"],
        "em": ["slanted"],
        "code": ["a_b", "print('**raw**')"],
        "ol > li > p": ["Boil", "Serve"],
        "ol ul li": ["salt"],
        "blockquote": ["Enjoy"],
        "td": ["Soup", "20"],
    }.items():
        expect(words.locator(selector)).to_have_text(texts)
    expect(words).to_contain_text("snake_case_name and 2 * 3 * 4")
    expect(words.get_by_role("link")).to_have_attribute("href", "https://example.org/soup_(hot)")


def test_older_turns_load_on_scrolling_up(visit, user, stack):
    turns = [{"role": "user", "content": f"Line {n}", "at": stack.now().isoformat()} for n in range(60)]
    user.post("/turns", turns=turns)
    tab = visit(user)
    expect(tab.messages).to_have_count(40)
    expect(tab.messages.last).to_be_in_viewport()
    tab.locator(".scroller").evaluate("scroller => scroller.scrollTop = 0")
    expect(tab.messages).to_have_text([turn["content"] for turn in turns])
    expect(tab.get_by_text("Line 20", exact=True)).to_be_in_viewport()


def test_the_chip_of_an_action_undoes_it(tab, user):
    tab.say("Put milk and bread on my shopping list.")
    assert len(user.items("/notes")) == 1
    tab.button("Undo: Note added").click()
    expect(tab.locator(".chip")).to_contain_text("undone")
    assert user.items("/notes") == []


def test_an_open_offer_has_chips_after_a_reload_too(tab, user, model):
    model.say("Shall I remind you tomorrow at 9 to call Lena?")
    tab.say("I keep forgetting my sister.")
    user.settle()
    tab.reload()
    tab.button("Yes").click()
    expect(tab.locator(".chip")).to_contain_text("Event added")
    expect(tab.button("Yes")).to_have_count(0)
    assert [event["kind"] for event in user.items("/events")] == ["reminder"]


def test_a_reminder_is_snoozed_by_its_chip(tab, user, stack):
    event = remind_soon(user, stack, "Take the bread out")
    tab.button("In 10 minutes").click()
    expect(tab.replies).to_have_count(2)
    (snoozed,) = user.items("/events")
    later = datetime.fromisoformat(snoozed["remind_at"]) - datetime.fromisoformat(event["remind_at"])
    assert later >= timedelta(minutes=9)


def test_behind_a_reply_are_its_recall_writes_and_times(visit, user, stack):
    long_ago = (stack.now() - timedelta(days=30)).isoformat()
    user.post("/turns", turns=[{"role": "user", "content": "My tortoise is called Archibald.", "at": long_ago}])
    user.settle()
    tab = visit(user)
    tab.say("Put lettuce on my shopping list.")
    tab.button("Behind this reply").last.click()
    expect(tab.dialog).to_contain_text(re.compile("Note added.*written"))
    tab.keyboard.press("Escape")
    tab.say("What is my tortoise called?")
    tab.button("Behind this reply").last.click()
    expect(tab.dialog).to_contain_text("My tortoise is called Archibald.")
    expect(tab.dialog.get_by_role("row", name="Responder")).to_contain_text(re.compile(r"\d ms1$"))


def test_a_question_back_is_answered_by_a_chip(tab, user, stack):
    days = [stack.now().date() + timedelta(days=ahead) for ahead in (3, 10)]
    kept, _ = (user.post("/events", title="Dentist", starts_at=f"{day}T14:00") for day in days)
    tab.say("Cancel my dentist appointment.").locator(".chips button").last.click()
    expect(tab.locator(".chip")).to_contain_text("Event deleted")
    assert user.items("/events") == [kept]
