"""Importing and exporting, through the API and the command line."""

import json
import re

import icalendar
import requests
from click.testing import CliRunner

from novaberg_app.cli import main
from novaberg_app.memory.upkeep import consolidate
from tests.support.sample_files import CALENDAR, CARD, CLAUDE, LOREBOOK, TAVERN_CHAT, conversation, png_with, zipped

RANGE = {"from": "2030-01-01", "to": "2030-12-31"}
LISTS = ("/characters", "/turns", "/memories", "/facts", "/notes", "/events", "/goals", "/directives")


def upload(user, content, **form):
    response = user.request("POST", "/import", files={"file": ("whatever.bin", content)}, data=form)
    assert response.status_code == 202, response.text
    user.settle()
    return user.get(f"/imports/{response.json()['id']}")


def agenda(user):
    return [
        (event["title"], event["starts_at"], event["remind_minutes_before"]) for event in user.items("/events", **RANGE)
    ]


def everything(user):
    """With each id replaced by the order in which it first appears, so that references have to match too."""
    lists = {path: user.items(path) for path in LISTS} | {"moss": user.items("/turns", character="moss")}
    for path in ("/goals", "/memories", "/facts"):
        lists[path].sort(key=lambda item: (item.get("text", ""), item.get("layer", ""), item.get("value", "")))
    seen = {}
    return re.sub(
        r"[0-9a-f]{8}-[0-9a-f-]{27}", lambda id: str(seen.setdefault(id[0], len(seen))), json.dumps(lists, indent=1)
    )


def test_a_calendar_keeps_zones_exceptions_and_alarms_and_doubles_nothing(user):
    report = upload(user, CALENDAR)
    assert (report["format"], report["counts"]) == ("icalendar", {"events": 2})
    why = {"reason": "It is cancelled or completed.", "cause": "cancelled", "values": {}}
    assert report["skipped"] == [{"what": "event", "count": 1, **why}]
    assert upload(user, CALENDAR)["counts"] == {"events": 0}
    assert agenda(user) == [
        ("Chorprobe, große Runde", "2030-03-18T19:00:00+01:00", 15),
        ("Chorprobe, große Runde", "2030-04-01T19:00:00+02:00", 15),
        ("Generalprobe", "2030-04-09T18:00:00+02:00", 15),
        ("Chorprobe, große Runde", "2030-04-15T19:00:00+02:00", 15),
        ("Föhr", "2030-06-01", None),
    ]


def test_a_newer_copy_of_a_calendar_updates_its_events(user):
    upload(user, CALENDAR)
    upload(user, CALENDAR.replace("SUMMARY:Föhr", "SUMMARY:Amrum"))
    assert sorted(event["title"] for event in user.items("/events")) == ["Amrum", "Chorprobe, große Runde"]


def test_the_feed_opens_with_a_calendar_key_only_and_reads_back_the_same(stack, user):
    upload(user, CALENDAR)
    user.post("/events", title="Bank\nBEGIN:VEVENT; x", starts_at="2030-08-01T09:00:00", remind_minutes_before=5)
    url, key = f"{user.url}/api/v1/calendar.ics", user.post("/keys", name="Phone", scope="calendar")["key"]
    assert requests.get(url, params={"key": user.key}, timeout=30).status_code == 401
    feed = requests.get(url, params={"key": key}, timeout=30).content
    calendar = icalendar.Calendar.from_ical(feed)
    assert (len(calendar.walk("VEVENT")), len(calendar.walk("VALARM")), calendar.get_missing_tzids()) == (4, 3, set())
    other = stack.new_user("Kim")
    upload(other, feed)
    assert agenda(other) == [(" ".join(title.split()), *rest) for title, *rest in agenda(user)]
    assert upload(user, feed)["counts"] == {"events": 0}


def test_a_card_becomes_one_character_whose_lore_only_she_recalls(user):
    assert upload(user, png_with(b"chara", CARD))["counts"] == {"characters": 1, "memories": 1}
    assert upload(user, json.dumps(CARD))["counts"] == {"characters": 0, "memories": 0}
    character = user.get("/characters/kathe")
    assert character["persona"].startswith("Käthe keeps the lighthouse and has known Sam for years.")
    assert not character["shares_data"]
    recalled = user.chat("Tell me about the Nebelhorn", character="kathe")["recalled"]
    assert [hit["text"] for hit in recalled] == ["Nebelhorn: Käthe sounds it twice when a storm comes."]
    assert user.items("/recall", q="Nebelhorn") == []


def test_a_tavern_chat_goes_to_its_namesake_with_its_times(user):
    upload(user, json.dumps(CARD))
    assert [upload(user, TAVERN_CHAT)["counts"]["turns"] for _ in range(2)] == [4, 0]
    turns = reversed(user.items("/turns", character="kathe"))
    assert [(turn["content"], turn["at"][11:]) for turn in turns] == [
        ("Moin, schön hier.", "15:04:00+02:00"),
        ("ok", "15:05:09+02:00"),
        ("ok", "15:05:09+02:00"),
        ("Kept", "15:07:00+02:00"),
    ]


