"""How often time phrases are read right, and how often wrong without saying that something is open.

Usage: python -m benchmarks.dates [DATA_FOLDER] [--show]
"""

import argparse
import json
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from novaberg_app.times import TimePhrase, find_times, warm_up

CHECK_SET = Path(__file__).parent / "data" / "dates.tsv"
SINGLE_VALUES = ("datetimeV2.date", "datetimeV2.time", "datetimeV2.datetime")


@dataclass
class Score:
    cases: int = 0
    right: int = 0
    silently_wrong: int = 0
    misses: list[str] = field(default_factory=list)

    def count(self, sentence: str, found: list[TimePhrase], right: bool) -> None:
        self.cases += 1
        self.right += right
        if not right:
            self.silently_wrong += any(phrase.value and not phrase.open for phrase in found)
            self.misses.append(f"{sentence} -> {[str(phrase.value) for phrase in found]}")


def _spellings(phrase: TimePhrase) -> Iterator[str]:
    if isinstance(phrase.value, datetime):
        yield from (f"{phrase.value:{form}}" for form in ("%Y-%m-%dT%H:%M", "%Y-%m-%d %H:%M:%S", "%H:%M:%S"))
    elif phrase.value:
        yield phrase.value.isoformat()


def _everyday() -> Score:
    score = Score()
    for line in CHECK_SET.read_text(encoding="utf-8").splitlines()[1:]:
        at, sentence, value = line.split("\t")
        found = find_times(sentence, datetime.fromisoformat(at), "Europe/Berlin")
        score.count(sentence, found, not found if value == "-" else len(found) == 1 and value in _spellings(found[0]))
    return score


def _recognizers(file: Path, language: str) -> Score:
    score = Score()
    for case in json.loads(file.read_text(encoding="utf-8-sig")):
        results = case["Results"]
        if len(results) != 1 or results[0]["TypeName"] not in SINGLE_VALUES:
            continue
        values = {value.get("value") for value in (results[0].get("Resolution") or {}).get("values", [])}
        at = datetime.fromisoformat(case.get("Context", {}).get("ReferenceDateTime", "2016-11-07")[:19])
        found = find_times(case["Input"], at, "UTC", language)
        score.count(case["Input"], found, any(not values.isdisjoint(_spellings(phrase)) for phrase in found))
    return score


def measure_dates(data_folder: Path | None = None) -> dict[str, Score]:
    scores = {"everyday sentences": _everyday()}
    if data_folder:
        for name, language in (("english", "en"), ("german", "de")):
            file = data_folder / "recognizers_text" / f"{name}.json"
            scores[f"Recognizers-Text, {name.title()}"] = _recognizers(file, language)
    return scores


def _cpu_milliseconds(text: str, runs: int) -> float:
    at = datetime.fromisoformat("2026-03-11T10:00Z")
    started = time.process_time()
    for _ in range(runs):
        find_times(text, at, "UTC")
    return (time.process_time() - started) * 1000 / runs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_folder", nargs="?", type=Path)
    parser.add_argument("--show", action="store_true", help="list the sentences that were missed")
    arguments = parser.parse_args()
    warm_up()
    for name, score in measure_dates(arguments.data_folder).items():
        right, wrong = score.right / score.cases, score.silently_wrong / score.cases
        print(f"{name}: {score.cases} cases, {right:.1%} right, {wrong:.1%} silently wrong")
        if arguments.show:
            print(*score.misses, sep="\n")
    for name, text, runs in (
        ("no time words", "I really like the way you put that, thank you.", 1000),
        ("one phrase", "Remind me tomorrow at 9 to call the bank.", 1000),
        ("32,000 characters, a number in each sentence", ("We sold 14 of these chairs. " * 1200)[:32_000], 3),
    ):
        print(f"{name}: {_cpu_milliseconds(text, runs):.2f} ms of CPU time")


if __name__ == "__main__":
    main()
