"""Fetches a subscribed calendar. No error raised here holds its address."""

import re
from typing import IO
from urllib.parse import urlsplit

import requests
from requests.auth import HTTPBasicAuth

from novaberg_app.errors import InvalidInput, because
from novaberg_app.outbound import cause_of_failure, check_url, guarded_session, is_listed
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.calendars import CalendarRow
from novaberg_app.vault import Vault

MAX_BYTES = 64 * 2**20

_SECONDS_OF_SILENCE, _SECONDS_IN_ALL = 20, 120
# Outlook serves a published calendar only to what looks like a browser.
_USER_AGENT = "Mozilla/5.0 (X11; Linux x86_64) Chrome/139.0.0.0 Novaberg"
_VALIDATORS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}
_CAUSES = {401: "feed_login", 403: "feed_forbidden", 404: "feed_missing", 410: "feed_missing"}


def checked_address(url: str, allowed: str) -> str:
    """Return the address to fetch. Only a host that the operator has listed may go without encryption."""
    url = re.sub(r"(?i)^webcals?://", "https://", url.strip())
    check_url(url, allowed)
    if urlsplit(url).scheme != "https" and not is_listed(url, allowed):
        raise InvalidInput(because("not_https_or_webcal"))
    return url


def fetch(calendar: CalendarRow, vault: Vault, allowed: str, into: IO[bytes]) -> Json | None:
    """Write the calendar into a file, and return the headers for the next request. None if it has not changed."""

    def refuse_plain_redirect(response: requests.Response, **_: object) -> None:
        if response.is_redirect and response.headers["Location"].lower().startswith("http:"):
            checked_address(response.headers["Location"], allowed)

    url, password = vault.open(calendar.url), vault.open(calendar.password or "")
    login = HTTPBasicAuth(calendar.username.encode(), password.encode()) if calendar.username else None
    try:
        with (
            guarded_session(allowed, _SECONDS_IN_ALL) as session,
            session.get(
                checked_address(url, allowed),
                headers={"Accept": "text/calendar, */*", "User-Agent": _USER_AGENT} | calendar.validators,
                auth=login,
                hooks={"response": refuse_plain_redirect},
                timeout=_SECONDS_OF_SILENCE,
                stream=True,
            ) as response,
        ):
            if response.status_code == 304 and calendar.validators:
                return None
            if (status := response.status_code) != 200:
                raise InvalidInput(because(_CAUSES.get(status, "feed_failed"), status=status))
            for block in response.iter_content(2**14):
                if into.tell() > MAX_BYTES:
                    size = MAX_BYTES // 2**20
                    raise InvalidInput(
                        because("larger_than", f"The calendar is larger than {size} MB.", megabytes=size)
                    )
                into.write(block)
    except requests.RequestException as error:
        raise InvalidInput(cause_of_failure(error)) from None
    into.seek(0)
    return {asks: response.headers[told] for told, asks in _VALIDATORS.items() if told in response.headers}
