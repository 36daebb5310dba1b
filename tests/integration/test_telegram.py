"""Telegram, against a stand-in for the Bot API on loopback."""

import threading
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest

from novaberg_app.channels.kinds.telegram import CHANNEL
from tests.support.client import wait_for
from tests.support.memory import places_holding, restate_as
from tests.support.recordings import SPOKEN

_chats = count(1000)


@pytest.fixture
def chat(user, bot):
    number = next(_chats)
    bot.write(number, f"/start {user.post('/channels', kind='telegram')['code']}")
    wait_for(lambda: bot.to(number))
    bot.sent.clear()
    return number


def answer(bot, chat, number=1):
    return wait_for(lambda: bot.to(chat)[number - 1 :])[0]


def said(user):
    return [turn["content"] for turn in reversed(user.items("/turns")) if turn["role"] == "user"]


def test_a_linked_chat_talks_through_the_reply_path(user, bot, chat, model):
    model.say("Hello <b>there</b>.")
    bot.write(chat, "hi")
    assert (answer(bot, chat)["text"], said(user)) == ("Hello <b>there</b>.", ["hi"])
    assert user.items("/channels")[0]["linked"]


def test_a_command_with_talk_is_confirmed_before_the_model_has_answered(user, bot, chat, model):
    may_answer = threading.Event()
    model.respond = lambda body: "That sounds tiring." if may_answer.wait(30) else None
    bot.write(chat, "What a long day it has been at the office. Put milk on the shopping list.")
    (draft,) = wait_for(lambda: [each["text"] for each in bot.drafts if each["chat_id"] == chat])
    assert ("milk" in draft, bot.to(chat)) == (True, [])
    may_answer.set()
    assert answer(bot, chat)["text"] == f"{draft}\n\nThat sounds tiring."
    assert [each["text"] for each in bot.drafts if each["chat_id"] == chat] == [draft]


def test_a_long_text_is_split_at_its_breaks():
    text = " ".join(f"Tree number {number} 🌲." for number in range(600))
    parts = CHANNEL.parts_of(text)
    assert (" ".join(parts), len(parts) > 2) == (text, True)
    assert all(part.endswith("🌲.") and len(part.encode("utf-16-le")) <= 2 * 4096 for part in parts)


def test_strangers_get_nothing_and_leave_nothing(user, bot, chat, stack):
    code = user.post("/channels", kind="telegram")["code"]
    bot.write(7, "Pangolinesque greetings")
    bot.write(7, "/start 0123456789abcdef")
    bot.write(-8, f"/start {code}", kind="group")
    bot.write(9, f"/start {code}")
    bot.write(10, f"/start {code}")
    bot.write(chat, "hi")
    answer(bot, chat), answer(bot, 9)
    assert [bot.to(each) for each in (7, -8, 10)] == [[], [], []]
    assert places_holding(stack, "Pangolinesque") == places_holding(stack, bot.TOKEN) == []


def test_buttons_answer_a_reminder_once(user, bot, chat):
    event = user.post("/events", kind="reminder", title="Tea", starts_at=datetime.now(UTC).isoformat())
    reminder = answer(bot, chat)
    bot.press(reminder, "Done"), bot.press(reminder, "Done"), bot.write(chat, "hi")
    answer(bot, chat, 3)
    assert (user.get(f"/events/{event['id']}")["done"], said(user)) == (True, ["Done", "hi"])


def test_a_button_answers_its_own_offer_and_no_later_one(user, bot, chat, model):
    model.say("Shall I remind you tomorrow at 9 to water the fern?", "Oh.")
    bot.write(chat, "The fern looks dry")
    offer = answer(bot, chat)
    bot.write(chat, "Lovely weather")
    answer(bot, chat, 2)
    bot.press(offer, "Yes")
    assert (answer(bot, chat, 3)["text"].startswith("We have moved on"), user.items("/events")) == (True, [])


def test_409_and_429_are_waited_out(user, bot, chat):
    bot.refusals["getUpdates"] = [{"error_code": 409}]
    wait_for(lambda: "Another program" in (user.items("/channels")[0]["error"] or ""))
    bot.refusals["sendMessage"] = [{"error_code": 429, "parameters": {"retry_after": 1}}]
    bot.write(chat, "hi")
    answer(bot, chat)
    wait_for(lambda: user.items("/channels")[0]["error"] is None)
    assert len(bot.to(chat)) == 1


def test_an_update_that_arrives_twice_or_during_a_restart_is_answered_once(user, bot, chat, model, stack):
    killed = threading.Event()
    model.respond = lambda _: killed.wait(60) and None
    update = bot.write(chat, "hi")
    wait_for(lambda: model.plain_calls)
    stack.kill("worker")
    killed.set()
    bot.push(update)
    stack.start("worker")
    answer(bot, chat)
    bot.push(update)
    bot.write(chat, "and now?")
    answer(bot, chat, 2)
    assert (said(user), len(bot.to(chat))) == (["hi", "and now?"], 2)


def test_a_voice_note_is_transcribed(user, bot, chat):
    bot.files["note"] = SPOKEN.read_bytes()
    bot.write(chat, voice={"file_id": "note"})
    answer(bot, chat)
    assert "shopping list" in said(user)[0].lower()


def test_a_forwarded_message_is_somebody_elses_words(user, bot, chat, model):
    restate_as(model, "Ich arbeite bei Talwerk.")
    origin = {"type": "user", "sender_user": {"id": 1}}
    bot.write(chat, "Ich arbeite jetzt bei Talwerk", forward_origin=origin)
    answer(bot, chat)
    user.settle()
    assert user.items("/facts") == []


def test_done_as_a_reply_ends_the_reminder_that_it_answers(user, bot, chat):
    for number, title in enumerate(("Tea", "Bins"), 1):
        user.post("/events", kind="reminder", title=title, starts_at=datetime.now(UTC).isoformat())
        answer(bot, chat, number)
    bot.write(chat, "Done", reply_to_message={"text": answer(bot, chat)["text"]})
    answer(bot, chat, 3)
    assert {each["title"]: each["done"] for each in user.items("/events")} == {"Tea": True, "Bins": False}


def test_a_message_that_has_waited_counts_from_when_it_was_written(user, bot, chat):
    written = datetime.now(UTC).replace(microsecond=0) - timedelta(hours=1)
    bot.write(chat, "Remind me in 3 hours to stretch", date=int(written.timestamp()))
    answer(bot, chat)
    rings = datetime.fromisoformat(user.items("/events")[0]["starts_at"])
    assert abs(rings - written - timedelta(hours=3)) < timedelta(minutes=1)


def test_a_self_hosted_server_gives_a_recording_from_its_disk_and_the_caption_is_read(user, bot, chat, tmp_path):
    (tmp_path / bot.TOKEN).mkdir()
    (file := tmp_path / bot.TOKEN / "note.ogg").write_bytes(SPOKEN.read_bytes())
    bot.write(chat, voice={"file_id": str(file)}, caption="for Saturday")
    answer(bot, chat)
    assert "shopping list" in said(user)[0].lower()
    assert said(user)[0].endswith("for Saturday")
