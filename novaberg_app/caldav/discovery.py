"""Finds a user's calendars from a server's address, a domain or an email address, as RFC 6764 describes."""

import ipaddress
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import unquote, urljoin, urlsplit

import dns.exception
import dns.resolver

from novaberg_app.caldav.collection import KIND, PRIVILEGES, is_calendar, is_read_only
from novaberg_app.caldav.errors import CalendarError, LoginRefused, ServerAway
from novaberg_app.caldav.webdav import CALDAV, DAV, Item, Server
from novaberg_app.domain.text import storable
from novaberg_app.errors import InvalidInput, because

_NAME, _COMPONENTS = f"{DAV}displayname", f"{CALDAV}supported-calendar-component-set"
_PRINCIPAL, _HOMES = f"{DAV}current-user-principal", f"{CALDAV}calendar-home-set"
_INBOX, _DEFAULT = f"{CALDAV}schedule-inbox-URL", f"{CALDAV}schedule-default-calendar-URL"
_OF_A_CALENDAR = (KIND, _NAME, _COMPONENTS, PRIVILEGES)
_WELL_KNOWN = "/.well-known/caldav"
# Where Nextcloud and Baikal answer if their web server lacks the well-known redirect.
_USUAL_PATHS = ("remote.php/dav/", "dav.php/")
_GOOGLE = re.compile(r"(?:^|\.)(?:google|googleusercontent|gmail|googlemail)\.com$")
_SECONDS_FOR_DNS = 4
_MOST_HOMES = 5


@dataclass(frozen=True)
class Found:
    url: str
    name: str
    read_only: bool


def discover(server: Server, address: str) -> list[Found]:
    """Return the calendar at the address, or all of the login's that take events, its main one first."""
    failures: list[CalendarError] = []
    for url in _starting_points(address.strip()):
        try:
            if found := _calendars_from(server, url):
                return found
        except (LoginRefused, ServerAway):
            # Each further try would count against the account, or take as long.
            raise
        except CalendarError as error:
            failures.append(error)
    if failures and (not failures[0].lasting or failures[0].code == "calendar_forbidden"):
        raise failures[0]
    raise CalendarError(code="calendar_not_found")


def same_calendar(one: str, other: str) -> bool:
    """Say whether two addresses name one calendar. That of a subscription may end in ?export or .ics."""

    def core(url: str) -> tuple[str | None, int, str]:
        parts = urlsplit(url)
        return parts.hostname, parts.port or 443, unquote(parts.path).rstrip("/").removesuffix(".ics")

    return core(one) == core(other)


def _starting_points(address: str) -> Iterator[str]:
    is_a_domain = "/" not in address
    url = address if "://" in address else f"https://{address.rpartition('@')[2] if is_a_domain else address}"
    try:
        parts = urlsplit(url)
        host, port = parts.hostname or "", parts.port
    except ValueError:
        raise InvalidInput(because("not_https")) from None
    if _GOOGLE.search(host):
        raise CalendarError(code="calendar_google")
    if is_a_domain and not port and (announced := _announced_by(host)):
        yield announced
    url = parts._replace(path=parts.path.rstrip("/") + "/", query="", fragment="").geturl()
    if parts.path.strip("/"):
        yield url
    if len(parts.path.strip("/").split("/")) > 1:
        # A mistyped calendar must not end as a link to another one.
        return
    yield urljoin(url, _WELL_KNOWN)
    if not parts.path.strip("/"):
        yield url
    yield from (url + path for path in _USUAL_PATHS)


def _announced_by(domain: str) -> str | None:
    """Return the address in the domain's SRV and TXT records. DNS can be forged, so it must be inside the domain."""
    with suppress(ValueError):
        ipaddress.ip_address(domain)
        return None
    service, path = f"_caldavs._tcp.{domain}.", _WELL_KNOWN
    try:
        records = dns.resolver.resolve(service, "SRV", lifetime=_SECONDS_FOR_DNS)
    except dns.exception.DNSException:
        return None
    best = min(records, key=lambda each: (each.priority, -each.weight))
    host = best.target.to_text(omit_final_dot=True).lower()
    if not (re.fullmatch(r"[a-z0-9.-]+", host) and f".{host}".endswith(f".{domain}")):
        return None
    with suppress(dns.exception.DNSException):
        texts = (
            text for each in dns.resolver.resolve(service, "TXT", lifetime=_SECONDS_FOR_DNS) for text in each.strings
        )
        path = next((text[5:].decode(errors="replace") for text in texts if text.startswith(b"path=/")), path)
    return f"https://{host}{'' if best.port == 443 else f':{best.port}'}{path}"


def _calendars_from(server: Server, url: str) -> list[Found]:
    start = _about(server, url, *_OF_A_CALENDAR, _PRINCIPAL, _HOMES, _INBOX)
    if is_calendar(start):
        return [_found(start)] if _takes_events(start) else []
    principal = start
    if not start.links(_HOMES) and start.links(_PRINCIPAL):
        principal = _about(server, start.links(_PRINCIPAL)[0], _HOMES, _INBOX)
    homes = principal.links(_HOMES)[:_MOST_HOMES] or [start.url]
    items = [each for home in homes for each in server.explore(home, _OF_A_CALENDAR, depth=1)]
    found = [_found(each) for each in items if is_calendar(each) and _takes_events(each)]
    main: list[str] = []
    if len(found) > 1 and principal.links(_INBOX):
        with suppress(CalendarError):
            main = _about(server, principal.links(_INBOX)[0], _DEFAULT).links(_DEFAULT)
    return sorted(
        found, key=lambda each: (each.read_only, not any(same_calendar(each.url, m) for m in main), each.name)
    )


def _about(server: Server, url: str, *names: str) -> Item:
    if not (items := server.explore(url, names)):
        raise CalendarError(code="calendar_not_found")
    return items[0]


def _takes_events(item: Item) -> bool:
    return _COMPONENTS not in item.properties or item.holds(_COMPONENTS, f"{CALDAV}comp[@name='VEVENT']")


def _found(item: Item) -> Found:
    parts = urlsplit(item.url)
    name = item.text(_NAME) or unquote(parts.path.rstrip("/").rpartition("/")[2]) or "CalDAV"
    url = parts._replace(path=parts.path.rstrip("/") + "/", query="", fragment="").geturl()
    return Found(url, storable(" ".join(name.split()))[:100], is_read_only(item))
