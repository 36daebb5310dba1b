"""A life as people type it: without capitals or question marks, and with the facts in passing."""

import pytest

from tests.support.memory import add_past, extract_as, extracted, tell, values

UNTOLD = "You haven't told me that, so I don't know."


def facts(user):
    return {(fact["subject"], fact["attribute"], fact["value"]) for fact in user.items("/facts")}


@pytest.mark.parametrize(
    ("message", "proposed", "stored"),
    [
        ("my lad oskar lost another glove", [("user", "child", "oskar")], {("user", "son", "Oskar")}),
        (
            "met up with both my sisters. freya paid, priya forgot her purse",
            [("user", "siblings", "freya"), ("user", "siblings", "priya")],
            {("user", "sister", "Freya"), ("user", "sister", "Priya")},
        ),
        ("mein schwager matthias repariert die heizung", [], {("user", "brother-in-law", "Matthias")}),
        ("Lunch at my sister Freya's. Phil cooked.", [("user", "sister", "Phil")], {("user", "sister", "Freya")}),
        (
            "Essen beim Italiener mit Heike, meine Freundin. Sie hat Mallorca gebucht.",
            [("user", "friend", name) for name in ("Heike", "Italiener", "Mallorca")],
            {("user", "friend", "Heike")},
        ),
        ("first day at halvorsen went ok", [], {("user", "employer", "Halvorsen")}),
        ("wearing mums old ring. she died in june", [], {("mother", "died", "died")}),
        ("im allergic to kiwi, so that wouldve been a bad idea", [], {("user", "allergy", "kiwi")}),
        ("if i was allergic to kiwi, i would know", [("user", "allergy", "kiwi")], set()),
        ("our whippet ate a sock", [("user", "pet", "whippet")], set()),
        ("i still owe the plumber a coffee", [("user", "payment", "coffee")], set()),
    ],
)
def test_facts_are_learned_from_lower_case_and_in_passing(user, model, message, proposed, stored):
    extract_as(model, extracted(*proposed))
    tell(user, message)
    assert facts(user) == stored
    assert all(fact["quote"] in message for fact in user.items("/facts"))


def test_a_corrected_figure_replaces_the_wrong_one(user, model):
    extract_as(model, lambda text: extracted(*([("user", "rent", "640")] if "wrong" not in text else [])))
    tell(user, "my rent is 640 for the new place")
    tell(user, "i said 640 for the rent, thats wrong, its 690")
    assert values(user) == ["690"]


def test_the_allergy_of_ones_own_child_is_pinned(user):
    tell(user, "My daughter Juno is allergic to eggs.")
    assert [fact["pinned"] for fact in user.items("/facts") if fact["value"] == "eggs"] == [True]


@pytest.mark.parametrize(
    ("told", "question", "draft"),
    [
        ("ich nehme Ramipril, der kater guckt zu", "wie heißt nochmal mein medikament", "Es heißt Levetiracetam."),
        ("tarek lives in lisbon these days", "where does tarek live", "Tarek lives in Porto."),
        ("I applied at Halvorsen College. My son Oskar likes it there.", "where does oskar study", "At Halvorsen."),
        ("I'm allergic to kiwi.", "what am i allergic to", "You are allergic to peanuts."),
    ],
)
def test_a_question_without_its_mark_is_held_to_what_was_told(user, model, told, question, draft):
    tell(user, told)
    model.say(draft, draft)
    answer = user.chat(question)
    assert (draft in answer["reply"], bool(answer["sources"])) == (False, True)


def test_a_question_without_its_mark_is_no_evidence_later(user, model):
    model.say("Bergen.", "Bergen.", "Bergen.", "Bergen.")
    tell(user, "where did we go camping")
    assert user.chat("where did we go camping?")["reply"] == UNTOLD


def test_a_right_answer_stands_with_its_month_written_out(user, model):
    add_past(user, "booked 4 nights in porto from 9 feb")
    model.say("You booked four nights in Porto from 9 February.")
    assert user.chat("how many nights did i book in porto")["reply"].startswith("You booked four nights")


def test_the_name_of_a_thing_that_never_came_up_is_not_guessed(user, model):
    tell(user, "My son Oskar hates the rain in Leeds.")
    model.say("Oskar is at a school in Leeds.")
    assert user.chat("whats the name of oskar's school")["reply"] == UNTOLD


@pytest.mark.parametrize("message", ["reis mit ketchup. schimpf ruhig", "Gleich Kartoffelsalat und Würstchen."])
def test_a_meal_is_not_offered_to_the_shopping_list(user, message):
    assert user.chat(message)["awaiting"] is None
