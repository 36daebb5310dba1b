import re
from pathlib import Path

from novaberg_app.cli.connection import KEY_VARIABLE
from novaberg_app.settings import Settings

REFERENCE = Path(__file__).parents[2] / "docs" / "settings.md"


def test_the_reference_has_one_row_for_each_setting():
    rows = re.findall(r"^\| `(NOVABERG_\w+)` \|", REFERENCE.read_text(encoding="utf-8"), re.MULTILINE)
    assert sorted(rows) == sorted([*Settings().as_variables(), KEY_VARIABLE])


def test_children_get_the_same_settings_through_variables():
    for settings in (Settings(), Settings(port=9000, llm_pause=0.0, llm_key="sesame", home=Path("/my home"))):
        assert Settings.from_env(settings.as_variables()) == settings
