"""A program written against a released main keeps working."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module", params=sorted(ROOT.glob("tests/fixtures/*/surface.json")), ids=lambda p: p.parent.name)
def surfaces(request, tmp_path_factory):
    """What was released, and what there is now. In a process of its own, since importing the workers wires them."""
    now = tmp_path_factory.mktemp("surface") / "now.json"
    subprocess.run([sys.executable, "-m", "tests.support.public_surface", now, request.param], cwd=ROOT, check=True)
    return [json.loads(path.read_text("utf-8")) for path in (request.param, now)]


def takes_every_call(old, new):
    old, new = old.split(), new.split()
    in_place = [[name.rstrip("=") for name in names if not name.startswith("*")] for names in (old, new)]
    known, required = ({name.strip("*=") for name in names} for names in (new, (n for n in old if "=" not in n)))
    return (
        in_place[1][: len(in_place[0])] == in_place[0]
        and all(name.strip("*=") in known for name in old)
        and all(name.strip("*") in required for name in new if "=" not in name and "..." not in name)
    )


@pytest.mark.parametrize(
    ("new", "fits"),
    [("a b= c= *d=", True), ("a= b= d=", True), ("a b *d=", False), ("b= a *d=", False), ("a b=", False),
     ("a b= *d= *e", False), ("a *b= *d=", False)],
)  # fmt: skip
def test_parameters_may_grow_but_not_move_vanish_or_become_required(new, fits):
    assert takes_every_call("a b= *d=", new) is fits


def test_every_released_name_imports_and_takes_its_parameters(surfaces):
    old, new = (surface["names"] for surface in surfaces)
    assert sorted(old.keys() - new.keys()) == []
    changed = {name: (was, new[name]) for name, was in old.items() if was is not None and new[name] != was}
    assert {name: both for name, both in changed.items() if both[1] is None or not takes_every_call(*both)} == {}


@pytest.mark.parametrize("kind", ["routes", "commands", "settings", "tasks"])
def test_nothing_released_is_gone(surfaces, kind):
    old, new = surfaces
    assert old[kind]
    assert sorted(set(old[kind]) - set(new[kind])) == []


def test_every_route_keeps_its_fields(surfaces):
    old, new = (surface["fields"] for surface in surfaces)
    lost = {route: set(fields.split()) - set(new.get(route, "").split()) for route, fields in old.items()}
    assert {route: fields for route, fields in lost.items() if fields} == {}
