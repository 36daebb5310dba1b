"""One calendar on a CalDAV server: what has changed in it, and reading and writing its files."""

from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import quote, unquote, urlsplit
from xml.etree.ElementTree import SubElement

from novaberg_app.caldav.errors import CalendarError, ChangedMeanwhile, ServerFault
from novaberg_app.caldav.webdav import CALDAV, DAV, Answer, Item, Server, asking_for
from novaberg_app.domain.text import storable
from novaberg_app.errors import because

KIND, PRIVILEGES = f"{DAV}resourcetype", f"{DAV}current-user-privilege-set"

_ETAG, _TOKEN, _DATA = f"{DAV}getetag", f"{DAV}sync-token", f"{CALDAV}calendar-data"
_CTAG = "{http://calendarserver.org/ns/}getctag"
_MOST_PAGES = 200
_LONGEST_NAME = 600
# Servers name these in a 403 or a 409, where the fault lies with the event and not with the user's rights.
_ABOUT_THE_EVENT = (b"valid-calendar-", b"no-uid-conflict", b"supported-calendar-", b"max-resource-size", b"unique-sch")


@dataclass(frozen=True)
class State:
    """The calendar is unchanged as long as its token, or without one its tag, stays the same."""

    token: str
    tag: str
    read_only: bool


@dataclass(frozen=True)
class File:
    text: str
    etag: str


def is_calendar(item: Item) -> bool:
    return item.holds(KIND, f"{CALDAV}calendar")


def is_read_only(item: Item) -> bool:
    may_write = any(item.holds(PRIVILEGES, DAV + name) for name in ("all", "write", "write-content", "bind"))
    return item.holds(PRIVILEGES, f"{DAV}read") and not may_write


class Collection:
    """Files go by the last part of their address, so that no answer can lead a request out of the calendar."""

    def __init__(self, server: Server, url: str) -> None:
        self._server, self._url = server, url

    def state(self) -> State:
        item = next(filter(is_calendar, self._server.properties(self._url, (KIND, PRIVILEGES, _TOKEN, _CTAG))), None)
        if item is None:
            raise CalendarError(code="calendar_not_found")
        return State(item.text(_TOKEN), item.text(_CTAG), is_read_only(item))

    def listing(self) -> dict[str, str]:
        """Return the ETag of each file."""
        items = self._server.properties(self._url, (KIND, _ETAG), depth=1)
        files = (each for each in items if each.status != 404 and not each.holds(KIND, f"{DAV}collection"))
        return {name: each.text(_ETAG) for each in files if (name := self._name_of(each))}

    def changes_since(self, token: str) -> dict[str, str | None] | None:
        """Return the ETags of changed files, and None for deleted ones. None if the server cannot tell."""
        changes: dict[str, str | None] = {}
        for _ in range(_MOST_PAGES):
            question = asking_for(f"{DAV}sync-collection", [_ETAG], {_TOKEN: token, f"{DAV}sync-level": "1"})
            answer = self._server.ask("REPORT", self._url, question, depth=0)
            if answer.status != 207 or not (token := answer.xml().findtext(_TOKEN, "").strip()):
                return None
            items = answer.items()
            for each in items:
                if name := self._name_of(each):
                    changes[name] = None if each.status == 404 else each.text(_ETAG)
            if all(each.status != 507 for each in items):
                return changes
        return None

    def fetch(self, names: Sequence[str]) -> dict[str, File | None]:
        """Return each file, or None where the server says that there is none."""
        question = asking_for(f"{CALDAV}calendar-multiget", (_ETAG, _DATA))
        for name in names:
            SubElement(question, f"{DAV}href").text = urlsplit(self._address(name)).path
        answer = self._server.ask("REPORT", self._url, question, depth=1)
        try:
            items = answer.items()
        except CalendarError:
            # One control character in one event spoils the whole answer.
            items = []
        found: dict[str, File | None] = {self._name_of(each): None for each in items if each.status == 404}
        found |= {self._name_of(each): File(each.text(_DATA), each.text(_ETAG)) for each in items if each.text(_DATA)}
        return {name: found[name] if name in found else self._get(name) for name in names}

    def put(self, name: str, text: str, etag: str | None) -> str:
        """Write over the version with this ETag, or with None a new file. Return the new ETag, if the server tells."""
        condition = {"If-None-Match": "*"} if etag is None else {"If-Match": etag}
        headers = {"Content-Type": "text/calendar; charset=utf-8"} | condition
        answer = self._server.request("PUT", self._address(name), text.encode(), headers)
        _check_write(answer)
        told = answer.headers.get("ETag", "")
        return "" if told.startswith("W/") else told

    def delete(self, name: str, etag: str) -> None:
        _check_write(self._server.request("DELETE", self._address(name), headers={"If-Match": etag}))

    def _get(self, name: str) -> File | None:
        # A proxy that compresses the answer changes its ETag.
        answer = self._server.request("GET", self._address(name), headers={"Accept-Encoding": "identity"})
        if answer.status in (404, 410):
            return None
        if answer.status != 200:
            raise answer.failure()
        return File(storable(answer.body.decode(errors="replace")), answer.headers.get("ETag", ""))

    def _address(self, name: str) -> str:
        return self._url + quote(name, safe="@")

    def _name_of(self, item: Item) -> str:
        """Return nothing for the calendar itself. Behind a proxy, a server may not know the start of its own path."""
        path = urlsplit(item.url).path
        name = unquote(path.rpartition("/")[2])
        is_a_file = unquote(path) + "/" != unquote(urlsplit(self._url).path) and name not in (".", "..")
        return storable(name) if is_a_file and len(name) <= _LONGEST_NAME else ""


def _check_write(answer: Answer) -> None:
    status = answer.status
    if status in (200, 201, 204):
        return
    if status in (404, 410, 412):
        raise ChangedMeanwhile
    if status == 507 or b"quota-not-exceeded" in answer.body or b"sufficient-disk-space" in answer.body:
        raise CalendarError(code="calendar_full")
    if status in (403, 405) and not any(mark in answer.body for mark in _ABOUT_THE_EVENT):
        raise CalendarError(code="calendar_read_only")
    if status in (400, 403, 409, 413, 415, 422):
        raise CalendarError(code="calendar_refused")
    raise ServerFault(because("server_status", status=status))
