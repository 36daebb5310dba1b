"""The undo contract, over all stores: it reverses that write alone, keeps later edits, and says when it could not."""

from uuid import UUID

import pytest
from sqlalchemy import select

from novaberg_app import clock
from novaberg_app.agents.capabilities import CAPABILITIES
from novaberg_app.domain.write import Write
from novaberg_app.store.characters import find_pair
from novaberg_app.store.dispatcher import propose
from novaberg_app.store.models.actions import DirectiveRow, EventRow
from novaberg_app.store.models.facts import FactRow
from novaberg_app.store.models.inner_life import GoalRow
from novaberg_app.store.models.memory import MemoryRow
from novaberg_app.store.models.notes import NoteRow
from novaberg_app.store.snapshots import snapshot
from novaberg_app.store.turns import add_turn

TABLES = {"notes": NoteRow, "timeline": EventRow, "directives": DirectiveRow, "goals": GoalRow, "facts": FactRow}
TABLES |= {"kzg": MemoryRow, "memories": MemoryRow}
AT = "2093-03-16T09:00:00+00:00"
LATER, LATEST, SECOND = "2093-03-16T11:00:00+00:00", "2093-03-16T13:00:00+00:00", "2093-03-23T09:00:00"


def items(*texts):
    return [{"text": text.rstrip("+"), "done": text.endswith("+")} for text in texts]


def change(**payload):
    return "update", payload


def each_item(**done):
    return change(item_changes=[{"text": text, "done": value} for text, value in done.items()])


LIST = "create", {"title": "Shopping", "items": items("milk", "eggs")}
NOTE = "create", {"title": "Garage", "text": "Code 4711"}
EVENT = "create", {"title": "Vet", "starts_at": AT, "timezone": "UTC", "remind_seconds_before": None}
SERIES = "create", EVENT[1] | {"rrule": "freq=weekly"}
ORDER = "create", {"text": "No emoji"}
GOAL = "create", {"text": "Learn about bees", "emotion": "joy", "motivation": 0.5, "horizon": "mid", "origin": "user"}
FACT = "create", {"subject": "user", "attribute": "pet", "value": "cat", "quote": "a cat", "at": AT, "seq": 1}
GIST = "keep", {"text": "Sam keeps bees", "salience": 0.5, "speaker": "user", "emotion": None, "at": AT}
DELETE = "delete", {}
GONE, REFUSED = "gone", "refused"

# The store, the writes before, the write to undo, the writes after it, and what is then stored.
CASES = [
    ("notes", [], LIST, [], GONE),
    ("notes", [], LIST, [each_item(tea=False)], {"items": items("tea")}),
    ("notes", [], LIST, [change(title="Market")], {"title": "Market", "items": []}),
    ("notes", [], LIST, [DELETE], GONE),
    ("notes", [], NOTE, [change(text="Code 4711\nKey under the pot")], {"text": "Key under the pot"}),
    ("notes", [], NOTE, [change(text="Code 47110")], REFUSED),
    ("notes", [NOTE], change(text="Code 4711\nA"), [change(text="Code 4711\nA\nB")], {"text": "Code 4711\nB"}),
    ("notes", [LIST], change(title="M"), [each_item(tea=False)],
     {"title": "Shopping", "items": items("milk", "eggs", "tea")}),
    ("notes", [LIST], change(title="Market"), [change(title="Aldi")], REFUSED),
    ("notes", [LIST], change(items=items("soy", "eggs")), [each_item(soy=True, tea=False)],
     {"items": items("milk+", "eggs", "tea")}),
    ("notes", [LIST], each_item(milk=None), [each_item(eggs=True)], {"items": items("milk", "eggs+")}),
    ("notes", [LIST], each_item(milk=None), [each_item(milk=True)], {"items": items("eggs", "milk+")}),
    ("notes", [LIST], each_item(milk=True), [each_item(milk=None)], REFUSED),
    ("notes", [LIST], each_item(tea=False), [DELETE], REFUSED),
    ("notes", [LIST], DELETE, [], {"items": items("milk", "eggs")}),
    ("timeline", [], SERIES, [], GONE),
    ("timeline", [], EVENT, [change(location="High Street")], REFUSED),
    ("timeline", [EVENT], change(starts_at=LATER), [change(title="Dog")], {"title": "Dog", "starts_at": AT}),
    ("timeline", [EVENT], change(starts_at=LATER), [change(starts_at=LATEST)], REFUSED),
    ("timeline", [EVENT], ("update", {"remind_seconds_before": 60}, "commitment"), [], {"next_alarm_at": None}),
    ("timeline", [], (*EVENT, "implicit"), [change(title="Dog")], REFUSED),
    ("timeline", [SERIES], ("delete", {"occurrence": SECOND}), [change(title="Dog")], {"exceptions": {}}),
    ("timeline", [SERIES], change(occurrence=SECOND, starts_at=LATER), [], {"exceptions": {}}),
    ("timeline", [SERIES], change(occurrence=SECOND, starts_at=LATER), [("delete", {"occurrence": SECOND})], REFUSED),
    ("timeline", [SERIES], DELETE, [], {"rrule": "FREQ=WEEKLY"}),
    ("directives", [], ORDER, [], GONE),
    ("directives", [], ORDER, [change(text="Few emoji")], REFUSED),
    ("directives", [ORDER], DELETE, [], {"text": "No emoji"}),
    ("goals", [], GOAL, [], GONE),
    ("goals", [GOAL], change(motivation=0.9), [change(text="Bees")], {"text": "Bees", "motivation": 0.5}),
    ("facts", [], FACT, [], GONE),
    ("facts", [], FACT, [FACT], {"value": "cat"}),
    ("facts", [], FACT, [change(value="dog")], REFUSED),
    ("kzg", [], GIST, [], GONE),
    ("kzg", [], GIST, [GIST], {"text": "Sam keeps bees"}),
    ("memories", [], ("create", {"text": "Sam keeps bees"}), [], REFUSED),
]  # fmt: skip


