"""A user who talks through all faults, retrying as a client should, and afterwards checks what was stored."""

import time
from collections import Counter
from contextlib import suppress
from datetime import timedelta
from random import Random

import requests

from benchmarks.faults.rig import APIS
from tests.support.client import Client

_GIVE_UP_AFTER_SECONDS = 180
_SMALL_TALK = (
    "My cousin {name} lives in Ghent and works as a baker.",
    "I had such a lovely walk with {name} today!",
    "What do you think about {name}?",
    "I am worried about {name}, we had a fight.",
)


class Person:
    def __init__(self, stack, number, seed):
        self._stack = stack
        self._random = Random(f"{seed}:{number}")
        self.client = stack.new_user(f"User {number}")
        self.acknowledged = {}
        self.answered_at = []
        self.refusals = Counter()
        self._items, self._reminders = [], []

    def talk(self, keep_going, pause):
        while keep_going():
            body = self._next_message()
            self.acknowledged[body["message"]] = self._send(body, key=f"key-{len(self.acknowledged)}")
            self.answered_at.append(time.monotonic())
            time.sleep(pause * self._random.uniform(0.5, 1.5))

    def reminders_delivered(self):
        return len([turn for turn in self.client.items("/turns") if turn["origin"] == "reminder"]) >= len(
            self._reminders
        )

    def problems(self):
        turns = self.client.items("/turns")
        said = Counter(turn["content"] for turn in turns if turn["role"] == "user")
        by_id = {turn["id"]: turn for turn in turns}
        replies = Counter(turn["reply_to"] for turn in turns if turn["origin"] == "chat")
        items = Counter(item["text"].lower() for note in self.client.items("/notes") for item in note["items"])
        events = " ".join(event["title"] for event in self.client.items("/events"))
        delivered = " ".join(turn["content"] for turn in turns if turn["origin"] == "reminder")
        found = Counter()
        for message, answer in self.acknowledged.items():
            pair = [by_id.get(answer["turn_id"]), by_id.get(answer["reply_id"])]
            found["turn lost or doubled"] += None in pair or said[message] != 1 or replies[answer["turn_id"]] != 1
            for turn in filter(None, pair):
                writes = Counter((write["store"], write["action"], write["target_id"]) for write in turn["writes"])
                found["turn not processed"] += turn["background"] != "done" or turn["reading"] is None
                found["write unapplied"] += any(write["status"] in ("pending", "failed") for write in turn["writes"])
                found["write doubled"] += any(
                    n > 1 for (store, *_), n in writes.items() if store in ("notes", "timeline")
                )
        found["list item lost or doubled"] += sum(items[item] != 1 for item in self._items)
        found["reminder lost or doubled"] += sum(
            (events.count(n), delivered.count(n)) != (1, 1) for n in self._reminders
        )
        return +found

    def _next_message(self):
        name = "".join(self._random.choice("bdfgklmprtvz") + self._random.choice("aiou") for _ in range(4))
        kind = len(self.acknowledged) % 5
        if kind == 1:
            self._items.append(name)
            return {"message": f"Add {name} to my shopping list"}
        if kind == 3:
            # Dated back, so that it is due a few seconds from now, in the thick of the faults.
            self._reminders.append(name.title())
            sent_at = self._stack.now() - timedelta(seconds=55)
            return {"message": f"Remind me in 1 minute to call {name.title()}", "sent_at": sent_at.isoformat()}
        return {"message": self._random.choice(_SMALL_TALK).format(name=name.title())}

    def _send(self, body, key):
        deadline = time.monotonic() + _GIVE_UP_AFTER_SECONDS
        while time.monotonic() < deadline:
            client, status = Client(self._stack.url_of(self._random.choice(APIS)), self.client.key), "no connection"
            with suppress(requests.RequestException):
                response = client.request("POST", "/chat", headers={"Idempotency-Key": key}, json=body)
                if response.ok:
                    return response.json()
                status = response.status_code
            self.refusals[status] += 1
            time.sleep(0.5)
        raise TimeoutError(f"No answer for {_GIVE_UP_AFTER_SECONDS} s; refusals so far: {dict(self.refusals)}")
