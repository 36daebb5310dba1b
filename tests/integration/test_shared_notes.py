"""A note with members: joining, changing it together, and going without taking anything from the others."""

import json
from concurrent.futures import ThreadPoolExecutor
from uuid import UUID, uuid4

import pytest
import requests
from sqlalchemy import func, update

from novaberg_app.store.models.notes import InvitationRow
from novaberg_app.store.models.work import PendingWriteRow
from tests.support.client import Client, events_of
from tests.support.sharing import item_path, listed, member_path, race, share, write_as_in_chat
from tests.support.stack import ADMIN_KEY


@pytest.fixture
def kim(stack):
    return stack.new_user("Kim")


def refusal(user, method, path, **body):
    response = user.request(method, path, json=body or None)
    return response.status_code, response.json()["error"]["code"]


def authors(user, path):
    return [item["added_by"] and item["added_by"]["name"] for item in user.get(path)["items"]]


def found(user, words):
    return [hit["text"] for hit in user.items("/recall", q=words, kind="note")]


def imported(user, archive):
    user.request("POST", "/import", files={"file": json.dumps(archive).encode()}).raise_for_status()


def test_a_code_works_once_however_it_is_typed(stack, user, kim):
    path = share(user, items=["milk"])
    invitation = user.post(f"{path}/invitations")
    assert refusal(user, "POST", "/notes/join", code=invitation["url"]) == (409, "already_member")
    note = kim.post("/notes/join", code=f" {invitation['code'].lower().replace('-', ' ')} ")
    assert [(each["name"], each["owner"], each["you"]) for each in note["members"]] == [
        ("Sam", True, False),
        ("Kim", False, True),
    ]
    assert refusal(stack.new_user("Lu"), "POST", "/notes/join", code=invitation["code"]) == (404, "unknown_invitation")


def test_of_two_who_take_one_code_at_once_one_joins(stack, user, kim):
    path = share(user)
    code = user.post(f"{path}/invitations")["code"]
    with ThreadPoolExecutor(2) as pool:
        tries = pool.map(lambda each: each.request("POST", "/notes/join", json={"code": code}), (kim, stack.new_user()))
    assert sorted(each.status_code for each in tries) == [200, 404]
    assert len(user.get(path)["members"]) == 2


def test_a_withdrawn_or_expired_code_is_refused(stack, user, kim):
    path = share(user)
    withdrawn, expired = user.post(f"{path}/invitations"), user.post(f"{path}/invitations")
    user.delete(f"/invitations/{withdrawn['id']}")
    assert [(each["id"], "code" in each) for each in user.items("/invitations")] == [(expired["id"], False)]
    with stack.services.database.transaction() as db:
        db.execute(update(InvitationRow).where(InvitationRow.id == UUID(expired["id"])).values(expires_at=func.now()))
    for invitation in (withdrawn, expired):
        assert refusal(kim, "POST", "/notes/join", code=invitation["code"]) == (404, "unknown_invitation")


def test_only_the_admins_invitation_opens_an_account(stack, user):
    path, nobody = share(user, items=["milk"]), Client(stack.url, "")
    plain = user.post(f"{path}/invitations")["code"]
    assert refusal(nobody, "POST", "/invitations/sign-up", code=plain, name="Lu") == (403, "needs_an_account")
    for inviting in (f"{path}/invitations", "/invitations"):
        assert refusal(user, "POST", inviting, admin_key="a guess") == (403, "wrong_admin_key")
        code = user.post(inviting, admin_key=ADMIN_KEY)["code"]
        token = nobody.post("/invitations/sign-up", code=code, name="Lu")["url"].rpartition("=")[2]
        with requests.Session() as browser:
            browser.post(f"{stack.url}/api/v1/session", json={"token": token}, headers={"X-Novaberg-Page": "1"})
            assert len(browser.get(f"{stack.url}/api/v1/notes").json()["items"]) == (inviting != "/invitations")
        assert refusal(nobody, "POST", "/invitations/sign-up", code=code, name="Mo") == (404, "unknown_invitation")


