"""Goals and memories as forces, and the gates of impulses."""

from datetime import UTC, datetime, timedelta
from uuid import UUID

import pytest

from novaberg_app.inner_life.cues import cue_for
from novaberg_app.store.characters import find_pair
from tests.support.scripted_model import prompt_of

EVENING = datetime(2031, 3, 3, 19, 0, tzinfo=UTC)
NEXT_NOON = EVENING + timedelta(hours=16)
DESPERATE = "Everything went wrong today, I am so sad and I can't stop crying!"


def forces(answer, source):
    return [force for force in answer["nova"]["forces"] if force["source"] == source]


def reason_at(stack, user, moment):
    with stack.services.database.transaction() as db:
        cue = cue_for(db, find_pair(db, UUID(user.id)), moment)
    return cue and cue.reason


def say(user, message, at=EVENING):
    user.chat(message, sent_at=at.isoformat())
    user.settle()


def test_nova_starts_with_goals_in_the_users_language(stack):
    goals = stack.new_user(language="de").items("/goals")
    assert {(goal["origin"], goal["horizon"]) for goal in goals} == {("persona", "long")}
    assert any("Bücher" in goal["text"] for goal in goals)


def test_a_goal_moves_her_and_enters_the_prompt_only_when_the_message_touches_it(user, model):
    goal = user.post("/goals", text="Learn all about beekeeping and honey", emotion="enthusiasm", motivation=0.9)
    assert forces(user.chat("The bus was late."), "goal") == []
    answer = user.chat("Meine Bienen haben dieses Jahr viel Honig gemacht.")
    assert [(force["id"], force["emotion"]) for force in forces(answer, "goal")] == [(goal["id"], "enthusiasm")]
    assert answer["nova"]["sectors"]["joy"] >= forces(answer, "goal")[0]["amount"]
    assert ["beekeeping" in prompt_of(call) for call in model.plain_calls] == [False, True]


def test_a_short_term_goal_has_faded_half_a_day_later(stack, user):
    user.post("/goals", text="Learn all about beekeeping and honey", motivation=1, horizon="short")
    later = (stack.now() + timedelta(hours=12)).isoformat()
    assert forces(user.chat("Tell me about beekeeping and honey", sent_at=later), "goal") == []


def test_goals_belong_to_one_character_and_can_be_changed_and_deleted(stack, user):
    user.post("/characters", name="Moss")
    goal = user.post("/goals", text="Map the bog", character="moss")
    assert user.patch(f"/goals/{goal['id']}", motivation=0.1)["active"] is False
    assert [each["text"] for each in user.items("/goals", character="moss")] == ["Map the bog"]
    assert stack.new_user("Kim").request("DELETE", f"/goals/{goal['id']}").status_code == 404
    user.delete(f"/goals/{goal['id']}")
    assert user.items("/goals", character="moss") == []


def test_a_recalled_memory_moves_her_in_a_later_conversation(stack, user):
    say(user, "My dog Bruno died today. I am heartbroken.", stack.now() - timedelta(hours=6))
    answer = user.chat("What was my dog Bruno like?")
    assert [force["emotion"] in ("sadness", "despair") for force in forces(answer, "memory")] == [True]


@pytest.mark.parametrize(
    ("hours", "reason"),
    [(0.5, None), (7, None), (16, "check_in"), (24 * 3 - 8, None)],
    ids=["too soon", "at night", "next day", "days later"],
)
def test_after_a_bad_evening_she_only_checks_in_and_never_at_night(stack, user, hours, reason):
    user.post("/events", title="Interview", starts_at=(EVENING + timedelta(days=2)).isoformat())
    say(user, DESPERATE)
    assert reason_at(stack, user, EVENING + timedelta(hours=hours)) == reason


def test_impulses_can_be_switched_off_and_quiet_hours_moved(stack, user):
    say(user, DESPERATE)
    user.patch("/me", quiet_from="09:00", quiet_until="17:00")
    assert (reason_at(stack, user, NEXT_NOON), reason_at(stack, user, EVENING + timedelta(hours=7))) == (
        None,
        "check_in",
    )
    user.patch("/me", impulses=False)
    assert reason_at(stack, user, EVENING + timedelta(hours=7)) is None


def test_she_asks_how_an_event_went_unless_the_user_has_told_her(stack, user):
    user.post("/events", title="Interview", starts_at=(NEXT_NOON - timedelta(hours=3)).isoformat())
    say(user, "Hello")
    assert (reason_at(stack, user, NEXT_NOON - timedelta(hours=2)), reason_at(stack, user, NEXT_NOON)) == (
        None,
        "follow_up",
    )
    say(user, "The interview went well!", NEXT_NOON - timedelta(hours=2))
    assert reason_at(stack, user, NEXT_NOON) is None


def test_she_keeps_quiet_while_a_question_of_hers_is_open(stack, user):
    say(user, "Hello")
    assert reason_at(stack, user, NEXT_NOON + timedelta(days=3)) == "goal"
    say(user, "Add the dentist to my calendar")
    assert reason_at(stack, user, NEXT_NOON + timedelta(days=3)) is None


def test_her_unedited_persona_and_goals_follow_the_users_language(stack, user):
    def nova_of(account):
        return account.get("/characters/nova")["persona"], sorted(goal["text"] for goal in account.items("/goals"))

    user.patch("/me", language="de")
    assert nova_of(user) == nova_of(stack.new_user(language="de"))
