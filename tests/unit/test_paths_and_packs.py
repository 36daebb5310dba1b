"""The paths and the language packs keep their shape."""

import ast
import re
import tomllib
from collections import Counter
from pathlib import Path

import pytest

from novaberg_app import packs
from novaberg_app.pipeline import diagram, paths

ROOT = Path(__file__).parents[2]
SOURCE = ROOT / "novaberg_app"
PACKS = SOURCE / "packs"
# These match what programs write, such as a traceback or a server's error, and belong to no pack.
READING_PROGRAMS = {
    "clients/transcript.py", "embedded/backup.py", "embedded/runtime/files.py", "formats/open_webui.py",
    "llm/base_client.py", "nlp/readers/passages.py",
}  # fmt: skip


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
@pytest.mark.parametrize("file", ["requests.toml", "times.toml", "words.toml"])
def test_every_word_of_a_pack_is_a_pattern_that_matches_something(language, file):
    sections = tomllib.loads(packs.read_file(language, file))
    patterns = [each for section in sections.values() for options in section.values() for each in options]
    assert patterns
    assert [each for each in patterns if re.fullmatch(each, "")] == []


@pytest.mark.parametrize("language", packs.LANGUAGES)
def test_a_section_stands_in_one_file(language):
    sections = Counter(
        name for path in (PACKS / language).glob("*.toml") for name in tomllib.loads(path.read_text("utf-8"))
    )
    assert [name for name, count in sections.items() if count > 1] == []


def test_a_blank_is_filled_by_code_or_else_by_the_entry_of_that_name_in_all_languages():
    assert packs.alternatives("notes.needed", "en", lacking="out of") == (r"\bout of (?!to\b)([^,.!?]+)",)
    assert f"(?:{packs.words('notes.lacking')})" in packs.words("notes.needed", "en")


def test_the_source_and_the_packs_name_the_same_entries():
    named, whole_sections = set(), set()
    for path in SOURCE.rglob("*.py"):
        source = path.read_text("utf-8")
        named |= set(re.findall(r"""packs\.(?:words|alternatives)\(\s*["']([\w.]+)["']""", source))
        whole_sections |= set(re.findall(r"""packs\.(?:meanings\(|words\(f|alternatives\(f)["'](\w+)""", source))
        for variable, section in re.findall(r'(\w+) = packs\.Words\("(\w+)"\)', source):
            named |= {f"{section}.{name}" for name in re.findall(rf"\b{variable}\.(\w+)", source)}
    sections = [each for path in PACKS.glob("*/*.toml") for each in tomllib.loads(path.read_text("utf-8")).items()]
    entries = {f"{section}.{name}" for section, names in sections for name in names}
    blanks = {
        blank if "." in blank else f"{section}.{blank}"
        for section, names in sections
        for blank in re.findall(r"\{([a-z_][\w.]*)\}", str(names))
    }
    assert "notes.needed" in named
    assert named - entries == set()
    assert {each for each in entries - named - blanks if each.partition(".")[0] not in whole_sections} == set()


def patterns_in(source):
    """Yield the strings that are handed to a matching function, or that look like a regular expression."""
    takes_a_pattern = re.compile(r"re\.\w+|rx|has|starts|is_only|drop\w*|fits|rule|before|after")
    nodes = list(ast.walk(ast.parse(source)))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    for node in nodes:
        if isinstance(node, ast.Call) and node.args and takes_a_pattern.fullmatch(name := ast.unparse(node.func)):
            pattern = node.args[-1 if name in ("before", "after") else 0]
            parts = pattern.values if isinstance(pattern, ast.JoinedStr) else [pattern]
            yield from (part.value for part in parts if isinstance(part, ast.Constant) and isinstance(part.value, str))
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in docstrings:
            yield from [node.value] if re.search(r"\w\|\w|\(\?[:=!<]|\\[bw]", node.value) else []


def words_in(source):
    """Return the common words and the words with an umlaut that the patterns of a module hold."""
    common = {word for language in packs.LANGUAGES for word in packs.read_file(language, "common.txt").split()}
    syntax = re.compile(r"\\.|\[[^\]]*\]|\(\?P<\w+>|\(\?[a-z]+[:)]")
    found = (word for each in patterns_in(source) for word in re.findall(r"[^\W\d]{2,}", syntax.sub(" ", each).lower()))
    return {word for word in found if word in common or re.search("[äöüß]", word)}


def test_words_are_found_in_patterns_and_nowhere_else():
    source = r"""has("the", text); ENDING = rf"{x}(?:und|größer)"; rx(r"(?P<when>[a-zäöü]+)"); say("and so on")"""
    assert words_in(source) == {"the", "und", "größer"}


def test_no_pattern_in_the_source_holds_german_or_english():
    found = {path.relative_to(SOURCE).as_posix(): words_in(path.read_text("utf-8")) for path in SOURCE.rglob("*.py")}
    excused = READING_PROGRAMS
    assert {name: words for name, words in found.items() if words and name not in excused} == {}