def test_items_are_changed_one_by_one_and_say_whose_words_they_are(user, kim):
    path = share(user, kim, items=["milk", "eggs", "rice"])
    second_milk = kim.post(f"{path}/items", text="milk")
    kim.patch(f"{path}/items/{second_milk['id']}", done=True)
    kim.patch(item_path(kim, path, "eggs"), text="six eggs")
    kim.delete(rice := item_path(kim, path, "rice"))
    assert (listed(user, path), authors(user, path)) == (["milk", "six eggs", "milk+"], ["Sam", "Kim", "Kim"])
    assert refusal(user, "PATCH", rice, done=True) == (404, "item_gone")


@pytest.mark.parametrize("fields", [("text", "done"), ("id", "text", "done", "added_by")])
def test_a_program_that_replaces_all_items_keeps_their_ids_and_authors(user, kim, fields):
    path = share(user, kim, items=["milk", "eggs"])
    before = kim.get(path)["items"]
    milk, eggs = seen = [{name: item[name] for name in fields} for item in before]
    forged = {"text": "tea", "added_by": before[0]["added_by"]}
    after = kim.patch(path, items=[eggs, milk | {"done": True}, forged], expected={"items": seen})["items"]
    assert [item["id"] for item in after[:2]] == [item["id"] for item in reversed(before)]
    assert (listed(user, path), authors(user, path)) == (["eggs", "milk+", "tea"], ["Sam", "Sam", "Kim"])
    assert refusal(user, "PATCH", path, items=[], expected={"items": seen}) == (409, "stale")


@pytest.mark.parametrize(
    ("mine", "theirs", "status", "left"),
    [
        ({"tea": False}, {"milk": True}, 200, ["milk+"]),
        ({"tea": False}, {"tea": True}, 409, ["milk", "tea+"]),
        ({"tea": False}, {"tea": False}, 409, ["milk", "tea"]),
        ({"tea": False, "jam": False}, {"jam": True}, 200, ["milk", "jam+"]),
        ({"milk": True}, {"milk": True}, 409, ["milk+"]),
        ({"milk": None}, {"tea": False}, 200, ["milk", "tea"]),
    ],
)
def test_an_undo_never_takes_back_another_members_change(stack, user, kim, mine, theirs, status, left):
    path = share(user, kim, items=["milk"])
    undo, _ = (
        write_as_in_chat(stack, who, path, item_changes=[{"text": text, "done": done} for text, done in each.items()])
        for who, each in ((user, mine), (kim, theirs))
    )
    assert (user.request("POST", undo).status_code, listed(kim, path)) == (status, left)


def test_a_write_from_before_items_had_ids_is_still_undone(stack, user):
    path = share(user, items=["soy", "tea"])
    undo = write_as_in_chat(stack, user, path, title="Shopping list")
    as_released = {
        "payload": {"items": [{"text": "soy", "done": False}]},
        "before": {"items": [{"text": "milk", "done": False}]},
    }
    with stack.services.database.transaction() as db:
        db.execute(update(PendingWriteRow).where(PendingWriteRow.id == UUID(undo.split("/")[2])).values(as_released))
    user.post(undo)
    assert listed(user, path) == ["milk", "tea"]


def test_two_members_add_tick_and_undo_at_once_and_nothing_is_lost(stack, user, kim):
    differences, changes = race(stack, (user, kim), share(user, kim), rounds=6)
    assert (differences, changes >= 48) == ([], True)


def test_lines_that_two_members_append_both_stay(stack, user, kim):
    path = share(user, kim, text="Code 4711")
    undo = write_as_in_chat(stack, user, path, append="Key under the pot")
    write_as_in_chat(stack, kim, path, append="Bins on Monday")
    user.post(undo)
    assert user.get(path)["text"] == "Code 4711\nBins on Monday"


