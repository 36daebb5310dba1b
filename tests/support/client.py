"""One user of the running service, over HTTP."""

import json
import time

import requests


def wait_for(condition, what="the condition", seconds=90):
    deadline, pause = time.monotonic() + seconds, 0.05
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        # Asking costs the service time too.
        time.sleep(pause)
        pause = min(pause * 1.3, 0.3)
    return result


def events_of(response):
    """Server-sent events as (name, data, id)."""
    fields = {}
    for raw in response.iter_lines(chunk_size=None, delimiter=b"\n"):
        name, _, value = raw.decode().partition(": ")
        if name in ("id", "event", "data"):
            fields[name] = value
        if name == "data":
            yield fields.get("event"), value if value == "[DONE]" else json.loads(value), fields.get("id")
            fields = {}


class Client:
    """`get`, `post`, `patch` and `delete` insist on success and give the JSON; `request` gives any response."""

    def __init__(self, url, key, id=None):
        self.url, self.key, self.id = url, key, id

    def request(self, method, path, headers=None, timeout=120, **options):
        headers = {"Authorization": f"Bearer {self.key}"} | (headers or {})
        return requests.request(method, f"{self.url}/api/v1{path}", headers=headers, timeout=timeout, **options)

    def get(self, path, **params):
        return self._ok(self.request("GET", path, params=params))

    def post(self, path, /, **body):
        return self._ok(self.request("POST", path, json=body))

    def patch(self, path, /, **body):
        return self._ok(self.request("PATCH", path, json=body))

    def delete(self, path, **params):
        return self._ok(self.request("DELETE", path, params=params))

    def items(self, path, **params):
        """All pages of a list."""
        page = self.get(path, **params)
        items = page["items"]
        while page["next"]:
            page = self.get(path, **params, cursor=page["next"])
            items += page["items"]
        return items

    def chat(self, message, **more):
        return self.post("/chat", message=message, **more)

    def chat_streamed(self, message, **more):
        """The events, as (name, data)."""
        response = self.request("POST", "/chat", json={"message": message, "stream": True, **more}, stream=True)
        assert response.status_code == 200, response.text
        return [(name, data) for name, data, _ in events_of(response)]

    def settle(self, seconds=90):
        """Wait until all background work has ended."""
        wait_for(lambda: self.get("/me")["pending_jobs"] == 0, "background work", seconds)

    @staticmethod
    def _ok(response):
        assert response.ok, f"{response.status_code} {response.text}"
        return response.json() if response.content else None
