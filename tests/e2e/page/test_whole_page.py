"""What holds for all of the page: signing in, text that stays text, two languages, phones and keyboards."""

from datetime import timedelta

import requests
from playwright.sync_api import expect

from tests.support.page import PHONE

VIEWS = ("memory", "notes", "agenda", "goals", "directives", "characters", "settings", "chat")
MARKUP = "<img src=x onerror=window.ran=1>"


def show(tab, view):
    tab.evaluate("view => location.hash = view", view)
    expect(tab.locator(f"nav a[href='#{view}']")).to_have_attribute("aria-current", "page")
    expect(tab.locator("main [aria-busy=true]")).to_have_count(0)


STICKING_OUT = """[...document.querySelectorAll("main *")]
    .filter(part => part.getBoundingClientRect().right > innerWidth)
    .map(part => part.parentNode.outerHTML.slice(0, 300))"""


def fill_every_store(user, stack, text):
    user.patch("/me", name=text)
    user.patch("/characters/nova", name=text, persona=text)
    user.post("/characters", name=text)
    user.post("/notes", title=text, text=text, items=[{"text": text}])
    tomorrow = (stack.now() + timedelta(days=1)).isoformat()
    user.post("/events", title=text, location=text, description=text, starts_at=tomorrow)
    user.post("/facts", subject=text, attribute=text, value=text)
    for path in ("/goals", "/directives", "/memories"):
        user.post(path, text=text)
    user.post("/keys", name=text)


def test_a_link_signs_in_once_and_leaves_no_trace_for_scripts(visit, user):
    path = user.post("/sign-in-links")["url"].removeprefix(user.url)
    tab = visit(path=path)
    expect(tab.get_by_text("Hello, Sam.")).to_be_visible()
    assert (tab.url, tab.evaluate("document.cookie")) == (f"{user.url}/", "")

    second = visit(path=path)
    expect(second.get_by_role("alert")).to_contain_text("already used")
    second.get_by_label("Sign-in link").fill(user.post("/sign-in-links")["url"])
    second.keyboard.press("Enter")
    expect(second.get_by_text("Hello, Sam.")).to_be_visible()


def test_signing_out_leaves_no_unsent_text_behind(tab):
    tab.box.fill("a private draft")
    tab.go("settings")
    tab.button("Sign out").click()
    expect(tab.get_by_label("Sign-in link")).to_be_visible()
    assert "private" not in tab.evaluate("JSON.stringify([sessionStorage, localStorage])")


def test_a_revoked_browser_is_signed_out_without_a_reload(tab, user):
    (session,) = (key for key in user.items("/keys") if key["scope"] == "session")
    assert session["name"].startswith("Chrome")
    user.delete(f"/keys/{session['id']}")
    expect(tab.get_by_label("Sign-in link")).to_be_visible()


def test_markup_from_users_and_models_stays_text_everywhere(visit, user, stack, model):
    def assert_text_only(within):
        expect(within).to_contain_text(MARKUP)
        assert tab.locator("img[src=x], script:not([src]), a[href^=javascript]").count() == 0
        assert tab.evaluate("window.ran") is None

    fill_every_store(user, stack, MARKUP)
    # Without the content policy, which would stop it as well and so hide a fault.
    tab = visit(user, bypass_csp=True)
    model.say(f"{MARKUP} **{MARKUP}** <script>ran=1</script> [x](javascript:ran=1) ![x](https://example.org/x.png)")
    assert_text_only(tab.say(MARKUP).locator("strong"))
    assert_text_only(tab.messages)
    tab.button("Behind this reply").click()
    assert_text_only(tab.dialog)
    tab.keyboard.press("Escape")
    for view in VIEWS:
        show(tab, view)
        assert_text_only(tab.locator("main .text, main .words").filter(has_text=MARKUP).first)

    show(tab, "memory")
    tab.get_by_label("Search the memory").fill("img onerror window")
    assert_text_only(tab.locator(".entry .clamped").first)
    user.post("/events", title=MARKUP, remind_at=(stack.now() + timedelta(seconds=2)).isoformat())
    assert_text_only(tab.locator(".toast"))


def test_on_a_phone_no_view_is_wider_than_the_screen(visit, user, stack):
    long_word = "Donaudampfschifffahrtsgesellschaftskapitänswitwenrentenauszahlungsstelle"
    fill_every_store(user, stack, long_word)
    user.patch("/me", language="de")
    user.chat(long_word)
    tab = visit(user, **PHONE)
    for view in VIEWS:
        show(tab, view)
        overhang = "parts => Math.max(...parts.map(part => part.scrollWidth - part.clientWidth))"
        assert tab.locator("html, main, .view, .scroller").evaluate_all(overhang) == 0, (
            view,
            tab.evaluate(STICKING_OUT),
        )
    tab.button("Gefühle").tap()
    expect(tab.dialog.locator(".radar")).to_be_in_viewport()


def test_language_and_appearance_are_settings_that_last(tab, user):
    light = tab.locator("body").evaluate("body => getComputedStyle(body).backgroundColor")
    tab.go("settings")
    tab.get_by_label("Dark").check()
    tab.get_by_label("Language").select_option("de")
    tab.button("Save").click()
    expect(tab.get_by_role("heading", name="Einstellungen")).to_be_visible()
    tab.reload()
    expect(tab.locator("html")).to_have_attribute("lang", "de")
    expect(tab.locator("body")).not_to_have_css("background-color", light)
    assert user.get("/me")["language"] == "de"


def test_the_keyboard_alone_reaches_a_view_and_gets_the_focus_back_from_a_dialog(tab, user):
    expect(tab.box).to_be_focused()
    tab.get_by_role("link", name="Chat").focus()
    for key in ("Tab", "Tab", "Enter"):
        tab.keyboard.press(key)
    expect(tab.get_by_text("No notes yet")).to_be_visible()
    for key in ("Tab", "Enter"):
        tab.keyboard.press(key)
    tab.keyboard.type("Ideas\n")
    expect(tab.get_by_role("heading", name="Ideas")).to_be_visible()
    expect(tab.button("New note")).to_be_focused()


def test_the_reference_shows_every_route_of_the_openapi_document(visit, stack):
    paths = requests.get(f"{stack.url}/openapi.json").json()["paths"]
    tab = visit(path="/docs")
    expect(tab.locator(".operation")).to_have_count(sum(len(item.keys() - {"parameters"}) for item in paths.values()))
    tab.locator(".operation").evaluate_all("all => all.forEach(operation => operation.open = true)")
    expect(tab.locator(".inside:empty")).to_have_count(0)
    tab.get_by_label("Filter routes").fill("post v1/chat message")
    expect(tab.locator(".operation:visible").first).to_contain_text("nova_emotions_vektor")