def test_a_large_chatgpt_export_is_stored_oldest_first_by_the_workers_without_a_model(user, model):
    export = [conversation(str(number), 1_709_287_200 - number * 86_400) for number in range(300)]
    report = upload(user, zipped({"user.json": "{}", "conversations.json": json.dumps(export)}))
    assert (report["status"], report["progress"], report["counts"], model.calls) == ("done", 1, {"turns": 600}, [])
    newest, before = user.get("/turns", limit=2)["items"]
    assert (newest["content"], newest["origin"], before["at"]) == ("Schön!", "import", "2024-03-01T11:00:01+01:00")


def test_a_file_that_breaks_near_its_end_changes_nothing(user):
    content = json.dumps([conversation(str(number)) for number in range(300)])[:-30]
    refused = user.request("POST", "/import", files={"file": content})
    assert (refused.status_code, "ends too early" in refused.json()["error"]["message"]) == (422, True)
    assert (user.get("/me")["pending_jobs"], user.items("/turns")) == (0, [])


def test_an_archive_gives_everything_back_in_another_account_and_doubles_nothing(stack, user):
    user.patch("/characters/nova", persona="You collect tide tables.")
    user.post("/characters", name="Moss")
    user.post("/goals", text="Learn to sail", horizon="long")
    user.post("/directives", text="Never use emoji")
    upload(user, CALENDAR)
    for message in ("My sister Ida lives in Tromsø and I miss her so much.", "Remember that I am allergic to walnuts"):
        user.chat(message)
    user.chat("Add milk to my shopping list")
    user.post(f"/turns/{user.chat('Hello', character='moss')['reply_id']}/regenerate")
    user.settle()
    consolidate(stack.services.database, stack.services.index)
    assert user.items("/memories", layer="lzg")
    other = stack.new_user("Kim", "Asia/Tokyo", "de")
    archive = user.request("GET", "/export").content
    upload(other, archive)
    restored = json.loads(other.request("GET", "/export").content)
    assert {name: len(part) for name, part in restored.items() if isinstance(part, list)} == {
        name: len(part) for name, part in json.loads(archive).items() if isinstance(part, list)
    }
    assert everything(other) == everything(user)
    assert other.get("/me")["timezone"] == "Europe/Berlin"
    assert "Tromsø" in other.items("/recall", q="Where does my sister live?")[0]["text"]
    for account, content in ((other, archive), (user, archive), (user, json.dumps(restored, sort_keys=True))):
        assert not any(upload(account, content)["counts"].values())


def test_the_command_line_imports_with_a_report_and_exports(user, tmp_path):
    (tmp_path / "a.ics").write_text(CALENDAR)
    account = ["--url", user.url, "--key", user.key]
    imported = CliRunner().invoke(main, ["import", str(tmp_path / "a.ics"), *account])
    assert "a.ics (icalendar): events: 2\n  skipped 1 × event: It is cancelled" in imported.output
    CliRunner().invoke(main, ["export", str(tmp_path / "all.json"), *account])
    assert len(json.loads((tmp_path / "all.json").read_text())["events"]) == 2


def test_each_member_of_a_group_chat_remembers_who_said_what(user):
    for name in ("Ann", "Bo"):
        user.post("/characters", name=name, persona="A friend.")
    said = [("Sam", "Hi all"), ("Ann", "Hello"), ("Bo", "Ahoy")]
    lines = [{"name": name, "is_user": name == "Sam", "mes": text, "send_date": 1717592460} for name, text in said]
    assert upload(user, "\n".join(map(json.dumps, lines)))["counts"] == {"turns": 3}
    for slug in ("ann", "bo"):
        assert {(turn["speaker"], turn["content"]) for turn in user.items("/turns", character=slug)} == set(said)


def test_a_lorebook_goes_to_the_character_that_is_named(user):
    user.post("/characters", name="Ann", persona="A friend.")
    assert upload(user, json.dumps(LOREBOOK), character="ann")["counts"] == {"memories": 1}
    assert user.items("/memories", character="ann")[0]["text"].startswith("Ann wuchs in der Mühle auf")


def test_a_card_is_one_character_also_after_moving_accounts(stack, user):
    upload(user, json.dumps(CARD))
    upload(moved := stack.new_user(), user.request("GET", "/export").content)
    upload(moved, json.dumps(CARD))
    assert len(moved.items("/characters")) == 2


def test_she_learns_from_a_history_only_if_asked(user):
    export = json.dumps(CLAUDE).replace("Gr\\u00fc\\u00dfe aus K\\u00f6ln", "I live in Bremen.")
    upload(user, export)
    assert user.items("/facts") == []
    upload(user, export, learn="true")
    assert [fact["value"] for fact in user.items("/facts")] == ["Bremen"]
