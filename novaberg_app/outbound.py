"""HTTP to addresses that users give. They cannot reach this server's own network, unless the operator allows it."""

import ipaddress
import os
import re
import socket
import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import psutil
import requests
from requests.adapters import HTTPAdapter
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.connectionpool import HTTPConnectionPool, HTTPSConnectionPool
from urllib3.exceptions import NewConnectionError
from urllib3.util.connection import create_connection

from novaberg_app.errors import InvalidInput, because

Address = ipaddress.IPv4Address | ipaddress.IPv6Address

# An IPv4 address in the last 32 bits is what these reach.
_WRAPPING_IPV4 = [ipaddress.IPv6Network(prefix) for prefix in ("::ffff:0:0/96", "64:ff9b::/96", "::/96")]


class Unreachable(InvalidInput):
    """The address is in the server's own network. The message holds the host, and nothing else of the URL."""


def check_url(url: str, allowed: str) -> None:
    """Refuse a URL early. A name that does not resolve now passes: each connection is checked again."""
    try:
        parts = urlsplit(url)
        host, port = parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)
    except ValueError:
        host = None
    if not host or parts.scheme not in ("http", "https") or re.search(r"[\s\\]", url):
        raise InvalidInput(because("not_https"))
    with suppress(OSError, UnicodeError):
        addresses_of(host, port, allowed)


def addresses_of(host: str, port: int, allowed: str) -> list[str]:
    """Resolve a host, and raise `Unreachable` if any of its addresses may not be used."""
    found = [str(each[4][0]) for each in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
    if not all(may_reach(host, port, ipaddress.ip_address(address), allowed) for address in found):
        raise Unreachable(because("own_network", host=host[:80]))
    return found


def may_reach(host: str, port: int, address: Address, allowed: str) -> bool:
    """`allowed` lists host names, addresses and networks. A name or an address may have a port."""
    if isinstance(address, ipaddress.IPv6Address):
        is_wrapped = not address.is_loopback and any(address in network for network in _WRAPPING_IPV4)
        address = ipaddress.IPv4Address(address.packed[-4:]) if is_wrapped else address.sixtofour or address
    if _lists(allowed, host, port, address):
        return True
    return address.is_global and not address.is_multicast and all(address not in own for own in _own_networks())


def is_listed(url: str, allowed: str) -> bool:
    """Say whether the operator has named the URL's host, or a network that it is in."""
    host, port = urlsplit(url).hostname or "", urlsplit(url).port or 80
    with suppress(OSError, UnicodeError):
        return all(
            _lists(allowed, host, port, ipaddress.ip_address(each)) for each in addresses_of(host, port, allowed)
        )
    return False


def _lists(allowed: str, host: str, port: int, address: Address) -> bool:
    for entry in filter(None, re.split(r"[,\s]+", allowed.lower())):
        with suppress(ValueError):
            if address in ipaddress.ip_network(entry, strict=False):
                return True
        if entry in (host.lower(), f"{host.lower()}:{port}", f"[{host.lower()}]:{port}"):
            return True
    return False


class _SessionWithDeadline(requests.Session):
    """Hangs up once its time is over. A time-out bounds only each read, which a server that drips bytes never meets."""

    def __init__(self, seconds: float) -> None:
        super().__init__()
        self.sockets: list[socket.socket] = []
        self.is_over = False
        self._timer = threading.Timer(seconds, self._hang_up)
        self._timer.daemon = True
        self._timer.start()

    def _hang_up(self) -> None:
        self.is_over = True
        for each in self.sockets:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    def __exit__(self, *_: object) -> None:
        self._timer.cancel()
        self.close()
        for each in self.sockets:
            each.close()
        # An answer that was cut off may look whole.
        if self.is_over:
            raise requests.Timeout


def guarded_session(allowed: str, seconds: float = 15) -> requests.Session:
    """Return a session for a `with` block of at most `seconds`.

    It checks the very address it connects to, also after a redirect. So it uses no proxy, which would hide that.
    """

    def connect(connection: HTTPConnection) -> socket.socket:
        failure: Exception = OSError()
        try:
            addresses = addresses_of(connection.host, connection.port, allowed)
        except (OSError, UnicodeError) as error:
            addresses, failure = [], error
        for address in () if session.is_over else addresses:
            try:
                connected = create_connection((address, connection.port), connection.timeout)
            except OSError as error:
                failure = error
            else:
                # TLS takes the socket object over.
                session.sockets.append(connected.dup())
                return connected
        raise NewConnectionError(connection, type(failure).__name__)

    def guarded(pool: type[HTTPConnectionPool], connection: type[HTTPConnection]) -> Any:
        checking = type(connection.__name__, (connection,), {"_new_conn": connect})
        return type(pool.__name__, (pool,), {"ConnectionCls": checking})

    session, adapter = _SessionWithDeadline(seconds), HTTPAdapter()
    session.trust_env, session.max_redirects = False, 5
    session.verify = os.environ.get("REQUESTS_CA_BUNDLE") or os.environ.get("SSL_CERT_FILE") or True
    adapter.poolmanager.pool_classes_by_scheme = {
        "http": guarded(HTTPConnectionPool, HTTPConnection),
        "https": guarded(HTTPSConnectionPool, HTTPSConnection),
    }
    for scheme in ("http://", "https://"):
        session.mount(scheme, adapter)
    return session


def cause_of_failure(error: requests.RequestException) -> str:
    """Name it without the exception's own message, which holds the URL."""
    if isinstance(error, requests.Timeout):
        return because("server_slow")
    if isinstance(error, requests.exceptions.SSLError):
        return because("server_certificate")
    return because("server_redirects" if isinstance(error, requests.TooManyRedirects) else "server_unreachable")


def _own_networks() -> Iterator[ipaddress.IPv4Network | ipaddress.IPv6Network]:
    """With IPv6, the machines next door have public addresses."""
    for each in (each for interface in psutil.net_if_addrs().values() for each in interface):
        if each.family in (socket.AF_INET, socket.AF_INET6) and each.netmask:
            bits = int(ipaddress.ip_address(each.netmask)).bit_count()
            yield ipaddress.ip_network(f"{each.address.partition('%')[0]}/{bits}", strict=False)
