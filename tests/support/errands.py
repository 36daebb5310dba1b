"""Plays everyday errands against the running service, and judges what is stored afterwards."""

import json
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

ERRANDS = Path(__file__).parents[2] / "benchmarks" / "data" / "errands.jsonl"
YES = {"en": "yes", "de": "ja"}


@dataclass
class Played:
    transcript: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    wrong: list[str] = field(default_factory=list)
    """Rows that nobody asked for, or not like this."""
    asked: bool = False
    planned: bool = False

    @property
    def is_right(self):
        return not self.missing and not self.wrong


def read_errands(text):
    return [json.loads(line) for line in text.splitlines() if line.strip()]


def send(user, errand):
    """Send the messages, with one yes if Nova asks about a real errand. Returns what happened, and the answers."""
    played, answers, messages = Played(), [], list(errand["messages"])
    while messages:
        at = datetime.fromisoformat(errand["sent_at"]) + timedelta(seconds=5 * len(answers))
        answers.append(answer := user.chat(message := messages.pop(0), sent_at=at.isoformat()))
        played.transcript += [f"> {message}", answer["reply"]]
        played.planned |= any(step["node"] == "planner" and step["llm_calls"] for step in answer["trace"])
        if (answer["awaiting"] or {}).get("expects") == "yes_or_no" and not played.asked:
            played.asked = True
            messages[:0] = [] if errand["nothing"] else [YES[errand["language"]]]
    return played, answers


def judge(user, errand, played, answers):
    """Fill in what is missing and wrong. Background work has to be over."""
    events, notes = user.items("/events"), user.items("/notes")
    if errand["nothing"]:
        played.wrong = [str(each) for answer in answers for each in answer["actions"] if each["action"] != "read"]
        return played
    items = [item["text"].casefold() for note in notes for item in note["items"] if not item["done"]]
    texts = [note["text"].casefold() for note in notes if note["text"]]
    held = [*items, *texts, *(event["title"].casefold() for event in events)]
    played.wrong += [text for text in held if any(word.casefold() in text for word in errand["absent"])]
    for wanted in errand["events"]:
        if found := next((event for event in events if _fits(wanted, event)), None):
            events.remove(found)
        elif not any(_rings_as(wanted, event) for event in user.items("/events")):
            played.missing.append(str(wanted))
    played.wrong += [f"{event['title']} {event['starts_at']} {event['rrule'] or ''}" for event in events]
    for word in errand["items"]:
        if found := next((item for item in items if word.casefold() in item), None):
            items.remove(found)
        elif not any(word.casefold() in text for text in texts):
            played.missing.append(word)
    played.missing += [word for word in errand["reply_has"] if word.casefold() not in answers[-1]["reply"].casefold()]
    done = {f"{each['store']}.{each['action']}" for answer in answers for each in answer["actions"]}
    played.missing += [write for write in errand.get("did", ()) if write not in done]
    return played


def _rings_as(wanted, event):
    """A reminder of an appointment may be that appointment's alarm."""
    return wanted.get("rings") and (event["remind_at"] or "").startswith(wanted["starts"])


def _fits(wanted, event):
    return (
        wanted["word"].casefold() in event["title"].casefold()
        and event["starts_at"].startswith(wanted["starts"])
        and wanted.get("rrule", "") in (event["rrule"] or "")
        and (not wanted.get("rings") or event["kind"] == "reminder" or event["remind_at"] is not None)
    )
