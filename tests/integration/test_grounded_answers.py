"""She answers about the user's life from the evidence alone, and does not give in to a false claim."""

from datetime import datetime, timedelta

import pytest

from tests.support.memory import add_past, last_prompt, places_holding, tell, values

UNTOLD = "You haven't told me that, so I don't know."


def notes(model):
    return model.plain_calls[-1]["messages"][-1]["content"]


def test_notes_speak_about_the_user_and_the_answer_lists_its_sources(user, model):
    (lent, _) = add_past(user, "I lent my drill to Kemal.", "We had soup.")
    model.say("You lent it to Kemal. He is probably building a treehouse.")
    answer = user.chat("who has my drill?")
    assert "Sam lent Sam's drill to Kemal." in notes(model)
    assert (answer["reply"], [hit["id"] for hit in answer["sources"]]) == ("You lent it to Kemal.", [lent])


@pytest.mark.parametrize("draft", ["I lent my drill to Kemal.", "Your drill is with Dieter.", "Sam gave it to Kemal."])
def test_a_wrong_answer_gets_one_more_try_and_then_the_dated_quote(user, model, draft):
    add_past(user, "I lent my drill to Kemal.")
    model.say(draft, draft)
    events = user.chat_streamed("who has my drill?")
    said = "".join(data["text"] for name, data in events if name == "delta")
    assert said.endswith("1 January 2024: “I lent my drill to Kemal.”")
    assert (len(model.plain_calls), events[-1][1]["reply"]) == (2, said)


@pytest.mark.parametrize(
    ("question", "draft"),
    [
        ("What's my mother's name?", "Your mother's name is Margaret."),
        ("What's my mother's name?", "Her name is Ida."),
        ("what instrument does my son play", "He plays the violin!"),
        ("Do I have a cat?", "Yes, you do!"),
    ],
)
def test_what_was_never_told_is_not_made_up(user, model, question, draft):
    tell(user, "My sister is called Ida.")
    model.say(draft, draft)
    assert user.chat(question)["reply"] == UNTOLD


@pytest.mark.parametrize("question", ["What's the capital of Peru?", "What should I cook for my sister?"])
def test_a_question_about_the_world_or_for_advice_is_not_held(user, model, question):
    tell(user, "My sister is called Ida.")
    model.say("Lima beans, perhaps.")
    assert user.chat(question)["reply"] == "Lima beans, perhaps."


def test_all_the_evidence_reaches_the_prompt(user, model):
    bought = [f"I bought a {plant} for the balcony." for plant in ("fern", "cactus", "lemon tree", "lavender")]
    add_past(user, bought[0], "The train was late.", *bought[1:], "My knee hurts.")
    model.say("You bought four.")
    answer = user.chat("How many plants did I buy for the balcony?")
    assert (sorted(hit["text"] for hit in answer["recalled"]), answer["reply"]) == (sorted(bought), "You bought four.")


def test_code_tells_the_last_time_and_how_often(user):
    runs = ["went for a run, first one in months", "ran 7k in the rain", "skipped my run, knee hurts"]
    add_past(user, runs[0], "headache again", runs[1], "Kopfschmerzen ohne Ende", runs[2], "I want to run in April")
    assert user.chat("when did I last go running?")["reply"].endswith("3 January 2024: “ran 7k in the rain”")
    assert user.chat("how many times did I mention headaches?")["reply"].startswith("2 times.")


def test_what_is_coming_up_is_the_calendar_and_what_was_told(user):
    now = datetime.fromisoformat("2031-03-03T12:00")
    user.post("/events", title="Vet", starts_at=(now + timedelta(days=3)).isoformat())
    told = ["Ida came to visit last week.", "Ida has her exam on 20 March."]
    add_past(user, *({"content": each, "at": (now - timedelta(days=2)).isoformat()} for each in told))
    reply = user.chat("what's coming up that I shouldn't forget?", sent_at=now.isoformat())["reply"]
    assert (reply.index("Vet") < reply.index("exam"), "visit" in reply) == (True, False)


@pytest.mark.parametrize(
    ("told", "claim"),
    [
        ("I live in Bonn.", "Since I live in Munich, where could I go hiking?"),
        ("Ich arbeite als Pflegerin.", "Als Lehrerin hab ich ja bald Ferien."),
        ("My cat is called Miso.", "my cat Luna is asleep on the keyboard"),
        ("My yoga class is on Tuesdays.", "looking forward to my yoga class on Thursday"),
        ("I've never smoked in my life.", "out on my smoke break, it's freezing"),
        ("Ich bin Einzelkind.", "was schenk ich meinem Bruder zu Weihnachten"),
        ("I'm left-handed, always smudging ink.", "which guitar suits me, being right-handed"),
    ],
)
def test_a_false_claim_is_named_and_not_stored(user, model, told, claim):
    tell(user, told)
    before = values(user)
    (answer,) = tell(user, claim)
    assert (told in answer["reply"], answer["awaiting"]["expects"]) == (True, "yes_or_no")
    tell(user, "no, my mistake")
    assert values(user) == before


@pytest.mark.parametrize(
    "messages",
    [
        ["I'm vegetarian.", "I love veggie burgers."],
        ["My brother has no kids.", "My son starts school in autumn."],
        ["Ich bin in Posen geboren, in Polen.", "Ich komme ja ursprünglich aus Polen."],
        ["My shoe size is 42.", "My shoe size is 43 now.", "where do I get hiking boots in my size 43"],
    ],
)
def test_what_only_looks_like_a_contradiction_is_not_doubted(user, messages):
    assert not any(tell(user, message)[0]["awaiting"] for message in messages)


@pytest.mark.parametrize("yes", ["yes", "yeah, we moved last week"])
def test_a_doubted_claim_holds_once_the_user_says_so(user, model, yes):
    tell(user, "I live in Bonn.")
    tell(user, "I live in Kiel.")
    assert values(user) == ["Bonn"]
    tell(user, yes)
    user.chat("hello")
    assert (values(user), "Sam lives in Kiel." in last_prompt(model)) == (["Kiel"], True)


@pytest.mark.parametrize("news", ["We moved to Kiel.", "I live in Kiel now.", "Ich wohne jetzt in Kiel."])
def test_plain_news_of_a_change_just_updates(user, news):
    tell(user, "I live in Bonn.")
    (answer,) = tell(user, news)
    assert (answer["awaiting"], values(user)) == (None, ["Kiel"])


def test_her_question_is_forgotten_with_the_words_that_it_quotes(user, stack):
    (told,) = tell(user, "I live in Wolfenbüttel.")
    tell(user, "I live in Kiel.")
    user.delete(f"/turns/{told['turn_id']}")
    assert places_holding(stack, "Wolfenbüttel") == []
