"""Requests to a WebDAV server with a login, and its XML answers."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from urllib.parse import urljoin
from xml.etree.ElementTree import Element, ParseError, SubElement, tostring

import requests
from defusedxml.ElementTree import fromstring
from requests.auth import AuthBase, HTTPBasicAuth, HTTPDigestAuth

from novaberg_app import __version__
from novaberg_app.caldav.errors import CalendarError, LoginRefused, ServerAway, ServerFault
from novaberg_app.errors import because
from novaberg_app.formats.calendar_fetch import MAX_BYTES, checked_address
from novaberg_app.outbound import cause_of_failure, guarded_session

DAV, CALDAV = "{DAV:}", "{urn:ietf:params:xml:ns:caldav}"

_SECONDS_TO_CONNECT, _SECONDS_OF_SILENCE, _SECONDS_IN_ALL = 10, 60, 120
_MOST_REDIRECTS = 5


@dataclass(frozen=True)
class Item:
    """What the server says about one address. `properties` holds only those that it has."""

    url: str
    status: int
    properties: dict[str, Element]

    def text(self, name: str) -> str:
        return (self.properties[name].text or "").strip() if name in self.properties else ""

    def holds(self, name: str, tag: str) -> bool:
        return name in self.properties and self.properties[name].find(f".//{tag}") is not None

    def links(self, name: str) -> list[str]:
        found = self.properties[name].iter(f"{DAV}href") if name in self.properties else ()
        return [_joined(self.url, each.text) for each in found if each.text]


@dataclass(frozen=True)
class Answer:
    url: str
    status: int
    headers: Mapping[str, str]
    body: bytes

    def failure(self) -> CalendarError:
        """Return the error for an answer to a read that is not what was asked for."""
        if self.status == 403:
            return CalendarError(code="calendar_forbidden")
        if (self.status >= 500 and self.status != 501) or self.status in (408, 423, 429):
            return ServerFault(because("server_status", status=self.status))
        return CalendarError(code="calendar_not_found")

    def xml(self) -> Element:
        if self.status != 207:
            raise self.failure()
        try:
            root: Element = fromstring(self.body)
        except (ParseError, ValueError, LookupError):
            raise ServerFault from None
        if root.tag != f"{DAV}multistatus":
            raise ServerFault
        return root

    def items(self) -> list[Item]:
        return [self._item(each) for each in self.xml().findall(f"{DAV}response")]

    def _item(self, response: Element) -> Item:
        given = (each for each in response.findall(f"{DAV}propstat") if _status_in(each) == 200)
        properties = {found.tag: found for each in given for found in each.findall(f"{DAV}prop/*")}
        return Item(_joined(self.url, response.findtext(f"{DAV}href", "")), _status_in(response), properties)


class Server:
    def __init__(self, username: str | None, password: str, allowed: str) -> None:
        self._login, self._allowed = (username or "", password), allowed
        self._auth: AuthBase | None = HTTPBasicAuth(username.encode(), password.encode()) if username else None

    def request(self, method: str, url: str, body: bytes = b"", headers: Mapping[str, str] | None = None) -> Answer:
        """Follows no redirect, since a write that lands on a sign-in page would look like a success."""
        answer = self._send(method, url, body, headers or {})
        wants_digest = "digest " in answer.headers.get("WWW-Authenticate", "").lower()
        if answer.status == 401 and wants_digest and isinstance(self._auth, HTTPBasicAuth):
            self._auth = HTTPDigestAuth(*self._login)
            answer = self._send(method, url, body, headers or {})
        if answer.status == 401:
            raise LoginRefused
        return answer

    def ask(self, method: str, url: str, question: Element, depth: int) -> Answer:
        headers = {"Content-Type": "application/xml; charset=utf-8", "Depth": str(depth)}
        return self.request(method, url, tostring(question, "utf-8", xml_declaration=True), headers)

    def properties(self, url: str, names: Iterable[str], depth: int = 0) -> list[Item]:
        return self.ask("PROPFIND", url, asking_for(f"{DAV}propfind", names), depth).items()

    def explore(self, url: str, names: Iterable[str], depth: int = 0) -> list[Item]:
        """Ask for properties, and follow redirects. requests would turn the question into a GET."""
        for _ in range(_MOST_REDIRECTS):
            answer = self.ask("PROPFIND", url, asking_for(f"{DAV}propfind", names), depth)
            if answer.status not in (301, 302, 303, 307, 308) or "Location" not in answer.headers:
                return answer.items()
            url = _joined(url, answer.headers["Location"])
        raise CalendarError(code="calendar_not_found")

    def _send(self, method: str, url: str, body: bytes, headers: Mapping[str, str]) -> Answer:
        content = bytearray()
        try:
            with (
                guarded_session(self._allowed, _SECONDS_IN_ALL) as session,
                session.request(
                    method,
                    checked_address(url, self._allowed),
                    data=body,
                    headers={"User-Agent": f"Novaberg/{__version__}", **headers},
                    auth=self._auth,
                    timeout=(_SECONDS_TO_CONNECT, _SECONDS_OF_SILENCE),
                    allow_redirects=False,
                    stream=True,
                ) as response,
            ):
                for block in response.iter_content(2**16):
                    content += block
                    if len(content) > MAX_BYTES:
                        raise ServerFault(f"The server's answer is larger than {MAX_BYTES // 2**20} MB.")
        except requests.RequestException as error:
            raise ServerAway(cause_of_failure(error)) from None
        except (UnicodeError, KeyError):
            # requests cannot spell this login for Digest, or the server's challenge lacks a part.
            raise LoginRefused from None
        return Answer(url, response.status_code, response.headers, bytes(content))


def asking_for(tag: str, names: Iterable[str], first: Mapping[str, str] | None = None) -> Element:
    """Return a question for properties. `first` holds the elements that stand before them, with their texts."""
    question = Element(tag)
    for name, text in (first or {}).items():
        SubElement(question, name).text = text
    SubElement(question, f"{DAV}prop").extend([Element(name) for name in names])
    return question


def _status_in(element: Element) -> int:
    words = element.findtext(f"{DAV}status", "").split()
    return int(words[1]) if len(words) > 1 and words[1].isdecimal() else 200


def _joined(base: str, link: str) -> str:
    try:
        return urljoin(base, link.strip().replace(" ", "%20"))
    except ValueError:
        raise ServerFault from None
