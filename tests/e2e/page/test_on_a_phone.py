"""Every view and control, by tapping at 360 px, in German."""

import json
import re
from datetime import timedelta

import pytest
from playwright.sync_api import expect

from tests.support.client import wait_for
from tests.support.memory import tell, values
from tests.support.page import PHONE
from tests.support.receivers import PushKeys, Receiver

NEEDS_THE_WHOLE_BROWSER = True
ENGLISH = re.compile(r"\b(?:the|and|not|must|your|with|is|of|has)\b|\w_\w|FREQ=", re.I)
BEHIND_MORE = ("Dokumente", "Werkzeuge", "Ziele", "Anweisungen", "Charaktere", "Einstellungen")
# These leave the page, take their own row away, or open something of the browser's own.
LEAVING = (
    "Entfernen:",
    "Erledigt",
    "Abmelden",
    "Datei wählen",
    "Dokument hinzufügen",
    "Erlauben",
    "Einschalten",
    "Sprechen",
)


def english_in(part):
    """Settings and time zones, such as America/Port of Spain, keep their names."""
    return ENGLISH.search(re.sub(r"NOVABERG_\w+|\w+/.*", "", part.inner_text()))


@pytest.fixture
def user(stack):
    return stack.new_user(language="de")


@pytest.fixture
def tab(visit, user):
    return visit(user, **PHONE, locale="de-DE", permissions=["microphone", "notifications"])


def open_view(tab, name):
    if name in BEHIND_MORE:
        tab.button("Mehr").tap()
    (tab.dialog if name in BEHIND_MORE else tab.locator("nav")).get_by_role("link", name=name).tap()
    expect(tab.page).to_have_title(f"{name} · Novaberg")
    expect(tab.locator("main [aria-busy=true], dialog")).to_have_count(0)


def tap_every_button(tab):
    """Each is large enough for a finger and can be hit. What it opens is in German, and closes again."""
    buttons = tab.locator("main .view button:visible:not(.month-grid *, [type=submit])")
    for place in range(buttons.count()):
        button = buttons.nth(min(place, buttons.count() - 1))
        label = button.get_attribute("aria-label") or button.inner_text()
        expect(button).to_be_visible()
        assert button.evaluate("each => each.isConnected ? Math.min(each.offsetWidth, each.offsetHeight) : 44") >= 44, (
            label
        )
        button.tap(trial=label.startswith(LEAVING))
        # A dialog may open only when the server has answered.
        expect(tab.locator("main [aria-busy=true]")).to_have_count(0)
        while tab.dialog.count():
            assert not english_in(tab.dialog.last), label
            tab.dialog.last.get_by_role("button", name="Schließen").tap()
            expect(tab.locator("dialog:not([open])")).to_have_count(0)
        expect(tab.locator("main [aria-busy=true]")).to_have_count(0)


def test_every_view_and_its_buttons_can_be_tapped(tab, user, stack):
    tell(user, "Meine Schwester Ida wohnt in Kiel.", "Mein Hund heißt Bruno.")
    user.post("/notes", title="Einkauf", items=[{"text": "Milch"}, {"text": "Brot"}])
    user.post(
        "/events",
        title="Chor",
        starts_at=(stack.now() + timedelta(days=1)).isoformat(),
        rrule="FREQ=WEEKLY;BYDAY=TH;COUNT=2",
    )
    user.post("/directives", text="Keine Emojis.")
    user.patch("/characters/nova", persona="Eine Freundin.")
    for goal in user.items("/goals")[1:]:
        user.delete(f"/goals/{goal['id']}")
    for name in ("Gedächtnis", "Notizen", "Kalender", *BEHIND_MORE):
        open_view(tab, name)
        assert not english_in(tab.locator("main")), name
        tap_every_button(tab)


def test_the_controls_under_feelings_can_be_tapped(tab):
    tab.say("Ich freue mich so!")
    tab.button("Gefühle").tap()
    for period in ("Woche", "Monat"):
        tab.dialog.get_by_text(period, exact=True).tap()
        expect(tab.dialog.get_by_label(period, exact=True)).to_be_checked()
    tab.dialog.locator("summary").tap()
    expect(tab.dialog.locator("table")).to_be_visible()


