"""A program written against a released main keeps working."""

import json
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module", params=sorted(ROOT.glob("tests/fixtures/*/surface.json")), ids=lambda p: p.parent.name)
def surfaces(request, tmp_path_factory):
    """What was released, and what there is now. In a process of its own, since importing the workers wires them."""
    now = tmp_path_factory.mktemp("surface") / "now.json"
    subprocess.run([sys.executable, "-m", "tests.support.public_surface", now], cwd=ROOT, check=True)
    return [json.loads(path.read_text("utf-8")) for path in (request.param, now)]


def test_the_python_names_in_the_manual_import():
    manual = (ROOT / "docs" / "extending.md").read_text("utf-8")
    imports = re.findall(r"^from (\S+) import (.+)", manual, re.MULTILINE)
    assert imports
    for module, names in imports:
        assert all(hasattr(import_module(module), name) for name in names.split(", "))


@pytest.mark.parametrize("kind", ["routes", "commands", "settings", "tasks"])
def test_nothing_released_is_gone(surfaces, kind):
    old, new = surfaces
    assert old[kind]
    assert sorted(set(old[kind]) - set(new[kind])) == []


def test_every_route_keeps_its_fields(surfaces):
    old, new = (surface["fields"] for surface in surfaces)
    lost = {route: set(fields.split()) - set(new.get(route, "").split()) for route, fields in old.items()}
    assert {route: fields for route, fields in lost.items() if fields} == {}
