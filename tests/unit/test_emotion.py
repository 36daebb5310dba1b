import pytest
from hypothesis import given
from hypothesis import strategies as st

from novaberg_app.domain.reading import EMOTIONS, SECTORS, Reading
from novaberg_app.emotion.direction import direction_of
from novaberg_app.emotion.forces import goal_force, memory_force
from novaberg_app.emotion.history import feelings_from
from novaberg_app.emotion.streams import nova_stream, user_stream

any_reading = st.builds(Reading, st.sampled_from(EMOTIONS), st.floats(0, 1))


def turns(text):
    """ "joy .6, rage .8" as readings."""
    return [Reading(part.split()[0], float(part.split()[1])) for part in text.split(", ") if part]


def shown(feelings):
    return [(feeling.emotion, feeling.weight, feeling.arousal) for feeling in feelings]


@pytest.mark.parametrize(
    ("arousal", "weight"), [(0.4, 0.32), (0.5, 0.44), (0.6, 0.58), (0.8, 0.85), (0.9, 0.95), (1.0, 1.0)]
)
def test_a_single_turn_weighs_by_its_arousal(arousal, weight):
    assert shown(feelings_from([Reading("joy", arousal)])) == [("joy", weight, arousal)]


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("joy .6, rage .8", [("rage", 0.85, 0.8), ("joy", 0.23, 0.54)]),
        ("sadness .5" + ", joy .6" * 6, [("joy", 0.73, 0.6), ("sadness", 0.14, 0.42)]),
        ("despair .9, neutral .3", [("despair", 0.23, 0.88)]),
    ],
)
def test_older_turns_echo(said, expected):
    assert shown(feelings_from(turns(said))) == expected


@pytest.mark.parametrize(
    ("own", "user", "expected", "conflict"),
    [
        ("sadness .5", "joy .8", [("joy", 0.68, 0.68), ("sadness", 0.44, 0.5)], True),
        ("despair .9", "joy .8", [("despair", 0.95, 0.9), ("joy", 0.68, 0.68)], True),
        ("", "rage .8", [("rage", 0.24, 0.24)], False),
        ("sadness .5", "neutral .5", [("sadness", 0.44, 0.5)], False),
    ],
)
def test_empathy_pulls_nova_towards_the_user(own, user, expected, conflict):
    nova = nova_stream(turns(own), turns(user)[0])
    assert (shown(nova.feelings), nova.conflict) == (expected, conflict)


@pytest.mark.parametrize(
    ("said", "direction"),
    [
        ("rage .9", "plateau"),
        ("stress .5, insecurity .5, stress .6", "spiral"),
        ("stress .5, stress .59", "plateau"),
        ("joy .6, joy .6, hope .5, neutral .3, rage .8", "crash"),
        ("joy .5, enthusiasm .8", "escalation"),
        ("joy .5, neutral .2", "cooling"),
        ("neutral .2, joy .5", "blossoming"),
        ("surprise .6, sadness .5", "dip"),
        ("sadness .5, hope .5", "recovery"),
        ("sadness .5, neutral .2", "stabilising"),
        ("neutral .2, surprise .9", "plateau"),
    ],
)
def test_direction_compares_the_newer_turns_with_the_older(said, direction):
    assert direction_of(turns(said)) == direction


def test_the_present_outweighs_many_mild_echoes():
    assert user_stream(turns("joy .5, " * 11 + "sadness .6")).emotion == "sadness"


def test_a_content_nova_does_not_stay_content_beside_despair():
    assert nova_stream(turns("contentment .5, " * 10), Reading("despair", 0.9)).emotion == "despair"


def test_steady_despair_is_a_plateau_and_still_a_crisis():
    user = user_stream(turns("despair .9, " * 5))
    assert (user.direction, user.pressure, user.crisis) == ("plateau", True, True)


def test_a_sign_of_self_harm_is_a_crisis_however_calmly_it_is_said():
    assert user_stream([Reading("neutral", 0.2, self_harm=True)]).crisis


def test_a_turn_that_was_not_read_is_null_and_not_neutral():
    user = user_stream([Reading("joy", 0.6), None])
    assert (user.to_json()["reading"], user.emotion) == (None, "joy")


def test_only_the_two_strongest_memories_are_felt_and_old_ones_fade():
    memories = [memory_force(str(days), "sadness", 1.0, 1.0, days) for days in (0, 180, 90, 720)]
    assert [(force.id, force.amount) for force in nova_stream([], None, memories).forces] == [("0", 0.25), ("90", 0.18)]


@given(st.lists(any_reading, max_size=12), any_reading, st.lists(st.tuples(st.sampled_from(EMOTIONS), st.floats(0, 1))))
def test_the_listed_forces_add_up_to_what_nova_shows(own, user, goals):
    nova = nova_stream(own, user, [goal_force("goal", emotion, activation) for emotion, activation in goals])
    expected = {feeling.emotion: feeling.weight for feeling in nova.baseline}
    for force in nova.forces:
        expected[force.emotion] = min(1, expected.get(force.emotion, 0) + force.amount)
    assert {feeling.emotion: feeling.weight for feeling in nova.feelings} == pytest.approx(expected)
    assert tuple(nova.to_json()["sectors"]) == SECTORS


def test_a_death_after_good_news_is_no_blossoming():
    assert nova_stream(turns("neutral .2, neutral .2, joy .8"), Reading("sadness", 0.8)).direction != "blossoming"
