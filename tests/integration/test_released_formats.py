"""What users stored with a released version opens, whole, in this one."""

import json
import re
from datetime import datetime

import pytest

from novaberg_app.embedded import backup
from novaberg_app.settings import Settings
from tests.support.client import Client
from tests.support.memory import is_restating, restate_as
from tests.support.release_fixture import FIXTURES
from tests.support.stack import STEADY, Stack

# They change with the seconds that a test takes: a memory fades, or is promoted.
FADING = ("weight", "motivation", "layer", "expires_at")
# Reading a turn again adds to these.
GROWING = ("writes",)
# What a model would make of the messages whose facts were kept, unpinned, edited or deleted.
RESTATED = {
    "Tromsø": ["Ida lives in Tromsø."],
    "Brightline": ["I work at Brightline."],
    "30": ["I am 30."],
    "Pixel": ["Pixel is my dog."],
}


@pytest.fixture(scope="module", params=sorted(FIXTURES.iterdir()), ids=lambda folder: folder.name)
def release(request, servers):
    folder, database = request.param, servers.new_database()
    expected = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
    backup.restore(Settings(database_url=database, cache=Settings.from_env().cache), folder / "database.dump")
    with Stack(servers, ("api",), database_url=database) as stack:
        stack.set_clock(datetime.fromisoformat(expected["at"]))
        restate_as(stack.model, **RESTATED)
        stack.start(*STEADY[1:])
        Client(stack.url, expected["key"]).settle()
        yield stack, folder, expected


def holds(shown, expected):
    """Later releases may add fields. Ids differ between accounts."""
    if isinstance(expected, dict):
        kept = {name: shown[name][: len(expected[name])] for name in GROWING if name in expected}
        return all(name in FADING or holds((shown | kept).get(name), value) for name, value in expected.items())
    if isinstance(expected, list):
        return len(shown) == len(expected) and all(any(holds(each, one) for each in shown) for one in expected)
    return shown == expected or all(re.fullmatch(r"[0-9a-f-]{36}", str(id)) for id in (shown, expected))


def assert_whole(user, expected):
    for path, items in expected["lists"].items():
        assert holds(user.items(path), items), path
    assert "Tromsø" in user.items("/recall", q="Where does my sister live?")[0]["text"]
    assert user.chat("Hello again")["reply"]


def test_the_database_opens(release):
    stack, _, expected = release
    assert_whole(Client(stack.url, expected["key"]), expected)


def test_the_upgrade_gives_new_appointments_the_default_alarm_and_leaves_stored_ones_alone(release):
    stack, _, expected = release
    user = Client(stack.url, expected["key"])
    assert user.get("/me")["default_alarm_minutes"] == 30
    new = user.post("/events", title="Vet", starts_at="2093-03-12T14:00")
    user.delete(f"/events/{new['id']}")
    user.patch("/me", default_alarm_minutes=5)
    assert new["remind_minutes_before"] == 30
    assert holds(user.items("/events"), expected["lists"]["/events"])


def test_the_archive_opens(release):
    stack, folder, expected = release
    user = stack.new_user("Kim", "UTC")
    user.request("POST", "/import", files={"file": (folder / "archive.json").read_bytes()}).raise_for_status()
    user.settle()
    assert_whole(user, expected)


def test_old_chats_are_read_again_without_undoing_what_was_edited_or_deleted(release):
    stack, _, expected = release
    user = Client(stack.url, expected["key"])
    read = [body["messages"][-1]["content"] for body in stack.model.calls if is_restating(body)]
    imported = [turn["content"] for turn in user.items("/turns") if turn["origin"] == "import"]
    assert read
    assert not any(text in each for text in imported for each in read)
    assert all(fact["text"] for fact in user.items("/facts", history=True))
    assert holds(user.items("/facts?history=true"), expected["lists"]["/facts?history=true"])
