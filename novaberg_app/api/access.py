"""Who is calling. A view needs a user's key unless it is marked otherwise."""

import hmac
from collections.abc import Callable
from typing import Any, Literal, TypeVar

from flask import current_app, g, request

from novaberg_app.api.context import services
from novaberg_app.errors import Forbidden, Unauthorized
from novaberg_app.store.accounts import holder_of
from novaberg_app.store.models.people import KeyScope

View = TypeVar("View", bound=Callable[..., Any])
Access = Literal["user", "anyone", "admin", "calendar"]

CSRF_HEADER = "X-Novaberg-Page"


def open_to(who: Access) -> Callable[[View], View]:
    """Put it right above the function, below the route."""

    def mark(view: View) -> View:
        view.__dict__["access"] = who
        return view

    return mark


def cookie_name() -> str:
    # Browsers share cookies between ports, so two Novabergs on one machine need two names.
    return f"novaberg_{services().settings.port}"


def authenticate() -> None:
    if request.endpoint is None or request.blueprint == "api-docs" or request.method == "OPTIONS":
        return
    access: Access = getattr(current_app.view_functions[request.endpoint], "access", "user")
    scheme, _, bearer = request.headers.get("Authorization", "").partition(" ")
    bearer = bearer.strip() if scheme.lower() == "bearer" else ""
    if access == "admin":
        _admit_admin(bearer)
    elif access == "calendar" and "key" in request.args:
        _admit(request.args["key"], "calendar", "This is not a calendar key, or it was revoked.")
    elif access != "anyone":
        _admit_user(bearer)


def require_own_page() -> None:
    """Against CSRF: no form can set this header, and no other origin is allowed to."""
    if CSRF_HEADER not in request.headers or request.headers.get("Sec-Fetch-Site", "same-origin") != "same-origin":
        raise Forbidden(f"A request with the page's cookie needs the header {CSRF_HEADER}, from the same origin.")


def is_admin_key(given: str) -> bool:
    admin_key = services().settings.admin_key
    return bool(admin_key) and hmac.compare_digest(given.encode(errors="replace"), admin_key.encode())


def _admit_user(bearer: str) -> None:
    if bearer:
        _admit(bearer, "full", "This key is unknown or revoked, or does not reach this route.")
    elif cookie := request.cookies.get(cookie_name()):
        _admit(cookie, "session", "This session has ended. Sign in again with a new link.")
        if request.method not in ("GET", "HEAD"):
            require_own_page()
    else:
        raise Unauthorized("Send your key in the header Authorization: Bearer KEY.")


def _admit_admin(bearer: str) -> None:
    if is_admin_key(bearer):
        return
    if holder_of(services().database, bearer, "full"):
        raise Forbidden("This route needs the admin key (NOVABERG_ADMIN_KEY), not a user's key.")
    raise Unauthorized("This route needs the admin key (NOVABERG_ADMIN_KEY) as Authorization: Bearer KEY.")


def _admit(secret: str, scope: KeyScope, refusal: str) -> None:
    g.caller = holder_of(services().database, secret, scope)
    if g.caller is None:
        raise Unauthorized(refusal)
