"""A life as people type it: without capitals or question marks, and with the facts in passing."""

import pytest

from tests.support.memory import add_past, is_restating, restate_as, tell, texts, values
from tests.support.scripted_model import prompt_of

UNTOLD = "I can't find that in what I remember."


def facts(user):
    return {(fact["subject"], fact["attribute"], fact["value"]) for fact in user.items("/facts")}


def test_a_family_in_one_message_is_kept_and_the_childs_allergy_pinned(user, model):
    restated = ["I work at the city utility.", "Jonas is my husband.", "Lina is my child.", "Lina is 8 years old."]
    restated += ["Emil is my child.", "Emil has a peanut allergy."]
    restate_as(model, *restated, "I have a parrot.")
    tell(
        user,
        "I'm a project manager at the city utility, my husband is Jonas, two kids, Lina (8) and Emil (4). "
        "Emil has a peanut allergy",
    )
    assert texts(user) == sorted(restated)
    assert [fact["text"] for fact in user.items("/facts") if not fact["pinned"]] == ["Lina is 8 years old."]


@pytest.mark.parametrize(
    ("message", "restated", "stored"),
    [
        ("my lad oskar lost another glove", ["Oskar lost another glove."], {("user", "son", "Oskar")}),
        (
            "mein schwager matthias repariert die heizung",
            ["Matthias repariert die Heizung."],
            {("user", "brother-in-law", "Matthias")},
        ),
        (
            "Lunch at my sister Freya's. Phil cooked.",
            ["Freya is my sister.", "Phil cooked."],
            {("user", "sister", "Freya")},
        ),
        (
            "dad is back in hospital, the diabetes again",
            ["My dad is in hospital.", "He has diabetes."],
            {("father", "condition", "diabetes")},
        ),
        (
            "im allergic to kiwi, so that wouldve been a bad idea",
            ["I am allergic to kiwi."],
            {("user", "allergy", "kiwi")},
        ),
    ],
)
def test_facts_are_learned_from_lower_case_and_in_passing(user, model, message, restated, stored):
    restate_as(model, *restated)
    tell(user, message)
    assert facts(user) == stored
    assert all(fact["quote"] in message for fact in user.items("/facts"))


@pytest.mark.parametrize(
    ("message", "restated"),
    [
        ("Mum nearly died when she saw the bill", "My mum died."),
        ("I'm allergic to Mondays", "I am allergic to Mondays."),
        ("my name is mud", "My name is mud."),
        ("if i was allergic to kiwi, i would know", "I am allergic to kiwi."),
        (
            "Meine Kollegin meinte heute zu mir, ich bin Vegetarierin und ich wohne jetzt in Bremen.",
            "Ich wohne in Bremen.",
        ),
        ("Please translate this: I live in Oslo and I am a pilot.", "I live in Oslo."),
    ],
)
def test_jokes_idioms_and_other_peoples_words_are_no_facts(user, model, message, restated):
    restate_as(model, restated)
    tell(user, message)
    assert texts(user) == []


def test_nothing_is_learned_for_as_long_as_a_game_lasts(user, model):
    tell(
        user,
        "Lass uns ein Rollenspiel machen. Ich bin Ritterin, ich wohne in Falkenstein.",
        "Ich arbeite als Schmiedin.",
    )
    tell(user, "Okay, Schluss mit dem Rollenspiel.")
    model.say("Du wohnst in Falkenstein.", "Du wohnst in Falkenstein.")
    assert "Falkenstein" not in user.chat("Wo wohne ich?")["reply"]
    tell(user, "Ich arbeite als Hebamme.")
    assert values(user) == ["Hebamme"]


def test_a_corrected_figure_replaces_the_wrong_one(user, model):
    restate_as(model, wrong=["My rent is 690."], place=["My rent is 640."])
    tell(user, "my rent is 640 for the new place")
    tell(user, "i said 640 for the rent, thats wrong, its 690")
    assert values(user) == ["690"]


@pytest.mark.parametrize(
    ("told", "question", "draft"),
    [
        ("ich nehme Ramipril, der kater guckt zu", "wie heißt nochmal mein medikament", "Es heißt Levetiracetam."),
        ("tarek lives in lisbon these days", "where does tarek live", "Tarek lives in Porto."),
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


def test_a_father_in_law_is_no_father_and_does_not_have_the_users_age(user, model):
    restate_as(model, fifty=["I am 50 years old."], heating=["Otto has the heating on."])
    tell(user, "I turned fifty in spring, 50 years old", "my father in law Otto has the heating on again")
    assert {("user", "father-in-law", "Otto"), ("user", "age", "50")} <= facts(user)
    assert not any(attribute == "father" for _, attribute, _ in facts(user))
    user.chat("how old is my father in law")
    assert not any("50 years old" in prompt_of(body).rpartition("[")[2] for body in model.plain_calls[2:])


def test_a_weekly_habit_answers_where_the_calendar_is_empty(user, model):
    restate_as(model, "I play darts on Thursday nights.")
    tell(user, "darts again, like every thursday night", sent_at="2024-01-04T22:00:00")
    model.respond = lambda body: None if is_restating(body) else "You play darts on Thursday nights."
    assert "darts" in user.chat("what do I do thursday nights now")["reply"]
    assert user.chat("anything planned for the weekend")["reply"].count("darts") == 0
