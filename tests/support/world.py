"""Stand-ins on loopback for the web: pages, SearXNG's JSON API and Open-Meteo, as their own docs describe them."""

import html
import json
from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qs, urlsplit

from novaberg_app.recall.terms import stems_of
from tests.support.receivers import Receiver

_HTML, _JSON = {"Content-Type": "text/html; charset=utf-8"}, {"Content-Type": "application/json"}
_PLACES = [
    {"name": "Kassel", "latitude": 51.3, "longitude": 9.5, "admin1": "Hesse", "timezone": "Europe/Berlin"},
    {"name": "Lisbon", "latitude": 38.7, "longitude": -9.1, "country": "Portugal", "timezone": "Europe/Lisbon"},
]


def article(title, *paragraphs, head=""):
    """A page as sites build them, with a menu and a footer around its text."""
    body = "".join(f"<p>{html.escape(each)}</p>" for each in paragraphs)
    return (
        f'<!doctype html><html><head><meta charset="utf-8"><title>{html.escape(title)}</title>{head}</head><body>'
        f'<nav><a href="/">Home</a><a href="/shop">Shop</a></nav><article>{body}</article>'
        "<footer>Cookie settings. Imprint.</footer></body></html>"
    )


class World(Receiver):
    """`answers` holds status, headers and body by path, and goes ahead of the services."""

    def __init__(self):
        super().__init__(self._respond)
        self.reset()

    def reset(self):
        self.received.clear()
        self.answers, self._indexed = {}, []

    def publish(self, path, title, *paragraphs):
        self.answers[path] = (200, _HTML, article(title, *paragraphs).encode())
        self._indexed.append((stems_of(" ".join((title, *paragraphs))), self.url + path, title, paragraphs[0][:120]))
        return self.url + path

    def asked(self, path):
        """The parameters of each request to this path."""
        parts = (urlsplit(each[0]) for each in self.received)
        return [{name: value for name, (value,) in parse_qs(each.query).items()} for each in parts if each.path == path]

    def _respond(self, target, _headers, _body):
        parts = urlsplit(target)
        given = {name: value for name, (value,) in parse_qs(parts.query).items()}
        service = {"/search": self._search, "/v1/search": _places, "/v1/forecast": _forecast}.get(parts.path)
        if parts.path in self.answers or not service:
            return self.answers.get(parts.path, (404, _HTML, b"Not found"))
        if parts.path == "/search" and given.get("format") != "json":
            return 200, _HTML, b"<html></html>"
        return 200, _JSON, json.dumps(service(given)).encode()

    def _search(self, given):
        asked = stems_of(given["q"])
        found = sorted((each for each in self._indexed if asked & each[0]), key=lambda each: -len(asked & each[0]))
        results = [{"url": url, "title": title, "content": start, "engine": "any"} for _, url, title, start in found]
        return {"query": given["q"], "results": results, "answers": [], "infoboxes": [], "unresponsive_engines": []}


def _places(given):
    """Without a match, the key `results` is missing."""
    found = [each for each in _PLACES if each["name"].lower() == given["name"].lower()]
    return {"generationtime_ms": 0.5} | ({"results": found} if found else {})


def _forecast(given):
    """Each day is a degree warmer than the last. A model that has no value gives null."""
    start = datetime.now(UTC).replace(hour=0, minute=0, tzinfo=None) - timedelta(days=1)
    days = [start + timedelta(days=each) for each in range(int(given["forecast_days"]))]
    values = {"weather_code": 61, "precipitation_sum": 4.2, "precipitation_probability_max": 80, "temperature_2m": 5.4}

    def columns(names, times, pattern):
        warmth = {"temperature_2m_min": 0.4, "temperature_2m_max": 8.6}
        return {"time": [f"{each:{pattern}}" for each in times]} | {
            name: [warmth[name] + each.day if name in warmth else values.get(name) for each in times]
            for name in names.split(",")
        }

    hours = [day + timedelta(hours=each) for day in days for each in range(24)]
    daily, hourly = columns(given["daily"], days, "%Y-%m-%d"), columns(given["hourly"], hours, "%Y-%m-%dT%H:%M")
    return {"latitude": float(given["latitude"]), "daily": daily, "hourly": hourly}