def test_errors_are_in_german(tab, model):
    model.down = True
    tab.send("Hallo")
    expect(tab.locator(".problem")).to_contain_text("Der Modellserver")
    open_view(tab, "Notizen")
    tab.button("Neue Notiz").tap()
    tab.dialog.get_by_label("Titel").fill(" ")
    tab.button("Speichern").tap()
    expect(tab.dialog.locator(".problem")).to_have_text("Titel: Das darf nicht leer sein.")
    tab.button("Abbrechen").tap()
    open_view(tab, "Einstellungen")
    tab.locator("[type=file]").set_input_files(
        {"name": "x.ics", "mimeType": "text/plain", "buffer": b"BEGIN:VCALENDAR\n"}
    )
    expect(tab.locator(".import-report")).to_have_text("Der Kalender ist abgeschnitten: END:VCALENDAR fehlt.")


def test_people_can_be_merged_and_facts_pinned(tab, user):
    tell(user, "Mein Bruder Tobi wohnt in Kiel.")
    user.post("/people", name="Tobias", relation="Bruder")
    open_view(tab, "Gedächtnis")
    tab.button("Immer im Kopf behalten: Mein Bruder Tobi wohnt in Kiel.").tap()
    wait_for(lambda: any(fact["pinned"] for fact in user.items("/facts")))
    tab.get_by_text("Personen", exact=True).tap()
    tab.button("Zusammenführen: Tobi").tap()
    tab.submit("Zusammenführen")
    expect(tab.locator(".person")).to_have_count(1)
    expect(tab.locator(".person")).to_contain_text("auch Tobi genannt")
    assert "Kiel" in values(user)


def test_holding_the_microphone_sends_the_words_and_the_reply_is_read_by_a_local_voice(tab, model):
    tab.evaluate("""() => {
        window.spoken = [];
        window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text; } };
        speechSynthesis.getVoices = () => [{ lang: "de", localService: false }, { lang: "de-DE", localService: true }];
        speechSynthesis.speak = ({ text, lang }) => text && spoken.push([text, lang]);
    }""")
    tab.route("**/v1/audio/transcriptions", lambda route: route.fulfill(json={"text": "Guten Morgen"}))
    model.say("Guten Morgen! Hast du **gut** geschlafen?")
    tab.button("Zum Sprechen gedrückt halten").hover()
    tab.mouse.down()
    expect(tab.locator(".microphone")).to_have_attribute("data-state", "listening")
    tab.wait_for_timeout(600)
    tab.mouse.up()
    expect(tab.replies).to_have_count(1)
    expect(tab.messages).to_have_text("Guten Morgen")
    wait_for(lambda: tab.evaluate("spoken") == [["Guten Morgen!", "de-DE"], ["Hast du gut geschlafen?", "de-DE"]])


def test_a_delivered_push_shows_a_notification_with_the_page_closed_and_done_ends_the_reminder(tab, user, stack):
    keys, context = PushKeys(), tab.context
    with context.expect_event("serviceworker") as started:
        tab.evaluate(
            "navigator.serviceWorker.register('service-worker.js')"
            ".then(() => navigator.serviceWorker.ready).then(() => 1)"
        )
    worker, elsewhere = started.value, context.new_page()
    tools, registrations = context.new_cdp_session(elsewhere), []
    tools.on("ServiceWorker.workerRegistrationUpdated", lambda news: registrations.extend(news["registrations"]))
    tools.send("ServiceWorker.enable")
    tab.close()
    with Receiver(lambda *_: (201, {}, b"")) as service:
        user.post("/channels", kind="webpush", subscription=keys.subscription(service.url))
        event = user.post("/events", kind="reminder", title="Tee", starts_at=stack.now().isoformat())
        push = keys.decrypt(wait_for(lambda: service.received)[0][2])
    registration = wait_for(lambda: elsewhere.evaluate("1") and registrations)[0]["registrationId"]
    # Chromium forgets a notification if the list is asked for while it is being shown, so that is awaited first.
    worker.evaluate("""() => {
        const original = show;
        self.show = (push) => original(push).then(() => (self.isShown = true));
    }""")
    tools.send(
        "ServiceWorker.deliverPushMessage",
        {"origin": stack.url, "registrationId": registration, "data": json.dumps(push)},
    )

    shown = (
        "registration.getNotifications().then(all => all.map(each => [each.body, ...each.actions.map(a => a.title)]))"
    )
    wait_for(lambda: worker.evaluate("self.isShown"), "the notification")
    assert worker.evaluate(shown) == [["Erinnerung: Tee", "Erledigt", "Später"]]
    worker.evaluate("registration.getNotifications().then(([each]) => answer(each.data, 0))")
    assert user.get(f"/events/{event['id']}")["done"]
