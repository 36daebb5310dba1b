"""Appointments ring by the user's default, unless they have an alarm of their own."""

import pytest

NOW = "2093-03-11T10:00:00+01:00"
AT = "2093-03-12T14:00"


def alarms(user):
    user.settle()
    return {each["title"]: each["remind_minutes_before"] for each in user.items("/events")}


def test_an_appointment_from_chat_rings_half_an_hour_before_and_she_says_so(user):
    assert "13:30" in user.chat("Add the dentist on Thursday at 2pm", sent_at=NOW)["reply"]
    assert alarms(user) == {"Dentist": 30}


def test_the_setting_reaches_only_timed_appointments_without_an_alarm_of_their_own(user):
    user.post("/events", title="Usual", starts_at=AT)
    user.post("/events", title="Own", starts_at=AT, remind_minutes_before=30)
    user.post("/events", title="Silent", starts_at=AT, remind_minutes_before=None)
    user.post("/events", title="Day", starts_at=AT[:10])
    user.post("/events", title="Tea", starts_at=AT, kind="reminder")
    others = {"Own": 30, "Silent": None, "Day": None, "Tea": 0}
    for minutes in (None, 10):
        assert user.patch("/me", default_alarm_minutes=minutes)["default_alarm_minutes"] == minutes
        assert alarms(user) == others | {"Usual": minutes}


@pytest.mark.parametrize("minutes", [-1, 10**9, 1.5, "soon"])
def test_a_bad_setting_is_refused(user, minutes):
    response = user.request("PATCH", "/me", json={"default_alarm_minutes": minutes})
    assert response.status_code == 422 and "default_alarm_minutes" in response.text


def test_a_mentioned_appointment_rings_only_once_it_is_asked_for(user):
    user.chat("I have the dentist on Thursday at 2", sent_at=NOW)
    assert alarms(user) == {"Dentist": None}
    user.chat("Put that in my calendar", sent_at=NOW)
    assert alarms(user) == {"Dentist": 30}


def test_a_promised_alarm_replaces_the_default_and_undoing_it_brings_that_back(user, model):
    user.post("/events", title="Dentist", starts_at=AT)
    model.say("I'll remind you an hour before.")
    reply_id = user.chat("I dread the dentist tomorrow at 2pm", sent_at=NOW)["reply_id"]
    assert alarms(user) == {"Dentist": 60}
    (write,) = (each for each in user.get(f"/turns/{reply_id}")["writes"] if each["store"] == "timeline")
    user.post(f"/writes/{write['id']}/undo")
    assert alarms(user) == {"Dentist": 30}


def test_an_appointment_can_be_undone_after_the_setting_has_changed(user):
    (action,) = user.chat("Add the dentist on Thursday at 2pm", sent_at=NOW)["actions"]
    user.patch("/me", default_alarm_minutes=5)
    user.post(f"/writes/{action['write_id']}/undo")
    assert alarms(user) == {}


def test_a_default_alarm_does_not_make_an_appointment_one_of_my_reminders(user):
    user.post("/events", title="Dentist", starts_at=AT)
    user.post("/events", title="Tea", starts_at=AT, kind="reminder")
    user.post("/events", title="Bins", starts_at=AT, kind="reminder")
    user.chat("Delete all my reminders", sent_at=NOW)
    user.chat("Yes", sent_at=NOW)
    assert alarms(user) == {"Dentist": 30}


@pytest.mark.parametrize("minutes", [None, 10])
def test_the_setting_travels_in_the_archive(stack, user, minutes):
    user.patch("/me", default_alarm_minutes=minutes)
    user.post("/events", title="Dentist", starts_at=AT)
    other = stack.new_user()
    other.request("POST", "/import", files={"file": user.request("GET", "/export").content}).raise_for_status()
    assert (alarms(other), other.get("/me")["default_alarm_minutes"]) == ({"Dentist": minutes}, minutes)
    other.patch("/me", default_alarm_minutes=60)
    assert alarms(other) == {"Dentist": 60}
