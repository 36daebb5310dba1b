"""The paths and the language packs keep their shape."""

import re
import tomllib
from collections import Counter
from pathlib import Path

import pytest

from novaberg_app import packs
from novaberg_app.pipeline import diagram, paths

ROOT = Path(__file__).parents[2]
PACKS = ROOT / "novaberg_app" / "packs"


def test_the_diagram_in_the_docs_is_the_declared_paths():
    assert (ROOT / "docs" / "paths.md").read_text("utf-8") == diagram.page()


def test_stored_jobs_find_their_steps_at_the_released_places():
    assert {kind: " ".join(step.name for step in paths.JOBS[kind]) for kind in ("nova", "user", "past")} == {
        "nova": "perception enricher ei_calc router planner agent salience dispatcher",
        "user": "salience dispatcher",
        "past": "perception salience dispatcher",
    }


def texts_of(language):
    files = [tomllib.loads(path.read_text("utf-8")) for path in (PACKS / language / "texts").glob("*.toml")]
    return [f"{section}.{name}" for file in files for section, texts in file.items() for name in texts]


@pytest.mark.parametrize("language", packs.LANGUAGES)
def test_a_pack_has_every_english_text_once(language):
    assert [key for key, count in Counter(texts_of(language)).items() if count > 1] == []
    assert set(texts_of("en")) - set(texts_of(language)) == set()


@pytest.mark.parametrize("language", packs.LANGUAGES)
@pytest.mark.parametrize("file", ["words.toml", "times.toml"])
def test_every_word_of_a_pack_is_a_pattern_that_matches_something(language, file):
    sections = tomllib.loads(packs.read_file(language, file))
    patterns = [each for section in sections.values() for options in section.values() for each in options]
    assert patterns
    assert [each for each in patterns if re.fullmatch(each, "")] == []
