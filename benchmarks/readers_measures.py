"""The sets that the readers are measured on, and the arithmetic of the measures."""

import csv
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from novaberg_app.domain.reading import sector_of
from training import corpora
from training.examples import Example, model_labelled

# A text and its right class.
Case = tuple[str, str]

SIX_CLASSES = ("joy", "fear", "surprise", "sadness", "disappointment", "anger")


@dataclass(frozen=True)
class Confusion:
    """Pairs of the right class and the one that was read."""

    pairs: Sequence[tuple[str, str]]

    def only(self, classes: Sequence[str]) -> "Confusion":
        return Confusion([pair for pair in self.pairs if pair[0] in classes])

    @property
    def accuracy(self) -> float:
        return sum(right == read for right, read in self.pairs) / len(self.pairs)

    @property
    def macro_f1(self) -> float:
        rights, reads = Counter(right for right, _ in self.pairs), Counter(read for _, read in self.pairs)
        hits = Counter(right for right, read in self.pairs if right == read)
        return sum(2 * hits[name] / (rights[name] + reads[name]) for name in rights) / len(rights)

    def __str__(self) -> str:
        counts = Counter(self.pairs)
        columns = sorted({name for pair in self.pairs for name in pair})
        lines = [f"{'right / read':>21}" + "".join(f"{number:>5}" for number in range(1, len(columns) + 1))]
        for number, right in enumerate(columns, 1):
            lines.append(f"{right:>18} {number:>2}" + "".join(f"{counts[right, read] or '.':>5}" for read in columns))
        return "\n".join(lines)


def _sector(emotions: Sequence[str]) -> str:
    return sector_of(emotions[0]) or "neutral"


def _by_sector(examples: Sequence[Example]) -> list[Case]:
    return [(example.text, _sector(example.labels["emotion"])) for example in examples]


def goemotions(data: Path, split: str) -> list[Case]:
    cases = []
    for text, names in corpora.goemotions_rows(data, split):
        sectors = {_sector(corpora.GOEMOTIONS[name][0]) if name in corpora.GOEMOTIONS else "" for name in names}
        if len(sectors) == 1 and "" not in sectors:
            cases.append((text, sectors.pop()))
    return cases


def enisear(data: Path) -> list[Case]:
    return _by_sector(list(corpora.enisear(data, "test")))


def check_feelings(language: str, name: str = "feelings") -> list[Case]:
    return _by_sector(model_labelled("check", f"{name}.{language}"))


def check_labels(name: str, head: str) -> list[Case]:
    return [(example.text, example.labels[head][0]) for example in model_labelled("check", f"{name}.*")]


def massive(data: Path, language: str, split: str) -> list[Case]:
    return [(example.text, example.labels["route"][0]) for example in corpora.massive(data, language, split)]


def locomo_turns(data: Path) -> list[str]:
    conversations = json.loads((data / "locomo/locomo10.json").read_text("utf-8-sig"))
    sessions = (part for one in conversations for part in one["conversation"].values() if isinstance(part, list))
    return [turn["text"] for session in sessions for turn in session]


def emobank(data: Path, split: str) -> list[tuple[str, float]]:
    with (data / "emobank/emobank.csv").open(encoding="utf-8-sig", newline="") as lines:
        return [(row["text"], float(row["A"])) for row in csv.DictReader(lines) if row["split"] == split]
