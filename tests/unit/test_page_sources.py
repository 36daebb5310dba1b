"""Rules for the page's files that need no browser."""

import re
from pathlib import Path
from typing import get_args

import pytest

from novaberg_app import web
from novaberg_app.domain.event import EventKind
from novaberg_app.domain.hit import HitKind
from novaberg_app.domain.reading import SECTORS, Emotion, sector_of
from novaberg_app.domain.write import Source, WriteStatus
from novaberg_app.emotion.canon import valence
from novaberg_app.emotion.direction import Direction
from novaberg_app.emotion.vector import Stance
from novaberg_app.pipeline import paths

SCRIPTS = Path(web.__file__).parent / "static" / "js"
REPLY_NODES = [step.name for step in paths.REPLY if isinstance(step, paths.NodeStep)]


def source(name):
    return (SCRIPTS / name).read_text(encoding="utf-8")


def all_code():
    lines = (line for script in SCRIPTS.rglob("*.js") for line in source(script).splitlines())
    return "\n".join(line for line in lines if not line.lstrip().startswith(("//", "/*")))


def test_every_text_has_a_german_one_with_the_same_blanks():
    tables = "".join(re.findall(r"^export const GERMAN = \{$.*?^\};", all_code(), re.MULTILINE | re.DOTALL))
    entries = re.findall(r'^  (?:"([^"]+)"|(\w+)):\s+"([^"]+)",$', tables, re.MULTILINE)
    german = {quoted or bare: translation for quoted, bare, translation in entries}
    assert german.keys() == set(re.findall(r'\bt\(\s*"([^"]+)"', all_code()))
    for english, translation in german.items():
        assert set(re.findall(r"\{\w+\}", english)) == set(re.findall(r"\{\w+\}", translation))


@pytest.mark.parametrize(
    ("kind", "values"),
    {
        "emotion": get_args(Emotion),
        "sector": SECTORS,
        "direction": get_args(Direction),
        "stance": get_args(Stance),
        "kind": get_args(HitKind),
        "source": get_args(Source),
        "status": get_args(WriteStatus),
        "event": get_args(EventKind),
        "node": REPLY_NODES,
        "stage": REPLY_NODES,
    }.items(),
)
def test_the_page_has_words_for_what_the_api_can_say(kind, values):
    block = re.search(rf"^  {kind}: \{{$(.*?)^  \}}", source("words/terms.js"), re.MULTILINE | re.DOTALL)[1]
    assert set(values) <= set(re.findall(r"(\w+): \[", block))


def test_the_radar_has_the_servers_ring():
    ring = re.findall(r'name: "(\w+)", valence: (-?\d), emotions: \["(\w+)", "(\w+)"\]', source("feelings/emotions.js"))
    assert [name for name, *_ in ring] == list(SECTORS)
    for name, sign, *emotions in ring:
        assert {sector_of(emotion) for emotion in emotions} == {name}
        assert valence(emotions[0]) == {"1": "positive", "0": "neutral", "-1": "negative"}[sign]


def test_no_script_turns_text_into_markup_or_code():
    sinks = r"innerHTML|outerHTML|insertAdjacentHTML|document\.write|DOMParser|ContextualFragment|srcdoc|\beval\("
    assert not re.findall(sinks, all_code())
