"""Documents, the web and tools on the page, on a phone and in German."""

import pytest
from playwright.sync_api import expect

from tests.support.documents import pdf_of
from tests.support.page import PHONE
from tests.support.tool_server import running_tool_server

DOGS = "Hunde dürfen nur mit schriftlicher Zustimmung des Vermieters gehalten werden."
LEASE = pdf_of("Die Miete beträgt 840 Euro im Monat.", f"Katzen sind in der Wohnung erlaubt. {DOGS}")
HAND_OVER = """([kind, text]) => {
    const data = new DataTransfer();
    data.items.add(new File([text], `${kind}.txt`));
    const options = { bubbles: true, cancelable: true, dataTransfer: data, clipboardData: data };
    const event = new (kind === "drop" ? DragEvent : ClipboardEvent)(kind, options);
    document.querySelector(".composer textarea").dispatchEvent(event);
}"""


@pytest.fixture
def user(stack):
    return stack.new_user(language="de")


@pytest.fixture
def tab(visit, user):
    return visit(user, **PHONE, locale="de-DE")


def choose(tab, button, name, content):
    with tab.expect_file_chooser() as chooser:
        tab.button(button).tap()
    chooser.value.set_files({"name": name, "mimeType": "application/pdf", "buffer": content})


def test_a_file_is_attached_cited_opened_at_its_passage_and_deleted(tab, user, model):
    choose(tab, "Dokument anhängen", "Mietvertrag <b>.pdf", LEASE)
    expect(tab.button("Entfernen: Mietvertrag <b>")).to_be_visible()
    model.say(DOGS)
    tab.say("Darf ich einen Hund halten?").get_by_role("button", name="Mietvertrag <b>, Seite 2").tap()
    expect(tab.dialog.locator("mark")).to_contain_text(DOGS)
    tab.button("Vorige Seite").tap()
    expect(tab.dialog).to_contain_text("840 Euro")
    tab.button("Schließen").tap()
    for kind in ("drop", "paste"):
        tab.evaluate(HAND_OVER, [kind, f"Ein Zettel, per {kind}."])
        expect(tab.button(f"Entfernen: {kind}")).to_be_visible()
    tab.evaluate("location.hash = 'documents'")
    expect(tab.locator(".entry")).to_have_count(3)
    choose(tab, "Dokument hinzufügen", "Bank.pdf", pdf_of("Geheim", password="x"))
    expect(tab.locator("#toasts")).to_contain_text("Passwort")
    tab.button("Löschen: Mietvertrag <b>").tap()
    tab.submit("Löschen")
    assert sorted(each["title"] for each in user.items("/documents")) == ["drop", "paste"]


def test_consent_is_one_tap_and_the_page_is_linked(tab, model, world):
    hours = "Die Apotheke am Markt schließt werktags um 19 Uhr."
    url = world.publish("/apotheke", "Apotheke am Markt", f"{hours} Wir beraten Sie gern zu allen Fragen.")
    expect(tab.say("Wann schließt die Apotheke am Markt heute?")).to_contain_text("Darf ich das Web")
    model.say(hours)
    tab.button("Ja").tap()
    expect(tab.replies.last.get_by_role("link", name="Apotheke am Markt")).to_have_attribute("href", url)


def test_a_server_is_added_and_its_tool_allowed(tab, user, tmp_path):
    tab.evaluate("location.hash = 'tools'")
    with running_tool_server(tmp_path / "calls") as url:
        tab.button("Server hinzufügen").tap()
        tab.submit("Speichern", url=url, name="Zuhause")
    with tab.expect_response(lambda response: response.request.method == "PATCH"):
        tab.get_by_label("switch_light darf ungefragt laufen").tap()
    assert user.items("/tools")[0]["allowed"] == ["switch_light"]
