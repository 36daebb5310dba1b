"""HTTP to a model server, under one deadline for the whole call."""

import ipaddress
import json
import os
import queue
import socket
import threading
import time
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import requests
import urllib3
from requests.adapters import HTTPAdapter

from novaberg_app.errors import ModelUnavailable, Postponed, because

CONNECT_SECONDS = 5.0
_POLL_SECONDS = 0.2
_MAX_ANSWER_BYTES = 32 * 2**20


class Rejected(Exception):
    """The server reported an error. Its words may quote the prompt or the key, so they are read but never shown."""

    def __init__(self, status: int | None, words: str, retry_after: float | None = None) -> None:
        super().__init__(status)
        self.status = status
        self.retry_after = retry_after
        self.words = words.lower()


def new_session(url: str) -> requests.Session:
    """Return a session that takes a proxy from the environment only for hosts beyond the local network."""
    host = urlsplit(url).hostname or ""
    session = requests.Session()
    session.trust_env = "." in host and not host.endswith(
        (".localhost", ".local", ".lan", ".internal", ".home.arpa", ".box")
    )
    with suppress(ValueError):
        session.trust_env = ipaddress.ip_address(host).is_global
    session.verify = os.environ.get("REQUESTS_CA_BUNDLE") or True
    return session


def address_of(url: str) -> str:
    """Host and port without the password, for messages."""
    return urlsplit(url).netloc.rpartition("@")[2]


class Patience:
    """How long a caller waits: until the deadline, or until it has something better to do."""

    def __init__(self, seconds: float, abandon_if: Callable[[], bool] | None = None) -> None:
        self.seconds = seconds
        self._deadline = time.monotonic() + seconds
        self._abandon_if = abandon_if
        self._next_poll = 0.0

    def check(self) -> None:
        now = time.monotonic()
        if now > self._deadline:
            raise ModelUnavailable(because("model_slow", seconds=self.seconds))
        if self._abandon_if and now >= self._next_poll:
            self._next_poll = now + _POLL_SECONDS
            if self._abandon_if():
                raise Postponed()

    def wait(self, seconds: float) -> bool:
        """Sleep and return True, or return False at once if the deadline would pass meanwhile."""
        end = time.monotonic() + seconds
        if end > self._deadline:
            return False
        while (left := end - time.monotonic()) > 0:
            self.check()
            time.sleep(min(left, _POLL_SECONDS))
        return True


def request_lines(
    url: str, headers: Mapping[str, str], body: Mapping[str, Any] | None, patience: Patience
) -> Generator[str, None, None]:
    """POST the body, or GET without one, and yield the answer's lines. Leaving early hangs up, which stops the model.

    A thread does the reading, because a blocked read can watch neither a deadline nor `abandon_if`.
    """
    patience.check()
    adapter = _InterruptibleAdapter()
    arrivals: queue.SimpleQueue[str | Exception | None] = queue.SimpleQueue()

    def read() -> None:
        try:
            for line in _exchange(url, headers, body, adapter, patience.seconds + 1):
                arrivals.put(line)
            arrivals.put(None)
        except Exception as error:  # noqa: BLE001 - raised again in the caller's thread
            arrivals.put(error)

    threading.Thread(target=read, name="model-reader", daemon=True).start()
    try:
        while True:
            patience.check()
            try:
                arrival = arrivals.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                continue
            if arrival is None:
                return
            if isinstance(arrival, Exception):
                raise arrival
            yield arrival
    finally:
        adapter.hang_up()


def _exchange(
    url: str, headers: Mapping[str, str], body: Mapping[str, Any] | None, adapter: HTTPAdapter, timeout: float
) -> Iterator[str]:
    server = f"The model server at {address_of(url)}"
    try:
        with new_session(url) as session:
            session.mount("http://", adapter)
            session.mount("https://", adapter)
            with session.request(
                "GET" if body is None else "POST",
                url,
                data=None if body is None else json.dumps(body, ensure_ascii=False).encode(errors="replace"),
                headers={"Content-Type": "application/json", **headers},
                stream=True,
                timeout=(CONNECT_SECONDS, timeout),
            ) as response:
                if not response.ok:
                    raise Rejected(response.status_code, " ".join(_lines(response)), _retry_after(response))
                yield from _lines(response)
    except requests.exceptions.SSLError:
        text = f"{server} has no TLS certificate that this machine trusts."
        raise ModelUnavailable(because("server_certificate", text)) from None
    except (requests.RequestException, UnicodeEncodeError) as error:
        text = f"{server} cannot be reached ({type(error).__name__})."
        raise ModelUnavailable(because("model_unreachable", text)) from None
    except (urllib3.exceptions.HTTPError, OSError):
        raise ModelUnavailable(because("model_broke_off", f"{server} broke off its answer.")) from None


def _retry_after(response: requests.Response) -> float | None:
    with suppress(KeyError, urllib3.exceptions.InvalidHeader):
        return urllib3.Retry().parse_retry_after(response.headers["Retry-After"])
    return None


def _lines(response: requests.Response) -> Iterator[str]:
    """Split as bytes, then decode: servers name no charset, and U+2028 inside a reply is not a line end."""
    rest = b""
    size = 0
    while block := response.raw.read1(2**16, decode_content=True):
        size += len(block)
        if size > _MAX_ANSWER_BYTES:
            raise ModelUnavailable(because("model_broke_off", "The model server's answer does not end."))
        *lines, rest = (rest + block).split(b"\n")
        yield from (line.decode("utf-8-sig", "replace").rstrip("\r") for line in lines)
    if rest:
        yield rest.decode("utf-8-sig", "replace")


class _InterruptibleAdapter(HTTPAdapter):
    """Keeps hold of its connections. A server sends no headers while it reads a long prompt, and until they come
    `requests` offers nothing that could be closed."""

    def __init__(self) -> None:
        super().__init__()
        self._sockets: list[socket.socket] = []
        self._hung_up = False

    def get_connection_with_tls_context(self, *args: Any, **kwargs: Any) -> Any:
        pool: Any = super().get_connection_with_tls_context(*args, **kwargs)
        adapter = self

        class Tracked(pool.ConnectionCls):  # type: ignore[misc]
            def connect(self) -> None:
                super().connect()
                adapter._sockets.append(self.sock)
                if adapter._hung_up:
                    adapter.hang_up()

        pool.ConnectionCls = Tracked
        return pool

    def hang_up(self) -> None:
        self._hung_up = True
        for connection in self._sockets:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
