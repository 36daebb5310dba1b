"""Sign-in links, the page's cookie, and the guards around them."""

import pytest
import requests
from sqlalchemy import func, update

from novaberg_app.store.models.people import KeyRow

OWN_PAGE = {"X-Novaberg-Page": "1"}


def new_token(user):
    return user.post("/sign-in-links")["url"].partition("/#sign-in=")[2]


def sign_in(user, token, headers=OWN_PAGE, browser=requests):
    return browser.post(f"{user.url}/api/v1/session", json={"token": token}, headers=headers)


@pytest.fixture
def browser(user):
    with requests.Session() as session:
        assert sign_in(user, new_token(user), browser=session).status_code == 204
        yield session


def test_a_link_works_once(user):
    token = new_token(user)
    assert [sign_in(user, token).status_code for _ in range(2)] == [204, 401]


def test_a_link_expires(user, stack):
    token = new_token(user)
    with stack.services.database.transaction() as db:
        db.execute(
            update(KeyRow).where(KeyRow.user_id == user.id, KeyRow.scope == "link").values(expires_at=func.now())
        )
    refused = sign_in(user, token)
    assert refused.status_code == 401
    assert "expired" in refused.json()["error"]["message"]


def test_links_keys_and_cookies_do_not_stand_in_for_each_other(user, browser):
    (cookie,) = browser.cookies
    me = f"{user.url}/api/v1/me"
    assert sign_in(user, user.key).status_code == 401
    assert requests.get(me, headers={"Authorization": f"Bearer {new_token(user)}"}).status_code == 401
    assert requests.get(me, headers={"Authorization": f"Bearer {cookie.value}"}).status_code == 401
    assert requests.get(me, cookies={cookie.name: user.key}).status_code == 401


def test_the_cookie_is_hidden_from_scripts_and_other_sites_and_secure_behind_tls(user):
    plain = sign_in(user, new_token(user)).headers["Set-Cookie"]
    behind_tls = sign_in(user, new_token(user), OWN_PAGE | {"Origin": "https://localhost"}).headers["Set-Cookie"]
    assert "HttpOnly" in plain and "SameSite=Strict" in plain and "Secure" not in plain
    assert "Secure" in behind_tls


@pytest.mark.parametrize("site", [None, "cross-site", "same-site"])
def test_the_cookie_changes_nothing_unless_the_page_itself_asks(user, browser, site):
    headers = OWN_PAGE | {"Sec-Fetch-Site": site} if site else {}
    assert browser.patch(f"{user.url}/api/v1/me", json={"name": "Eve"}, headers=headers).status_code == 403
    assert user.get("/me")["name"] == "Sam"
    assert browser.patch(f"{user.url}/api/v1/me", json={"name": "Kim"}, headers=OWN_PAGE).json()["name"] == "Kim"


def test_another_site_cannot_sign_a_browser_in_or_spend_its_link(user):
    token = new_token(user)
    assert sign_in(user, token, headers={}).status_code == 403
    assert sign_in(user, token).status_code == 204


def test_no_other_origin_is_allowed_to_send_the_header(user):
    asked = {"Origin": "http://localhost:1", "Access-Control-Request-Headers": "x-novaberg-page"}
    answer = requests.options(f"{user.url}/api/v1/me", headers=asked)
    assert not [name for name in answer.headers if name.lower().startswith("access-control")]


def test_signing_out_ends_the_session_on_the_server(user, browser):
    copied = browser.cookies.get_dict()
    assert browser.delete(f"{user.url}/api/v1/session", headers=OWN_PAGE).status_code == 204
    assert requests.get(f"{user.url}/api/v1/me", cookies=copied).status_code == 401
    assert user.get("/me")["name"] == "Sam"


@pytest.mark.parametrize("path", ["/", "/docs", "/static/js/main.js", "/openapi.json", "/causes.json"])
def test_the_page_needs_no_key_but_a_trusted_host_name(stack, path):
    assert requests.get(stack.url + path, headers={"Host": "localhost"}).status_code == 200
    refused = requests.get(stack.url + path, headers={"Host": "rebound.example"})
    assert (refused.status_code, refused.json()["error"]["code"]) == (400, "untrusted_host")


def test_the_content_policy_allows_the_pages_own_files_only(stack):
    rules = [rule.split() for rule in requests.get(stack.url).headers["Content-Security-Policy"].split(";")]
    assert ["default-src", "'none'"] in rules and ["frame-ancestors", "'none'"] in rules
    assert {source for _, *sources in rules for source in sources} == {"'none'", "'self'"}


def test_only_the_pages_files_are_served(stack):
    assert requests.get(f"{stack.url}/static/..%2F__init__.py").status_code == 404
    assert requests.get(f"{stack.url}/static/js").status_code == 404
