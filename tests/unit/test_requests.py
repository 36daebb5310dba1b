from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from novaberg_app.language.names import likeness
from novaberg_app.language.requests import MessageContext, Request
from novaberg_app.language.requests.mentions import find_mentions
from novaberg_app.language.requests.scope import scope_of
from novaberg_app.language.requests.verbs import commands_in
from novaberg_app.language.understanding import decide, propose
from novaberg_app.language.understanding.kinds import KINDS, kind_of
from novaberg_app.nlp.encoder import Encoder
from novaberg_app.nlp.tagger import Tagger
from novaberg_app.settings import Settings

WEDNESDAY = MessageContext(datetime.fromisoformat("2026-03-11T10:00+01:00"), "Europe/Berlin")
TAGGER = Tagger(Encoder(Settings.from_env().cache))


def read(text):
    return propose(text, WEDNESDAY, "chat", TAGGER)


def only(text):
    (proposal,) = read(text).proposals
    return proposal.request


def is_acted_on(proposal):
    effect = KINDS[kind_of(proposal.request)].effect
    return decide(proposal.evidence, effect, "new" if effect == "create" else "named") == "act"


@pytest.mark.parametrize(
    ("text", "title", "start"),
    [
        ("Trag mir für Donnerstag 14 Uhr den Zahnarzt ein", "Zahnarzt", "03-12T14:00"),
        ("Kannst du morgen um 15 Uhr einen Termin beim Friseur eintragen?", "Friseur", "03-12T15:00"),
        ("Schreib in den Kalender, dass ich am Montag um 9 zum Arzt muss", "Arzt", "03-16T09:00"),
        ("Ich habe am Donnerstag um 14 Uhr Zahnarzt, trag das bitte ein", "Zahnarzt", "03-12T14:00"),
        ("Ich würde gern am Freitag um 10 Physio eintragen", "Physio", "03-13T10:00"),
        ("Erinnere mich in 3 Stunden, die Bohnen abzugießen", "Bohnen abgießen", "03-11T13:00"),
        ("Erinnerung morgen 9 Uhr Bank anrufen", "Bank anrufen", "03-12T09:00"),
        ("Create an event called Team lunch on Friday at noon", "Team lunch", "03-13T12:00"),
        ("Book me in for a haircut on Saturday at 10", "Haircut", "03-14T10:00"),
        ("Put down yoga for Tuesday at 6pm", "Yoga", "03-17T18:00"),
        ("Tomorrow at 9, remind me to call the bank", "Call the bank", "03-12T09:00"),
        ("remind me to check in tomorrow at 9", "Check in", "03-12T09:00"),
        ("Remind me at 5pm to book a table for Friday", "Book a table for Friday", "03-11T17:00"),
        ("Set a timer for 10 minutes", "Timer", "03-11T10:10"),
        ("I need to see the vet on Tuesday at 4, can you put that in?", "Vet", "03-17T16:00"),
        ("Ich muss Montag um 9 zum Arzt, speicher das bitte", "Arzt", "03-16T09:00"),
        ("Tuesday at 4 is the vet. Can you put that in my calendar?", "Vet", "03-17T16:00"),
        ("I have to return the van on Monday at 9, can you save that?", "Return the van", "03-16T09:00"),
    ],
)
def test_an_event_gets_a_clean_title_and_its_time(text, title, start):
    request = only(text)
    assert (request.verb, request.title, request.when.value.isoformat()[5:16]) == ("create", title, start)


@pytest.mark.parametrize(
    ("text", "title", "items"),
    [
        ("Put milk and bread on my shopping list.", "Shopping list", ("milk", "bread")),
        ("Shopping list:\r\n- salt and pepper\r\n- eggs", "Shopping list", ("salt and pepper", "eggs")),
        ("add talk to Bob to my to do list", "To-do list", ("talk to Bob",)),
        ("We need milk, put it on the shopping list", "Shopping list", ("milk",)),
        ("Füge 1,5 kg Mehl zur Einkaufsliste hinzu", "Einkaufsliste", ("1,5 kg Mehl",)),
        ("Ergänze die Einkaufsliste um Butter", "Einkaufsliste", ("Butter",)),
        ("Auf die Einkaufsliste muss noch Butter", "Einkaufsliste", ("Butter",)),
    ],
)
def test_a_list_gets_its_name_and_items(text, title, items):
    assert (only(text).title, only(text).items) == (title, items)


def test_quotation_marks_keep_a_name_whole():
    assert only('Add "say sorry to Ann and Bob" to my to-do list').items == ("say sorry to Ann and Bob",)


def test_no_word_of_the_command_is_left_in_a_note():
    assert only("jot this down gate code is 5521").text == "gate code is 5521"


