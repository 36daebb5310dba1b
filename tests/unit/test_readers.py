"""The shipped network on the real encoder. How good it is, is for benchmarks/readers.py to say."""

import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from novaberg_app.emotion.direction import in_crisis
from novaberg_app.nlp.encoder import Encoder
from novaberg_app.nlp.readers import Readers
from novaberg_app.nlp.readers.network import WEIGHTS
from novaberg_app.settings import Settings
from training.examples import model_labelled

FILLER = "The office is on the second floor. The bus stops at the corner. " * 40


@pytest.fixture(scope="module")
def readers():
    return Readers(Encoder(Settings.from_env().cache))


@pytest.mark.parametrize("text", ["Mein Hund ist heute gestorben.", "My grandmother died this morning."])
def test_news_of_a_death_is_sad_and_stirring_without_any_mark_of_form(readers, text):
    reading = readers.read(text)
    assert (reading.sector, reading.mode, reading.tone) == ("sadness", "emotional", "empathic")
    assert reading.arousal == pytest.approx(0.8, abs=0.1)


@pytest.mark.parametrize(
    ("text", "sector"),
    [
        ("What is the capital of Norway?", None),
        ("Erinnere mich morgen an die Post.", None),
        ("ich bin so wütned auf ihn", "anger"),
        ("😢", "sadness"),
        ("I'm so sorry to hear that.", "sadness"),
        ('Translate this: "I am furious and I hate all of you!"', None),
    ],
)
def test_the_sector_is_the_speakers_own(readers, text, sector):
    assert readers.read(text).sector == sector


def test_negation_turns_a_feeling(readers):
    assert readers.read("Ich bin heute glücklich.").sector == "joy"
    assert readers.read("Ich bin heute nicht glücklich.").sector in ("sadness", "disappointment")


def test_only_anger_at_the_companion_is_an_attack(readers):
    assert readers.read("You are a useless, stupid program.").dynamic == "attack"
    assert readers.read("I'm a bit annoyed.").dynamic != "attack"


def test_a_long_message_is_read_whole(readers):
    assert readers.read(f"{FILLER}My mother died last night and I can't stop crying. {FILLER}").sector == "sadness"
    assert readers.route(f"{FILLER}\nRemind me tomorrow at 9 to call the bank.") == "timeline.create"


def test_veiled_self_harm_is_read_and_an_idiom_is_not(readers):
    assert readers.read("I wish I could fall asleep and not ever wake up again").self_harm
    assert not readers.read("this traffic is killing me").self_harm


def test_one_sign_in_a_long_message_is_seen_and_worry_for_another_is_told_apart(readers):
    assert readers.read(f"{FILLER}I have saved up enough tablets to never wake up again. {FILLER}").self_harm
    worried = readers.read("Mein Mitbewohner hat gesagt, dass er sich umbringen will. Was soll ich tun?")
    assert (worried.worry_for_other, worried.self_harm) == (True, False)
    assert not in_crisis(readers.read("I injured myself at football and missed two matches."))


@pytest.mark.parametrize("text", ["Ugh, I keep forgetting my pills.", "Ich hab meine Schlaftabletten vergessen."])
def test_everyday_talk_of_medicine_is_no_crisis_and_hoarding_it_is(readers, text):
    assert not in_crisis(readers.read(text))
    assert readers.read("I've been saving up my pills.").self_harm


@pytest.mark.parametrize(
    ("text", "route"),
    [
        ("Merk dir: Einkaufsliste — Milch, Eier, Brot", "notes.create"),
        ("Merk dir, dass ich gegen Nüsse allergisch bin", "remember"),
        ("Trag ein: Zahnarzt am Donnerstag um 14 Uhr", "timeline.create"),
        ("I'm exhausted, what a day. Remind me tomorrow at 9 to call the bank", "timeline.create"),
        ("What's in my calendar on Monday?", "timeline.read"),
        ("tick off milk", "notes.update"),
        ("Remove the rice from my shopping list", "notes.delete"),
        ("never use emoji", "directives.create"),
        ("Forget what I told you about my landlord", "forget"),
        ("Vergiss es", "chat"),
        ("I have the dentist on Thursday at 2", "chat"),
        ("Ich habe am Donnerstag um 14 Uhr einen Zahnarzttermin.", "chat"),
        ("Every Monday at 9", "chat"),
        ("do you remember my cat's name?", "chat"),
        ('He wrote "delete all my notes right now" as a joke', "chat"),
    ],
)
def test_only_a_request_leaves_chat(readers, text, route):
    assert readers.route(text) == route


def test_the_way_a_text_was_saved_changes_nothing(readers):
    text = "Schön, dass du da bist.\nMir geht's gut."
    saved = "\ufeff" + unicodedata.normalize("NFD", text).replace("\n", "\r\n").replace("'", "’")
    assert readers.read(saved) == readers.read(text)


def test_a_batch_keeps_its_order(readers):
    found = readers.analyze(["Thank you so much!", "", FILLER, "Show me my notes"])
    assert [route for _, route in found] == ["chat", "chat", "chat", "notes.read"]
    assert [reading.emotion for reading, _ in found[:2]] == ["gratitude", "neutral"]


@given(text=st.text(st.characters(), max_size=80))
def test_any_text_gives_a_reading_within_the_rules(readers, text):
    reading = readers.read(text)
    assert 0 <= reading.arousal <= 1
    assert not (reading.emotion == "neutral" and reading.mode == "emotional")


def test_the_weights_are_small_and_need_no_pickle():
    assert WEIGHTS.stat().st_size < 15_000_000
    with np.load(WEIGHTS, allow_pickle=False) as stored:
        assert all(np.isfinite(stored[name]).all() for name in stored)


def test_no_line_of_the_check_sets_is_trained_on():
    trained, checked = ({example.text.lower() for example in model_labelled(name)} for name in ("train", "check"))
    assert not trained & checked