def test_recall_follows_the_list_for_every_member(user, kim):
    filler = [f"screws of size {number}" for number in range(40)]
    path = share(user, kim, title="Errands", items=["pick up the dog from the vet", *filler])
    kim.post(f"{path}/items", text="saffron")
    for member in (user, kim):
        assert "saffron" in found(member, "saffron")[0]
        assert "dog" in found(member, "Hund vom Tierarzt abholen")[0]
    user.delete(item_path(user, path, "saffron"))
    assert "saffron" not in str(found(kim, "saffron"))


def test_a_change_and_a_removal_are_announced_to_the_member(user, kim):
    path = share(user, kim)
    with kim.request("GET", "/stream", params={"changes": True}, stream=True) as stream:
        changes = (data["changed"] for name, data, _ in events_of(stream) if name == "change")
        # The first notice may be the one that a new connection sends.
        for change in (lambda: user.post(f"{path}/items", text="tea"),) * 2:
            change()
            assert next(each for each in changes if {"notes", "anything"} & set(each))
        user.delete(member_path(user, path, "Kim"))
        assert next(each for each in changes if "notes" in each)


@pytest.mark.parametrize("way", ["leaving", "deleting the note", "erasing the account"])
def test_the_owner_goes_and_takes_nothing_along(stack, user, kim, way):
    lu = stack.new_user("Lu")
    path = share(user, kim, lu, items=["saffron"])
    code = user.post(f"{path}/invitations")["code"]
    user.delete({"leaving": member_path(user, path, "Sam"), "deleting the note": path}.get(way, "/me"))
    assert [(each["name"], each["owner"]) for each in lu.get(path)["members"]] == [("Kim", True), ("Lu", False)]
    assert (listed(kim, path), authors(kim, path)) == (["saffron"], [None])
    assert all("saffron" in found(each, "saffron")[0] for each in (kim, lu))
    assert refusal(stack.new_user(), "POST", "/notes/join", code=code) == (404, "unknown_invitation")


def test_an_owner_erases_their_account_while_another_member_writes(stack, user):
    for _ in range(4):
        owner = stack.new_user("Kim")
        path = share(owner, user)
        with ThreadPoolExecutor(4) as pool:
            work = [pool.submit(user.post, f"{path}/items", text=text) for text in "abc"]
            work.append(pool.submit(owner.delete, "/me"))
        assert [each.exception() for each in work] == [None] * 4
        assert sorted(listed(user, path)) == ["a", "b", "c"]


def test_two_members_erase_their_accounts_at_once(stack, user):
    for _ in range(6):
        both = stack.new_user("Kim"), stack.new_user("Lu")
        paths = [share(owner, guest, user, items=["tea"]) for owner, guest in (both, both[::-1])]
        with ThreadPoolExecutor(2) as pool:
            assert [*pool.map(lambda each: each.request("DELETE", "/me").status_code, both)] == [204, 204]
        for path in paths:
            assert [(each["name"], each["owner"]) for each in user.get(path)["members"]] == [("Sam", True)]
            assert listed(user, path) == ["tea"]


def test_a_guest_who_erases_their_account_leaves_their_items(user, kim):
    path = share(user, kim)
    kim.post(f"{path}/items", text="tea")
    kim.delete("/me")
    assert (listed(user, path), len(user.get(path)["members"])) == (["tea"], 1)
    assert refusal(user, "DELETE", member_path(user, path, "Sam")) == (409, "last_member")


def test_only_the_owner_removes_and_the_removed_have_no_way_back(stack, user, kim):
    path = share(user, kim)
    undo = write_as_in_chat(stack, kim, path, item_changes=[{"text": "saffron", "done": False}])
    codes = [each.post(f"{path}/invitations")["code"] for each in (user, kim)]
    assert refusal(kim, "DELETE", member_path(kim, path, "Sam")) == (403, "only_the_owner")
    user.delete(member_path(user, path, "Kim"))
    assert [kim.request("POST", "/notes/join", json={"code": code}).status_code for code in codes] == [404, 404]
    assert (kim.request("POST", undo).status_code, found(kim, "saffron")) == (409, [])
    assert listed(user, path) == ["saffron"]


