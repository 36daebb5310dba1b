"""Linking a calendar, a refusal and a conflict, at 360 px and in German."""

from playwright.sync_api import expect

from novaberg_app import clock
from tests.e2e.page.test_on_a_phone import english_in, open_view
from tests.support.caldav import PASSWORD, Radicale, Relay, refusing_writes
from tests.support.client import wait_for
from tests.support.page import PHONE
from tests.support.sample_files import calendar_of


def test_a_calendar_is_linked_and_what_cannot_be_sent_is_shown(stack, visit):
    user = stack.new_user(language="de")
    tab = visit(user, **PHONE, locale="de-DE")
    with Radicale() as radicale, Relay(radicale.url) as relay:
        phone = radicale.new_calendar("Privat")
        radicale.new_calendar("Verein", phone.owner)
        day = clock.to_local(clock.now(), "Europe/Berlin")
        phone.put(calendar_of(f"UID:z\nSUMMARY:Zahnarzt\nDTSTART;VALUE=DATE:{day:%Y%m%d}\nRRULE:FREQ=DAILY;COUNT=2"))

        open_view(tab, "Einstellungen")
        tab.button("Kalender verbinden").tap()
        for name, value in {"url": relay.url, "username": phone.owner, "password": "falsch"}.items():
            tab.dialog.locator(f"[name={name}]").fill(value)
        tab.button("Kalender suchen").tap()
        expect(tab.dialog).to_contain_text("Passwort ist falsch")
        tab.dialog.locator("[name=password]").fill(PASSWORD)
        tab.button("Kalender suchen").tap()
        expect(tab.get_by_role("dialog", name="Welche Kalender?")).to_contain_text("Verein")
        tab.submit("Verbinden")
        expect(tab.locator("li.entry", has_text="Privat")).to_contain_text("Standardkalender")

        relay.meddle = refusing_writes(507)
        tab.go("agenda")
        tab.button("Neuer Termin").tap()
        tab.submit("Speichern", title="Friseur", **{"from": "23:59"})
        waiting = tab.locator("li.entry", has_text="Friseur")
        expect(waiting).to_contain_text("Der Server ist voll")
        expect(waiting).to_contain_text("noch nicht abgeglichen")

        user.patch(f"/events/{user.items('/events')[0]['id']}", title="Zahnärztin")
        phone.edit("Zahnarzt", "Kieferorthopäde")
        # Nova's notice lies over the button for some seconds.
        tab.button("Erneut versuchen").dispatch_event("click")
        expect(tab.locator(".two-versions .version p.text")).to_have_text(["Zahnärztin", "Kieferorthopäde"])
        assert not english_in(tab.locator("main"))
        assert tab.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]
        relay.meddle = None
        tab.button("Diese Fassung behalten: In Novaberg").dispatch_event("click")
        wait_for(lambda: "Zahnärztin" in "".join(phone.files().values()))
        user.post(f"/calendars/{user.items('/calendars')[0]['id']}/refresh")
        expect(tab.locator(".sync-trouble")).to_have_count(0)
        expect(waiting).not_to_contain_text("noch nicht abgeglichen")
        assert phone.name_of("Friseur")
        user.delete(f"/calendars/{user.items('/calendars')[0]['id']}")
