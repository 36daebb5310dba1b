"""Sharing a list from the page, on a phone and in German."""

from playwright.sync_api import expect

from tests.support.page import PHONE
from tests.support.sharing import listed, share
from tests.support.stack import ADMIN_KEY

GERMAN_PHONE = PHONE | {"locale": "de-DE"}


def fits(tab):
    return tab.locator("html, main, dialog").evaluate_all("all => all.every(e => e.scrollWidth <= e.clientWidth)")


def test_the_admin_invites_a_newcomer_and_both_see_changes_live(stack, visit):
    user = stack.new_user("Jonas", language="de")
    path = share(user, title="Einkaufsliste", items=["Milch", "Vollkornbrot vom Bäcker an der Ecke"])
    tab = visit(user, **GERMAN_PHONE)
    tab.go("notes")
    tab.button("Teilen: Einkaufsliste").click()
    tab.button("Jemanden ohne Konto einladen").click()
    asking = tab.dialog.last
    asking.get_by_label("Admin-Schlüssel").fill("geraten")
    asking.get_by_role("button", name="Einladen").click()
    expect(asking.get_by_role("alert")).to_contain_text("Schlüssel stimmt nicht")
    asking.get_by_label("Admin-Schlüssel").fill(ADMIN_KEY)
    asking.get_by_role("button", name="Einladen").click()
    link = tab.get_by_label("Einladungslink").input_value()
    tab.keyboard.press("Escape")
    expect(tab.dialog).to_contain_text("legt ein Konto an")

    guest = visit(path=link.removeprefix(stack.url), **GERMAN_PHONE)
    expect(guest.get_by_text("Jonas lädt dich zu „Einkaufsliste“ ein.")).to_be_visible()
    guest.get_by_label("Dein Name").fill("Mareike")
    guest.button("Konto anlegen").click()
    guest.get_by_label("Eintrag zu Einkaufsliste hinzufügen").fill("Tee")
    guest.keyboard.press("Enter")
    expect(tab.button("Entfernen: Mareike")).to_be_visible()
    assert fits(tab)
    tab.keyboard.press("Escape")
    expect(tab.locator(".items li").last).to_have_text("TeeMareike")
    tab.get_by_label("Tee", exact=True).check()
    expect(guest.get_by_label("Tee", exact=True)).to_be_checked()
    assert fits(guest)

    tab.button("Teilen: Einkaufsliste").click()
    tab.button("Entfernen: Mareike").click()
    tab.dialog.last.get_by_role("button", name="Entfernen", exact=True).click()
    expect(guest.locator(".tile")).to_have_count(0)
    assert listed(user, path)[-1] == "Tee+"


def test_a_link_waits_for_the_sign_in_and_asks_before_it_joins(stack, visit, user):
    path, kim = share(user, title="Einkaufsliste"), stack.new_user("Kim", language="de")
    tab = visit(path=user.post(f"{path}/invitations")["url"].removeprefix(stack.url), **GERMAN_PHONE)
    expect(tab.get_by_text("Melde dich an, um beizutreten.")).to_be_visible()
    tab.locator("[name=link]").fill(kim.post("/sign-in-links")["url"])
    tab.keyboard.press("Enter")
    expect(tab.dialog).to_contain_text("Sam lädt dich zu „Einkaufsliste“ ein.")
    assert kim.items("/notes") == []
    tab.submit("Beitreten")
    tab.button("Verlassen: Einkaufsliste").click()
    tab.submit("Verlassen")
    expect(tab.locator(".tile")).to_have_count(0)
    tab.button("Beitreten").click()
    tab.submit("Beitreten", code=user.post(f"{path}/invitations")["code"])
    expect(tab.get_by_text("Geteilt mit Sam")).to_be_visible()
