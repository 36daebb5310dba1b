"""A real Radicale on loopback, a second client of it, and a relay in between that can fail."""

import re
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from uuid import uuid4

import icalendar
import recurring_ical_events
import requests
from defusedxml.ElementTree import fromstring

from novaberg_app.embedded.process import free_port
from tests.support.client import wait_for

PASSWORD = "pangolin-päss"

# Anyone can read the calendars of "holidays", as with a calendar that is shared without the right to edit.
_RIGHTS = """
[root]
user: .+
collection:
permissions: R
[principal]
user: .+
collection: {user}
permissions: RW
[calendars]
user: .+
collection: {user}/[^/]+
permissions: rw
[shared]
user: .+
collection: holidays/[^/]+
permissions: r
"""
_ALL_EVENTS = """<calendar-query xmlns="urn:ietf:params:xml:ns:caldav"><prop xmlns="DAV:"><getetag/>
<calendar-data xmlns="urn:ietf:params:xml:ns:caldav"/></prop><filter><comp-filter name="VCALENDAR"/></filter>
</calendar-query>"""
_NEW_CALENDAR = """<mkcalendar xmlns="urn:ietf:params:xml:ns:caldav"><set xmlns="DAV:"><prop>
<displayname>{}</displayname></prop></set></mkcalendar>"""


class Radicale:
    """A context manager. It is GPL, and so runs only as a process of its own."""

    def __init__(self):
        self._folder = tempfile.TemporaryDirectory(prefix="novaberg-radicale-")
        self.folder, self.port = Path(self._folder.name), free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._passwords = {}
        self.set_password("holidays", PASSWORD)
        (self.folder / "rights").write_text(_RIGHTS)
        (self.folder / "config").write_text(
            f"[server]\nhosts = 127.0.0.1:{self.port}\ndelay_on_error = 0\n"
            f"[auth]\ntype = htpasswd\nhtpasswd_filename = {self.folder}/users\n"
            "htpasswd_encryption = plain\ndelay = 0\n"
            f"[rights]\ntype = from_file\nfile = {self.folder}/rights\n"
            f"[storage]\nfilesystem_folder = {self.folder}/data\n"
            "[logging]\nlevel = error\n"
        )

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()
        self._folder.cleanup()

    def start(self):
        command = [sys.executable, "-m", "radicale", "--config", self.folder / "config"]
        with (self.folder / "log").open("ab") as log:
            self._process = subprocess.Popen(command, stdout=log, stderr=log)
        wait_for(self._is_ready, "Radicale")

    def kill(self):
        self._process.kill()
        self._process.wait()

    def set_password(self, name, password):
        self._passwords[name] = password
        lines = "".join(f"{each}:{secret}\n" for each, secret in self._passwords.items())
        (self.folder / "users.new").write_text(lines, "utf-8")
        (self.folder / "users.new").replace(self.folder / "users")

    def new_calendar(self, name="Personal", owner=None):
        """Return a phone that shows a new calendar, by default of a new account."""
        self.set_password(owner := owner or f"user{uuid4().hex[:8]}", PASSWORD)
        phone = Phone(self, owner, f"/{owner}/{uuid4().hex[:8]}/")
        phone.request("MKCALENDAR", data=_NEW_CALENDAR.format(name).encode()).raise_for_status()
        return phone

    def _is_ready(self):
        assert self._process.poll() is None, (self.folder / "log").read_text()
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True
        return False


class Phone:
    """Another client of one calendar. It shares no code with Novaberg's."""

    def __init__(self, server, owner, path):
        self.server, self.owner, self.path, self.url = server, owner, path, server.url + path
        self.login = {"username": owner, "password": PASSWORD}

    def request(self, method, name="", **options):
        return requests.request(method, self.url + name, auth=(self.owner, PASSWORD.encode()), timeout=600, **options)

    def put(self, text, name=None):
        name = name or f"{uuid4()}.ics"
        self.request("PUT", name, data=text.encode(), headers={"Content-Type": "text/calendar"}).raise_for_status()
        return name

    def versions(self):
        """Return the text and the ETag of each file, by its name."""
        answer = self.request("REPORT", data=_ALL_EVENTS, headers={"Depth": "1"})
        answer.raise_for_status()
        return {
            each.findtext("{*}href").rpartition("/")[2]: (
                each.findtext(".//{*}calendar-data"),
                each.findtext(".//{*}getetag"),
            )
            for each in fromstring(answer.content).findall("{*}response")
        }

    def files(self):
        return {name: re.sub(r"\n[ \t]", "", text) for name, (text, _) in self.versions().items()}

    def name_of(self, words):
        (name,) = [name for name, text in self.files().items() if words in text]
        return name

    def edit(self, old, new):
        name = self.name_of(old)
        self.put(self.files()[name].replace(old, new), name)

    def delete(self, words):
        self.request("DELETE", self.name_of(words)).raise_for_status()

    def occurrences(self, year=2030):
        calendars = map(icalendar.Calendar.from_ical, self.files().values())
        return [each for calendar in calendars for each in recurring_ical_events.of(calendar).at(year)]


class Relay:
    """A context manager that passes requests on to a server, and keeps their methods in `methods`.

    `meddle(method, headers, body, forward)` returns status, headers and body, or None to hang up.
    """

    def __init__(self, target):
        self.methods, self.meddle = [], None
        relay = self

        class Handler(BaseHTTPRequestHandler):
            def relay(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                relay.methods.append(self.command)

                def forward(**changed):
                    options = {"headers": dict(self.headers) | changed, "allow_redirects": False, "timeout": 600}
                    with suppress(requests.RequestException):
                        got = requests.request(self.command, target + self.path, data=body, **options)
                        kept = ("ETag", "Location", "Content-Type", "WWW-Authenticate")
                        return got.status_code, {k: got.headers[k] for k in kept if k in got.headers}, got.content

                meddle = relay.meddle
                if answer := meddle(self.command, self.headers, body, forward) if meddle else forward():
                    self.send_response(answer[0])
                    for header in {"Content-Length": len(answer[2]), **answer[1]}.items():
                        self.send_header(*header)
                    self.end_headers()
                    self.wfile.write(answer[2])

            do_GET = do_PUT = do_DELETE = do_PROPFIND = do_REPORT = relay

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *_: None
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()


def hanging_up(*_):
    return None


def losing_answers(method, _headers, _body, forward):
    """Writes arrive, and the client never learns of it."""
    answer = forward()
    return None if method in ("PUT", "DELETE") else answer


def refusing_writes(status):
    return lambda method, _headers, _body, forward: (status, {}, b"") if method in ("PUT", "DELETE") else forward()


def without_tokens(method, _headers, body, forward):
    """A plain server, which has no sync token, no tag of the calendar and no ETag in its answer to a PUT."""
    if b"sync-collection" in body or (answer := forward()) is None:
        return 501, {}, b""
    status, headers, content = answer
    headers = {name: value for name, value in headers.items() if (method, name) != ("PUT", "ETag")}
    return status, headers, content.replace(b"sync-token", b"other").replace(b"getctag", b"other")
