"""Users who share a note, and two of them changing it at once."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor
from uuid import UUID

from novaberg_app import clock
from novaberg_app.domain.write import Write
from novaberg_app.store.characters import find_pair
from novaberg_app.store.dispatcher import propose
from novaberg_app.store.turns import add_turn


def share(owner, *guests, title="Shopping list", items=(), **more):
    """Return the path of a new note that all of them have."""
    path = f"/notes/{owner.post('/notes', title=title, items=[{'text': text} for text in items], **more)['id']}"
    for guest in guests:
        guest.post("/notes/join", code=owner.post(f"{path}/invitations")["code"])
    return path


def listed(user, path):
    """The items' texts, with a + after the ticked ones."""
    return [item["text"] + "+" * item["done"] for item in user.get(path)["items"]]


def item_path(user, path, text):
    return next(f"{path}/items/{item['id']}" for item in user.get(path)["items"] if item["text"] == text)


def member_path(user, path, name):
    return next(f"{path}/members/{each['id']}" for each in user.items(f"{path}/members") if each["name"] == name)


def write_as_in_chat(stack, user, path, **payload):
    """Change the note from a turn, through the Dispatcher. Return the path that undoes it."""
    with stack.services.database.transaction() as db:
        pair = find_pair(db, UUID(user.id))
        turn = add_turn(db, pair, "user", "Please do", clock.now())
        write = Write("notes", "update", payload, target_id=UUID(path.rpartition("/")[2]))
        write_id = propose(db, write, pair.user_id, pair.id, turn.id).id
    stack.services.dispatcher.dispatch(pair.user_id)
    return f"/writes/{write_id}/undo"


def race(stack, members, path, rounds, seed=0):
    """Both members add, tick and undo in step, each tick on the other's newest item or on one that both tick.

    Return what differs from the list that their answers promise, and the number of changes that they made.
    """
    together, ids = threading.Barrier(2, timeout=120), {}

    def work(me):
        user, chance, expected, changes = members[me], random.Random(seed * 2 + me), {}, 0
        for number in range(rounds):
            together.wait()
            ids[number, me] = user.post(f"{path}/items", text=f"kept {number} {me}")["id"]
            undo_addition = write_as_in_chat(
                stack, user, path, item_changes=[{"text": f"regretted {number} {me}", "done": False}]
            )
            together.wait()
            whose = 0 if number % 3 == 0 else 1 - me
            text = f"kept {number} {whose}"
            tick = {"id": ids[number, whose], "text": text, "done": True}
            undo_tick = write_as_in_chat(stack, user, path, item_changes=[tick])
            regrets = chance.random() < 0.5
            status = user.request("POST", undo_tick).status_code if regrets else None
            assert status in (None, 200, 409), status
            user.post(undo_addition)
            # A tick stands unless its own undo was accepted.
            expected.setdefault(f"kept {number} {me}", False)
            expected[text] = status != 200
            changes += 4 + regrets
        return expected, changes

    def work_or_give_up(me):
        try:
            return work(me)
        except BaseException:
            together.abort()
            raise

    with ThreadPoolExecutor(2) as pool:
        (first, some), (second, more) = pool.map(work_or_give_up, (0, 1))
    promised = sorted(text + "+" * (first.get(text) or second.get(text, False)) for text in first | second)
    seen = [sorted(listed(user, path)) for user in members]
    return [set(each) ^ set(promised) or "doubles" for each in seen if each != promised], some + more
