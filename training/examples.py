"""Labelled texts, and the reader of the model-labelled files in training/data."""

import random
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from novaberg_app.domain.reading import EMOTIONS, SECTORS, sector_of
from novaberg_app.nlp.readers.labels import HEADS

DATA = Path(__file__).parent / "data"

# Each head maps to the labels that would be right; a head that is left out is not trained by the example.
Labels = dict[str, tuple[str, ...]]


@dataclass(frozen=True)
class Example:
    text: str
    labels: Labels = field(default_factory=dict)
    arousal: float | None = None
    language: str = "en"


def emotions_in(*sectors: str) -> tuple[str, ...]:
    return tuple(emotion for emotion in EMOTIONS if (sector_of(emotion) or "neutral") in sectors)


def model_labelled(folder: str, pattern: str = "*") -> list[Example]:
    return [example for path in sorted((DATA / folder).glob(f"{pattern}.txt")) for example in _read(path)]


def from_patterns(each: int, rng: random.Random) -> Iterator[Example]:
    """Every wording in patterns.toml, filled in `each` times."""
    for language, table in tomllib.loads((DATA / "patterns.toml").read_text("utf-8-sig")).items():
        for route, patterns in table["routes"].items():
            labels: Labels = {"route": (route,), "self_harm": ("no",)}
            if route != "chat":
                labels["emotion"] = ("neutral",)
            for pattern in patterns * each:
                yield Example(_filled(pattern, table["fill"], rng), labels, language=language)


def _filled(pattern: str, fill: dict[str, list[str]], rng: random.Random) -> str:
    text = re.sub(r"\{(\w+)\}", lambda slot: rng.choice(fill[slot[1]]), pattern)
    return text[0].upper() + text[1:]


def _read(path: Path) -> Iterator[Example]:
    """`## head=label ...` sets labels for the rest of the file, and `# head=label ...` up to the next such line."""
    language = path.suffixes[0].lstrip(".")
    general: dict[str, str] = {}
    section: dict[str, str] = {}
    for line in path.read_text("utf-8-sig").splitlines():
        if line.startswith("#"):
            section = dict(pair.split("=") for pair in line.lstrip("#").split())
            if line.startswith("##"):
                general = section
        elif line.strip():
            yield _example(line, general | section, language)


def _example(text: str, given: dict[str, str], language: str) -> Example:
    labels = {head: tuple(value.split("|")) for head, value in given.items() if head != "arousal" and value != "?"}
    if sectors := labels.pop("sector", None):
        if not set(sectors) <= {*SECTORS, "neutral"}:
            raise ValueError(f"Unknown sector in {sectors}")
        labels["emotion"] = emotions_in(*sectors)
    for head, allowed in labels.items():
        if not set(allowed) <= set(HEADS[head]):
            raise ValueError(f"Unknown {head} in {allowed}")
    return Example(text, labels, float(given["arousal"]) if "arousal" in given else None, language)