def test_an_archive_brings_a_private_copy_and_never_the_membership(stack, user, kim):
    path = share(user, kim, items=["milk"])
    kim.post(f"{path}/items", text="tea", done=True)
    archive = kim.get("/export")
    assert user.id not in json.dumps(archive)
    imported(kim, archive)
    assert len(kim.items("/notes")) == 1
    kim.delete(path)
    user.post(f"{path}/items", text="saffron")
    for importer in (kim, kim, stack.new_user("Kim")):
        imported(importer, archive)
        (copy,) = (f"/notes/{note['id']}" for note in importer.items("/notes"))
        assert (listed(importer, copy), authors(importer, copy)) == (["milk", "tea+"], [None, "Kim"])
        assert found(importer, "milk")[0].startswith("From a shared note")
    assert (listed(user, path), len(user.get(path)["members"])) == (["milk", "tea+", "saffron"], 1)


def test_an_edited_archive_reaches_nobodys_note(stack, user, kim):
    private, shared = share(user, title="Diary", items=["secret"]), share(user, kim, items=["milk"])
    write_as_in_chat(stack, kim, shared, title="Shopping list")
    archive, sam = kim.get("/export"), kim.get(shared)["members"][0]["id"]
    (write,), (note,) = archive["writes"], archive["notes"]
    private_id, planted_id = private.rpartition("/")[2], str(uuid4())
    item = {"id": str(uuid4()), "text": "I owe Kim", "done": False, "added_by": sam, "changed_by": sam}
    planted = {"id": planted_id, "user_id": user.id, "title": "Planted", "text": "", "items": []}
    steps = [{"was": item, "became": None, "place": 0, "twin": False}]
    edits = [
        {"target_id": private_id, "payload": {"title": "Diary"}, "before": {"title": "Mine now"}},
        {"target_id": private_id, "action": "delete", "before": planted | {"id": private_id}},
        {"target_id": planted_id, "action": "delete", "before": planted},
        {"payload": {"steps": steps, "items": []}, "before": {"items": [item]}},
    ]
    archive["writes"] = [write | {"id": str(uuid4())} | edit for edit in edits]
    archive["notes"] = [note | {"id": private_id}]
    archive["note_members"] = [{"id": str(uuid4()), "note_id": private_id}]
    imported(kim, archive)
    assert [kim.request("POST", f"/writes/{each['id']}/undo").status_code for each in archive["writes"]] == [
        409, 409, 200, 200,
    ]  # fmt: skip
    assert kim.request("GET", private).status_code == 404
    assert [each["title"] for each in user.items("/notes")] == ["Shopping list", "Diary"]
    assert authors(user, shared) == ["Kim", "Sam"]


def test_over_mcp_items_are_changed_one_by_one_and_no_list_is_guessed(stack, user, kim):
    def notes(**arguments):
        call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "notes", "arguments": arguments}}
        headers = {"Authorization": f"Bearer {user.key}"}
        return requests.post(f"{stack.url}/mcp", json=call, headers=headers, timeout=120).json()["result"]

    path = share(kim, user, items=["milk", "eggs", "rice"])
    rice = kim.get(path)["items"][2]["id"]
    notes(title="shopping list", items=["Milk", "tea"], tick=["Eggs"], remove=[rice])
    assert (listed(kim, path), authors(kim, path)) == (["milk", "eggs+", "tea"], ["Kim", "Kim", "Sam"])
    assert notes(title="shopping list", tick=["jam"])["content"][0]["text"].startswith("tick.0: The list has no such")
    share(user)
    assert notes(title="shopping list", items=["a present for Kim"])["isError"]
    notes(id=path.rpartition("/")[2], untick=["eggs"])
    assert listed(kim, path) == ["milk", "eggs", "tea"]
