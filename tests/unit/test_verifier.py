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


def test_without_its_files_it_says_so_and_downloads_nothing(tmp_path):
    with pytest.raises(VerifierUnavailable, match="is not in"):
        Verifier(tmp_path).supports("a", "b")
    assert list(tmp_path.iterdir()) == []