def apply(stack, user, store, target, action, payload, source="explicit"):
    """Writes from a turn of its own. Gives the ids of the write and of its row."""
    with stack.services.database.transaction() as db:
        pair = find_pair(db, UUID(user.id))
        turn = add_turn(db, pair, "user", "Please do", clock.now())
        if action == "create" and store in ("directives", "goals"):
            payload = payload | {"character_id": pair.id}
        target = None if action in ("create", "keep") else target
        write = propose(db, Write(store, action, payload, source, target), pair.user_id, pair.id, turn.id)
    stack.services.dispatcher.dispatch(pair.user_id)
    with stack.services.database.transaction() as db:
        write = db.get_one(type(write), write.id)
        assert write.status == "applied", write.reason
        return write.id, write.target_id


def stored(stack, store, id):
    with stack.services.database.transaction() as db:
        row = db.scalar(select(TABLES[store]).where(TABLES[store].id == id))
        shown = row and snapshot(row)
    if shown and store == "notes":
        shown["items"] = [{"text": item["text"], "done": item["done"]} for item in shown["items"]]
    return shown


def test_the_cases_cover_every_declared_store():
    declared = {store.name for capability in CAPABILITIES.values() for store in capability.stores(None)}
    # A correction has no row of its own; test_knowing.py takes one back. People are changed only by hand.
    assert declared - {"amendments", "people"} <= {case[0] for case in CASES}


@pytest.mark.parametrize(("store", "earlier", "write", "later", "expected"), CASES)
def test_undo_reverses_that_write_alone_or_refuses(stack, user, store, earlier, write, later, expected):
    target, ids = None, []
    for step in (*earlier, write, *later):
        write_id, target = apply(stack, user, store, target, *step)
        ids.append(write_id)
    before = stored(stack, store, target)
    response = user.request("POST", f"/writes/{ids[len(earlier)]}/undo")
    after = stored(stack, store, target)
    if expected == REFUSED:
        assert (response.status_code, after) == (409, before)
    else:
        assert (response.status_code, response.json()["status"]) == (200, "undone")
        assert (after and {name: after[name] for name in expected}) == (None if expected == GONE else expected)


def test_a_forgetting_cannot_be_undone(stack, user):
    write_id, _ = apply(stack, user, "forgetting", None, "delete", {})
    response = user.request("POST", f"/writes/{write_id}/undo")
    assert response.status_code == 409
    assert "forgotten" in response.json()["error"]["message"]


def test_editing_the_message_that_began_a_list_keeps_later_items(user):
    first = user.chat("Put milk on my shopping list")
    (note,) = user.items("/notes")
    user.patch(f"/notes/{note['id']}", items=[*note["items"], *items("tea")])
    user.chat("Put bread on my shopping list", replaces=first["turn_id"])
    assert [[item["text"].lower() for item in each["items"]] for each in user.items("/notes")] == [["tea", "bread"]]


@pytest.mark.parametrize(("edited", "words"), [(False, "I've taken that back."), (True, "I can't take that back")])
def test_in_chat_she_says_whether_she_could_undo(user, edited, words):
    (action,) = user.chat("Remind me tomorrow at 9 to call the bank")["actions"]
    if edited:
        user.patch(f"/events/{action['id']}", title="Call the bank about the card")
    assert user.chat("Undo")["reply"].startswith(words)
    assert len(user.items("/events")) == edited


def test_undo_reaches_past_a_message_that_only_read(user):
    for message in (
        "Put milk on my shopping list",
        "Add eggs to my shopping list",
        "What's on my shopping list?",
        "undo",
    ):
        user.chat(message)
    assert [item["text"] for item in user.items("/notes")[0]["items"]] == ["milk"]
