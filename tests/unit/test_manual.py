"""The manual points at things that exist."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))], ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.is_file()
        assert not anchor or anchor in anchors_of(target)


def test_every_promise_names_a_test_that_exists():
    named = re.findall(r"`(\w+/test_\w+\.py)`", (ROOT / "docs" / "guarantees.md").read_text("utf-8"))
    assert named
    assert [name for name in named if not (ROOT / "tests" / name).is_file()] == []


def test_every_source_file_that_the_manual_names_exists():
    root = Path(__file__).parents[2]
    text = "\n".join(page.read_text("utf-8") for page in (root / "README.md", *(root / "docs").rglob("*.md")))
    named = set(re.findall(r"`([a-z_]+/[a-z_/]+\.(?:py|npz|toml))`", text))
    folders = (root, root / "novaberg_app", root / "tests")
    assert {name for name in named if not any((folder / name).exists() for folder in folders)} == set()
