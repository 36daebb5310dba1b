import pytest

from novaberg_app.domain.sentences import sentence_spans
from novaberg_app.nlp.acts import find_acts
from novaberg_app.nlp.yes_or_no import leading_answer, yes_or_no


@pytest.mark.parametrize(
    "text",
    [
        "Ja, bitte!", "Gerne", "sehr gern, danke", "jaaa", "Klar, mach das", "Das wäre super", "warum nicht", "ok",
        "Yes please", "yep", "Sure, go ahead!", "that would be great, thanks", "👍", "Oh ja, trag es ein", "Why not",
    ],
)  # fmt: skip
def test_a_bare_yes_is_a_yes(text):
    assert yes_or_no(text) is True


@pytest.mark.parametrize(
    "text",
    [
        "Nein danke", "nee, lass mal", "Bitte nicht", "lieber nicht", "No thanks", "nah, I'm good", "please don't",
        "of course not", "passt schon", "ok, never mind", "Nö",
    ],
)  # fmt: skip
def test_a_bare_no_is_a_no(text):
    assert yes_or_no(text) is False


@pytest.mark.parametrize(
    "text",
    ["Januar ist kalt", "Jacke", "Yesterday was long", "nobody knows", "No idea", "danke", "Ich esse gerne Eis", ""],
)
def test_only_whole_words_and_whole_messages_answer(text):
    assert yes_or_no(text) is None


def test_what_follows_a_yes_is_kept():
    answer = leading_answer("Ja, aber um 15 Uhr")
    assert (answer.yes, answer.rest) == (True, "aber um 15 Uhr")


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Soll ich einen Termin anlegen?", "offer"),
        ("Shall I add that?", "offer"),
        ("Would you like me to put it in your calendar?", "offer"),
        ("I can remind you tomorrow at 9 if you like.", "offer"),
        ("I'll remind you at 9 if you want.", "offer"),
        ("Möchtest du, dass ich dich daran erinnere?", "offer"),
        ("Want a reminder for that?", "offer"),
        ("Soll ich Milch auf die Einkaufsliste setzen?", "offer"),
        ("I'll remind you tomorrow at 9.", "promise"),
        ("Don't worry, I will remind you on Friday so you don't forget.", "promise"),
        ("Ich erinnere dich morgen um 9 daran.", "promise"),
        ("Morgen um 8 werde ich dich daran erinnern.", "promise"),
        ("Ich trage das gleich ein.", "promise"),
        ("Noted, it's in your calendar", "claim"),
        ("I've added milk to your shopping list.", "claim"),
        ("Your appointment has been scheduled for Monday.", "claim"),
        ("Reminder set for 9!", "claim"),
        ("Done, I saved it.", "claim"),
        ("Ich habe den Termin am 3. Mai eingetragen.", "claim"),
        ("Ist eingetragen!", "claim"),
        ("Das steht jetzt in deinem Kalender.", "claim"),
        ("Erinnerung gestellt.", "claim"),
        ("I've put it in your calendar, anything else?", "claim"),
    ],
)
def test_offers_promises_and_claims_are_told_apart(text, kind):
    assert [act.kind for act in find_acts(text)] == [kind]


@pytest.mark.parametrize(
    "text",
    [
        "I'll be here for you.",
        "That reminds me of a story.",
        "Ich erinnere mich an deinen Hund.",
        "I haven't added it to your calendar.",
        "I can't set a reminder without a time.",
        "Hast du den Termin schon eingetragen?",
        "Is it in your calendar?",
        "I'm sorry your meeting was cancelled.",
        "Set a timer for ten minutes and let the dough rest.",
        "Noted!",
        "Shall I tell you a joke?",
        "Es ist nichts im Kalender eingetragen.",
        "Good that you booked the appointment.",
    ],
)
def test_other_talk_is_no_act(text):
    assert find_acts(text) == []


def test_sentences_add_up_to_the_text_and_keep_dates_whole():
    text = "Am 3. Mai kommt Dr. Weber um 9. Schön, oder?\nJa."
    assert [text[a:b] for a, b in sentence_spans(text)] == ["Am 3. Mai kommt Dr. Weber um 9. ", "Schön, oder?\n", "Ja."]


@pytest.mark.parametrize(
    ("text", "yes"),
    [
        ("Sure, no problem", True), ("Ja, kein Problem", True), ("Yes, don't worry", True), ("ok no worries", True),
        ("Klar, keine Sorge", True), ("yeah, no rush", True), ("I don't mind", True), ("kann nicht schaden", True),
        ("Can't hurt", True), ("no problem", True), ("No, don't worry", False), ("No worries", False),
        ("Don't worry about it", False), ("ok, don't worry about it", False), ("Nein, kein Problem", False),
        ("yeah, no", False), ("oh, no thanks", False), ("ok no need", False), ("ok, don't bother", False),
        ("yeah, no thanks", False), ("Nee, keine Sorge", False),
    ],
)  # fmt: skip
def test_a_negative_word_is_not_always_a_no(text, yes):
    assert yes_or_no(text) is yes


def test_after_a_yes_a_negative_word_may_begin_something_else():
    answer = leading_answer("Yes, don't forget the milk")
    assert (answer.yes, answer.rest) == (True, "don't forget the milk")


@pytest.mark.parametrize(("text", "yes"), [("Yes, cancel it", True), ("Ja, vergiss es", True), ("ok forget it", False)])
def test_echoing_a_removal_is_a_yes_only_if_that_was_asked(text, yes):
    assert (leading_answer(text, removing=True).yes, leading_answer(text).yes) == (yes, False)
