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
    def __init__(self, stack, number, seed, outside):
        self._stack = stack
        self._random = Random(f"{seed}:{number}")
        self.client = stack.new_user(f"User {number}")
        self.acknowledged = {}
        self.answered_at = []
        self.refusals = Counter()
        self._items, self._reminders = [], []
        self._outside, self._hook = outside, f"/hook/{number}"
        self._taken_back, self._forgotten, self._gone = [], [], set()
        self.actions = Counter()
        self.client.post("/channels", kind="webhook", url=outside.url + self._hook)
        self._refresh = f"/calendars/{self.client.post('/calendars', url=f'{outside.url}/calendar')['id']}/refresh"

    def talk(self, keep_going, pause):
        while keep_going():
            body = self._next_message()
            self._say(body)
            self._think_again(body["message"])
            time.sleep(pause * self._random.uniform(0.5, 1.5))

    def reminders_delivered(self):
        rung = {turn["id"] for turn in self.client.items("/turns") if turn["origin"] == "reminder"}
        return len(rung) >= len(self._reminders) and rung <= self._outside.delivered[self._hook]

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
            if message in self._gone:
                found["edited or forgotten turn still there"] += said[message]
                continue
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
        found["undone item still there"] += sum(items[item] for item in self._taken_back)
        archive = self.client.request("GET", "/export").text.lower()
        found["forgotten word still there"] += sum(name in archive for name in self._forgotten)
        self.client.post(self._refresh)
        shifts = sorted(event["title"] for event in self.client.items("/events") if event["calendar_id"])
        found["subscribed event lost or doubled"] += shifts != sorted(self._outside.titles())
        return +found

    def _say(self, body):
        headers = {"Idempotency-Key": f"key-{len(self.acknowledged)}"}
        self.acknowledged[body["message"]] = self._send("POST", "/chat", headers=headers, json=body).json()
        self.answered_at.append(time.monotonic())

    def _think_again(self, message):
        """Now and then undo or edit the last message, forget it, or refresh the calendar."""
        answer, chance = self.acknowledged[message], self._random.random()
        if message.startswith("Add") and chance < 0.4 and answer["actions"]:
            self._taken_back.append(self._items.pop())
            if chance < 0.2:
                self.actions["undo"] += 1
                self._send("POST", f"/writes/{answer['actions'][0]['write_id']}/undo", done_before=409)
            else:
                self.actions["edit"] += 1
                self._gone.add(message)
                self._items.append(name := self._new_name())
                self._say({"message": f"Add {name} to my shopping list", "replaces": answer["turn_id"]})
        elif not message.startswith(("Add", "Remind")) and chance < 0.15:
            self.actions["forget"] += 1
            self._gone.add(message)
            self._forgotten.append(self._name)
            self._send("DELETE", f"/turns/{answer['turn_id']}", done_before=404)
        elif chance > 0.9:
            self.actions["refresh"] += 1
            self._send("POST", self._refresh)

    def _new_name(self):
        self._name = "".join(self._random.choice("bdfgklmprtvz") + self._random.choice("aiou") for _ in range(5))
        return self._name

    def _next_message(self):
        name = self._new_name()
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

    def _send(self, method, path, done_before=None, **options):
        """`done_before` is the status that a repeat gets when the first answer was lost."""
        deadline = time.monotonic() + _GIVE_UP_AFTER_SECONDS
        while time.monotonic() < deadline:
            client, status = Client(self._stack.url_of(self._random.choice(APIS)), self.client.key), "no connection"
            with suppress(requests.RequestException):
                response = client.request(method, path, **options)
                if response.ok or response.status_code == done_before:
                    return response
                status = response.status_code
            self.refusals[status] += 1
            time.sleep(0.5)
        raise TimeoutError(f"No answer for {_GIVE_UP_AFTER_SECONDS} s; refusals so far: {dict(self.refusals)}")