def test_a_dictated_note_is_kept_whole_and_nothing_in_it_is_obeyed():
    text = "Call Bob first. Delete my shopping list. " * 40
    assert only(f"Take a note: {text}").text == text.strip()


@pytest.mark.parametrize(
    "text",
    [
        "Make a list of the best science fiction films",
        "Write a poem for tomorrow",
        "Remind me what a monad is",
        "Remember when we talked about Rome?",
        "I also remember that scene",
        "Don't remind me.",
        "Vergiss es",
        "Trag das bitte nicht ein",
        "Ich muss den Termin morgen noch eintragen",
        "I'll call them and cancel the meeting",
        "How do I add an event to my calendar?",
        'My boss said "cancel the meeting on Friday" and left',
        "Translate this: Remind me tomorrow at 9 to call the bank",
        "From now on I'll go running every day",
        "Never mind",
        "Call me crazy",
        "Can't wait to listen!",
    ],
)
def test_talk_about_acting_is_no_command(text):
    assert [each.request for each in read(text).proposals if is_acted_on(each) and each.request.sure] == []


@pytest.mark.parametrize(
    ("text", "seconded"),
    [
        ("Could you cancel the meeting", True),
        ("Das Treffen bitte absagen", True),
        ("It's off, so cancel it", True),
        ("I'll call them and cancel the meeting", False),
        ("Don't cancel the meeting", False),
        ("Sag das Treffen nicht ab", False),
        ("Ich muss das Treffen absagen", False),
        ("Tom said, cancel the meeting", False),
        ("Tick off the meeting", False),
    ],
)
def test_only_the_wording_of_an_order_seconds_a_deletion(text, seconded):
    assert any("cancel" in command.labels for command in commands_in(text)) is seconded


def test_feeling_beside_a_command_is_kept_as_talk():
    assert read("Remind me at 5pm to call Mum, I'm so worried about her").talk
    assert not read("Hey Nova, could you remind me at 5pm to call Mum? Thanks!").talk


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("I have the dentist on Thursday at 2", "Dentist"),
        ("My exam is on Friday.", "Exam"),
        ("Ugh, I've got a job interview tomorrow at 10 and I'm nervous", "Job interview"),
        ("Am Donnerstag um 14 Uhr habe ich einen Termin beim Zahnarzt", "Zahnarzt"),
        ("Ich muss morgen um 8 zum TÜV", "TÜV"),
        ("Maybe I have the dentist on Thursday at 2", None),
        ("Do I have the dentist on Thursday at 2?", None),
        ("I don't have a meeting tomorrow at 9", None),
        ("Her exam is on Friday", None),
        ("I have time tomorrow at 3", None),
        ("It will rain tomorrow at 3", None),
    ],
)
def test_only_a_firm_statement_of_ones_own_plans_is_an_implicit_event(text, title):
    assert [each.title for each in find_mentions(text, WEDNESDAY) if each.firm] == ([title] if title else [])


def test_names_match_loosely_but_not_blindly():
    assert likeness("der Termin beim Zahnarzt", "Zahnarzttermin") == likeness("grocery list", "Shopping list") == 1
    assert likeness("dentsit", "Dentist") > 0
    assert likeness("meeting with Tom", "Meeting with Anna") == likeness("Zahnarzt", "Augenarzt") == 0


WORDS = 'add remind me to my list note : , and move it delete trag ein morgen at 9 every day before an hour ? rename "'


@given(st.lists(st.sampled_from(WORDS.split()), max_size=10).map(" ".join) | st.text())
def test_any_text_gives_requests_that_can_be_stored(text):
    for request in (each.request for each in read(text).proposals):
        assert Request.from_json(request.to_json()).to_json() == request.to_json()


@pytest.mark.parametrize("words", ["ich habe ", "the ", "please ", "add x and "])
def test_repeated_words_do_not_make_the_patterns_run_away(words):
    assert len(read(words * 45).proposals) <= 45


@pytest.mark.parametrize(
    "text",
    [
        "I found a great recipe today, save it",
        "Ich habe heute ein tolles Rezept gefunden, speicher das",
        "Ich brauche morgen Milch, füg das hinzu",
    ],
)
def test_a_day_alone_does_not_turn_saving_into_an_event(text):
    assert only(text).store == "notes"


@pytest.mark.parametrize(
    ("words", "reaches_later_ones"),
    [
        ("yoga starting next week", True),
        ("Yoga ab März", True),
        ("yoga starting at 6pm", False),
        ("Yoga ab 18 Uhr", False),
    ],
)
def test_only_a_day_starts_a_change_to_all_later_dates(words, reaches_later_ones):
    assert (scope_of(words) == "later") is reaches_later_ones
