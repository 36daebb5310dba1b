"""The verifier, without torch, judges as the published model does."""

import json
from pathlib import Path

import pytest

from novaberg_app.errors import VerifierUnavailable
from novaberg_app.nlp.verifier import Verifier
from novaberg_app.nlp.verifier_files import fetch_verifier
from novaberg_app.settings import Settings

# By transformers' AutoModelForSequenceClassification, in 32 bits.
PUBLISHED = json.loads((Path(__file__).parents[1] / "support" / "published_verdicts.json").read_text("utf-8"))


@pytest.fixture(scope="module")
def verifier():
    fetch_verifier(cache := Settings.from_env().cache)
    return Verifier(cache)


@pytest.mark.parametrize("case", PUBLISHED, ids=lambda case: case["sentence"])
def test_it_agrees_with_the_published_model(verifier, case):
    found = verifier.supports(case["evidence"], case["sentence"])
    assert (found.entailed, found.contradicted) == pytest.approx((case["entailed"], case["contradicted"]), abs=0.08)


@pytest.mark.parametrize("text", ["", "\x00\ud800", "語" * 5000])
def test_any_text_gets_a_verdict(verifier, text):
    assert verifier.supports(text, text).verdict in ("entailed", "contradicted", "neither")
    assert 0 <= verifier.judge(text, text, text).true <= 1


@pytest.mark.parametrize(
    ("text", "question", "true", "invented"),
    [
        ("your boy Kit cant have eggs", "what is Kit allergic to", "Kit has to avoid eggs.", "Kit has to avoid milk."),
        ("Du wohnst in Jena.", "wo wohnst du", "In Jena.", "In Jena, mit deinen zwei Katzen."),
        ("You keep bees.", "", "As you keep bees, plant some lavender.", "As you keep goats, plant some clover."),
    ],
)
def test_the_tuned_layers_tell_a_reworded_reply_from_an_invented_one(verifier, text, question, true, invented):
    assert verifier.judge(text, question, true).true > 0.55 > verifier.judge(text, question, invented).true


def test_they_see_that_a_true_reply_does_not_answer(verifier):
    text, question = "Vera is a baker.", "what is Vera's husband called"
    recited = verifier.judge(text, question, text)
    assert recited.true > 0.5 > recited.answers
    assert verifier.judge(text, "what does Vera do for a living").holds > 0.5 > verifier.judge(text, question).holds


def test_without_its_files_it_says_so_and_downloads_nothing(tmp_path):
    with pytest.raises(VerifierUnavailable, match="is not in"):
        Verifier(tmp_path).supports("a", "b")
    assert list(tmp_path.iterdir()) == []
