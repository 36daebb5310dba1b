"""setup.cfg names every package that the service imports, and constraints.txt pins it."""

import ast
import configparser
import re
import sys
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parents[2]
OWN = ("novaberg_app", "workers", "migrations")


def names_in(requirements):
    return {re.sub(r"[-_.]+", "-", name).lower() for name in re.findall(r"(?m)^[\w.-]+", requirements)}


def declared():
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg")
    return names_in(setup["options"]["install_requires"])


def imported():
    for path in (path for package in OWN for path in (ROOT / package).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (each.name.partition(".")[0] for each in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module.partition(".")[0]


def test_every_imported_package_is_declared():
    providers, known = packages_distributions(), declared()
    foreign = set(imported()) - set(OWN) - sys.stdlib_module_names
    assert {name for name in foreign if known.isdisjoint(names_in("\n".join(providers[name])))} == set()


def test_every_declared_package_is_pinned():
    assert declared() - names_in((ROOT / "constraints.txt").read_text()) == set()
