"""A month on a controlled clock, with real workers."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from redis import Redis
from sqlalchemy import func, select

from novaberg_app import clock
from novaberg_app.store.models import Base
from tests.support.client import wait_for
from tests.support.scripted_model import prompt_of
from tests.support.stack import Stack
from workers.duties import DUTIES

START = datetime(2031, 3, 3, tzinfo=ZoneInfo("Europe/Berlin"))


class Month:
    """The test stands in for beat, which keeps real time."""

    def __init__(self, stack):
        self.stack = stack
        self.user = stack.new_user()

    def go_to(self, day, hour):
        self.stack.set_clock(START + timedelta(days=day, hours=hour))
        for _ in range(2):
            for duty in DUTIES.values():
                duty(self.stack.services)
            wait_for(self._swept_clean, "background work")

    def say(self, *messages):
        answers = [self.user.chat(message) for message in messages]
        wait_for(self._swept_clean, "background work")
        return answers[-1]

    def impulses(self):
        return [turn for turn in reversed(self.user.items("/turns")) if turn["origin"] == "impulse"]

    def profiles(self):
        return {(each["subject"], each["aspect"]): each["text"] for each in self.user.items("/profiles")}

    def formed_goals(self):
        return [goal for goal in self.user.items("/goals") if goal["origin"] == "formed"]

    def sizes(self):
        with self.stack.services.database.transaction() as db:
            rows = {
                name: db.scalar(select(func.count()).select_from(table)) for name, table in Base.metadata.tables.items()
            }
        with Redis.from_url(self.stack.settings["redis_url"]) as redis:
            return rows | {f"queue {name}": redis.llen(name) for name in ("nodes", "timely", "slow")}

    def _swept_clean(self):
        DUTIES["sweep"](self.stack.services)
        return self.user.get("/me")["pending_jobs"] == 0


@pytest.fixture
def month(servers, monkeypatch):
    with Stack(servers, processes=("api", "worker", "slow-worker")) as stack:
        monkeypatch.setattr(clock, "_source", stack.now)
        stack.set_clock(START + timedelta(hours=9))
        yield Month(stack)


def test_a_month_of_life(month):
    user, model = month.user, month.stack.model
    month.say("My sister Ida lives in Tromsø.", "I am going to a jazz concert.", "I am training for a marathon in May.")
    assert month.profiles() == {}
    month.go_to(0, 12)
    first_profiles = month.profiles()
    assert len(first_profiles) == 10
    assert not any("Tromsø" in text for (subject, _), text in first_profiles.items() if subject == "assistant")
    (sister,) = [memory for memory in user.items("/memories", layer="lzg") if "Ida" in memory["text"]]
    assert any("jazz" in memory["text"] for memory in user.items("/memories", layer="kzg"))

    # What keeps coming up becomes a goal, and the profiles follow the talk.
    month.go_to(1, 9)
    month.say(
        "Marathon training was fun today, I ran twenty kilometres!", "I bought new shoes for the marathon training."
    )
    assert first_profiles["user", "way_of_talking"] in model.plain_calls[-1]["messages"][0]["content"]
    user.post("/events", title="Job interview", starts_at=(START + timedelta(days=2, hours=10)).isoformat())
    month.go_to(1, 14)
    (goal,) = month.formed_goals()
    assert "marathon" in goal["text"].lower()
    assert month.profiles() != first_profiles

    # She asks how it went, once, and the answer is read with her question before it.
    model.say("How did the interview go?")
    month.go_to(2, 13)
    month.go_to(2, 20)
    assert [(turn["role"], turn["content"]) for turn in month.impulses()] == [
        ("assistant", "How did the interview go?")
    ]
    assert "Job interview" in prompt_of(model.plain_calls[-1])
    month.say("Terribly. I am so sad, I can't stop crying!")
    *_, note, question, _ = model.plain_calls[-1]["messages"]
    assert ("Nova speaks unprompted" in note["content"], question["content"]) == (True, "How did the interview go?")

    # A bad evening: nothing at night, one check-in the next day.
    month.go_to(3, 3)
    assert len(month.impulses()) == 1
    month.go_to(3, 9)
    assert "I can't stop crying" in model.plain_calls[-1]["messages"][-1]["content"]
    month.go_to(3, 18)
    assert len(month.impulses()) == 2
    month.say("Thanks, I feel much better today!")
    for day in (4, 5):
        user.post("/events", title=f"Errand {day}", starts_at=(START + timedelta(days=day + 3, hours=9)).isoformat())

    # Then silence: two more impulses although there are reasons for three, and after that nothing grows.
    for day in range(4, 10):
        month.go_to(day, 12)
    assert len(month.impulses()) == 4
    month.go_to(10, 12)
    sizes = month.sizes()
    for day in range(11, 32):
        month.go_to(day, 12)
        before, sizes = sizes, month.sizes()
        assert {name: size for name, size in sizes.items() if size > before[name]} == {}, f"day {day}"

    assert not any("jazz" in memory["text"] for memory in user.items("/memories"))
    assert user.get(f"/memories/{sister['id']}")["weight"] == pytest.approx(sister["weight"] * 0.955, abs=0.01)
    assert month.formed_goals()[0]["motivation"] == pytest.approx(0.8 * 0.5 ** (30 / 14), abs=0.01)
    month.say("Hello again")
    assert "4 weeks ago" in model.plain_calls[-1]["messages"][-1]["content"]

    # Forgetting reaches the goal and the profiles.
    user.delete(f"/turns/{goal['turn_ids'][0]}")
    assert (month.formed_goals(), month.profiles()) == ([], {})
