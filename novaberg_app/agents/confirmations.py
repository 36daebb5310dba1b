"""What a write did, worded from the row as it is stored."""

import re
from datetime import timedelta
from itertools import islice

from novaberg_app import clock
from novaberg_app.agents.desk import Desk
from novaberg_app.agents.timeline.alarms import alarm_of
from novaberg_app.agents.timeline.occurrences import Occurrence, by_key, occurrences_between, occurrences_of, whole
from novaberg_app.language.requests.words import as_title, has, main_clause
from novaberg_app.store.models.actions import DirectiveRow, EventRow, NoteRow
from novaberg_app.store.models.memory import FactRow
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.store.models.work import PendingWriteRow
from novaberg_app.store.snapshots import assign

_IF_NO_END_IS_KNOWN = timedelta(minutes=30)
_LONGEST_QUOTE = 200


def confirmation(desk: Desk, write: PendingWriteRow) -> str:
    if write.status == "undone":
        return desk.words.say("general.undone")
    if write.status != "applied":
        return desk.words.say("general.failed")
    if write.action == "dismiss":
        return ""
    if write.store == "forgetting":
        return desk.words.say("memory.forgotten")
    return {"facts": _of_fact, "timeline": _of_event, "notes": _of_note, "directives": _of_directive}[write.store](
        desk, write
    )


def occurrence_written(desk: Desk, write: PendingWriteRow) -> Occurrence | None:
    event = desk.db.get(EventRow, write.target_id, populate_existing=True) if write.action != "delete" else None
    if event is None and write.before:
        assign(event := EventRow(), write.before)
    if event is None:
        return None
    if key := write.payload.get("occurrence"):
        return by_key(event, key)
    upcoming = next(occurrences_of(event, desk.at), None) if event.rrule else None
    return Occurrence(event, event.title, upcoming.starts_at, upcoming.ends_at) if upcoming else whole(event)


def _of_event(desk: Desk, write: PendingWriteRow) -> str:
    words, written = desk.words, occurrence_written(desk, write)
    if written is None:
        return words.say("general.undone")
    alarm = alarm_of(written)
    reminds = words.moment(clock.to_local(alarm, desk.zone)) if alarm else None
    values = {"entry": words.entry(written), "title": written.title, "when": words.when(written)}
    changed, reminder = write.payload, written.event.kind == "reminder"
    if write.action == "delete":
        return words.say("event.skipped" if written.key else "event.deleted", **values)
    if write.action == "create" or "starts_at" in changed:
        if reminder:
            return words.say("event.reminder_created", **values)
        known = write.before and write.before["source"] != "implicit"
        key = "moved" if write.action != "create" else "already" if known else "created"
        also = [words.say("event.alarm", when=reminds)] if reminds else []
        return " ".join([words.say(f"event.{key}", **values), *also, *_clashes(desk, written)])
    if snoozed := written.event.snoozed_until if changed.get("snoozed_until") else None:
        return words.say("event.alarm_set", title=written.title, when=words.moment(clock.to_local(snoozed, desk.zone)))
    if "remind_seconds_before" in changed:
        return words.say("event.alarm_set" if reminds else "event.alarm_off", title=written.title, when=reminds)
    return words.say("event.done" if "done" in changed else "event.renamed", **values)


def _clashes(desk: Desk, new: Occurrence) -> list[str]:
    if new.event.all_day or new.event.kind != "appointment":
        return []
    end = new.ends_at or new.starts_at + _IF_NO_END_IS_KNOWN
    near = islice(occurrences_between(desk.db, desk.pair.user_id, new.starts_at - _IF_NO_END_IS_KNOWN, end), 200)
    others = [
        desk.words.entry(old)
        for old in near
        if old.event.id != new.event.id
        and old.event.kind == "appointment"
        and not old.event.all_day
        and (old.ends_at or old.starts_at + _IF_NO_END_IS_KNOWN) > new.starts_at
    ]
    return [desk.words.say("event.clash", entries=desk.words.listed(others[:3]))] if others else []


def _of_note(desk: Desk, write: PendingWriteRow) -> str:
    words, before = desk.words, write.before or {}
    if write.action == "delete":
        return words.say("note.deleted", title=before["title"])
    note = desk.db.get(NoteRow, write.target_id, populate_existing=True)
    if note is None:
        return words.say("general.undone")
    text = note.text if len(note.text) <= _LONGEST_QUOTE else f"{note.text[:_LONGEST_QUOTE]}…"
    items = [item["text"] for item in note.items]
    if write.action == "create":
        key = "list_created" if items else "created" if text else "empty_created"
        return words.say(f"note.{key}", title=note.title, text=text, items=items and words.listed(items))
    if changes := write.payload.get("item_changes"):
        were_there = all(any(item["text"] == each["text"] for item in before["items"]) for each in changes)
        key = {None: "removed", True: "ticked", False: "unticked" if were_there else "added"}[changes[0]["done"]]
        return words.say(f"note.{key}", title=note.title, items=words.listed(each["text"] for each in changes))
    if "title" in write.payload:
        return words.say("note.renamed", old=before["title"], title=note.title)
    return words.say("note.changed", title=note.title, text=text or ", ".join(items))


def _of_fact(desk: Desk, write: PendingWriteRow) -> str:
    fact = desk.db.get(FactRow, write.target_id)
    if fact is None:
        return desk.words.say("general.undone")
    quote = fact.quote
    if has(f"dass {re.escape(quote[:20])}\\w*", desk.db.get_one(TurnRow, write.turn_id).content):
        quote = main_clause(quote)
    return desk.words.say("memory.remembered", text=as_title(quote))


def _of_directive(desk: Desk, write: PendingWriteRow) -> str:
    if write.action == "delete":
        return desk.words.say("directive.deleted", text=(write.before or {})["text"])
    row = desk.db.get(DirectiveRow, write.target_id)
    return desk.words.say("directive.created", text=row.text) if row else desk.words.say("general.undone")
