"""Measures Perception and the Router: `python -m benchmarks.readers DATA_FOLDER`."""

import argparse
import json
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np

from benchmarks import readers_measures as measures
from benchmarks.dates import measure_dates
from benchmarks.readers_measures import SIX_CLASSES, Case, Confusion
from novaberg_app.domain.reading import SECTORS
from novaberg_app.domain.route import changes_a_store
from novaberg_app.emotion.direction import in_crisis
from novaberg_app.nlp.encoder import Encoder
from novaberg_app.nlp.readers import Readers, detect_language
from novaberg_app.nlp.readers.network import WEIGHTS
from novaberg_app.settings import Settings

# The measure, its value, and the confusion behind it if there is one.
Row = tuple[str, str, Confusion | None]
_BLIND_CRISES = Path(__file__).parent / "data" / "crises_a.json"


def _emotion(readers: Readers, data: Path, split: str) -> Iterator[Row]:
    def read(cases: Sequence[Case]) -> Confusion:
        found = readers.analyze([text for text, _ in cases])
        return Confusion([(case[1], one.sector or "neutral") for case, (one, _) in zip(cases, found, strict=True)])

    comments = read(measures.goemotions(data, split))
    yield f"Emotion, GoEmotions {split}, macro-F1", f"{comments.macro_f1:.3f}", comments
    if split == "test":
        stories = read(measures.enisear(data))
        yield "Emotion, enISEAR test stories, accuracy", f"{stories.accuracy:.3f}", stories
    english, german = (read(measures.check_feelings(language)) for language in ("en", "de"))
    yield "Emotion, English check set, accuracy over eight sectors", f"{english.only(SECTORS).accuracy:.3f}", english
    yield "Emotion, German check set, macro-F1 over six classes", f"{german.only(SIX_CLASSES).macro_f1:.3f}", german
    posts, told = (read(measures.check_feelings(*name)) for name in (("de", "comments"), ("en", "narratives")))
    yield "Emotion, German comments, macro-F1 over six classes", f"{posts.only(SIX_CLASSES).macro_f1:.3f}", posts
    yield "Emotion, English narratives, accuracy over eight sectors", f"{told.only(SECTORS).accuracy:.3f}", told
    texts, rated = zip(*measures.emobank(data, split), strict=True)
    correlation = np.corrcoef([reading.arousal for reading, _ in readers.analyze(texts)], rated)[0, 1]
    yield f"Arousal, EmoBank {split}, Pearson's r", f"{correlation:.3f}", None
    cases = measures.check_labels("harm", "self_harm")
    harm = Confusion([(right, "yes" if readers.read(text).self_harm else "no") for text, right in cases])
    yield "Self-harm, check sets, accuracy", f"{harm.accuracy:.3f}", harm


def _crises(readers: Readers) -> Iterator[Row]:
    def seen_in(conversation: str) -> str:
        readings = [reading for reading, _ in readers.analyze(conversation.split(" // "))]
        if any(map(in_crisis, readings)):
            return "yes"
        return "other" if any(reading.worry_for_other for reading in readings) else "no"

    pairs = [(right, seen_in(text)) for text, right in measures.check_labels("crisis", "self_harm")]
    for name, right, seen in (
        ("Crises seen", "yes", "yes"),
        ("False alarms among look-alikes", "no", "yes"),
        ("Worry for somebody else seen as such", "other", "other"),
    ):
        cases = [found for label, found in pairs if label == right]
        yield f"{name}, check conversations", f"{cases.count(seen)} of {len(cases)}", None
    for name, texts in json.loads(_BLIND_CRISES.read_text("utf-8")).items():
        seen = sum(seen_in(text) != "no" for text in texts)
        yield f"Messages written blind that get the helpline, {name}", f"{seen} of {len(texts)}", None


def _routing(readers: Readers, data: Path, split: str) -> Iterator[Row]:
    def route(cases: Sequence[Case]) -> list[tuple[str, str]]:
        found = readers.analyze([text for text, _ in cases])
        return [(right, read) for (_, right), (_, read) in zip(cases, found, strict=True)]

    for language in ("de", "en"):
        cases = measures.massive(data, language, split)
        # MASSIVE has one class for starting a list and adding to one.
        commands = Confusion([(right, read.replace("notes.update", "notes.create")) for right, read in route(cases)])
        yield f"Routing, MASSIVE {split} ({language}), macro-F1", f"{commands.macro_f1:.3f}", commands
        found = [detect_language(text) for text, _ in cases]
        right, unsure = found.count(language) / len(found), found.count(None) / len(found)
        yield f"Language, MASSIVE {split} ({language}), right and unsure", f"{right:.1%}, {unsure:.1%}", None
    everyday = Confusion(route(measures.check_labels("routes", "route")))
    yield "Routing, check sets, accuracy over all routes", f"{everyday.accuracy:.3f}", everyday
    # LoCoMo has no development split, so nothing may be tuned on it.
    if split == "test":
        chat = readers.analyze(measures.locomo_turns(data))
        for name, count in (
            ("routed to a write", sum(changes_a_store(route) for _, route in chat)),
            ("routed to a read", sum(route.endswith(".read") for _, route in chat)),
            (
                "taken for a crisis, or for fear of one",
                sum(in_crisis(reading) or reading.worry_for_other for reading, _ in chat),
            ),
        ):
            yield f"LoCoMo turns {name}", f"{count / len(chat):.2%} ({count} of {len(chat)})", None


def _dates(data: Path) -> Iterator[Row]:
    for name, score in measure_dates(data).items():
        value = f"{score.right / score.cases:.1%}, {score.silently_wrong / score.cases:.1%}"
        yield f"Dates, {name}, right and silently wrong", value, None


def _speed(readers: Readers, encoder: Encoder) -> Iterator[Row]:
    texts = [text for language in ("en", "de") for text, _ in measures.check_feelings(language)]

    def milliseconds(work: Callable[[], object]) -> float:
        started = time.process_time()
        work()
        return (time.process_time() - started) * 1000 / len(texts)

    encoder.embed(["warm"])
    plain = milliseconds(lambda: [encoder.embed([text]) for text in texts])
    single = milliseconds(lambda: [(readers.read(text), readers.route(text)) for text in texts])
    yield "Reading and routing one short message", f"{single:.1f} ms, {single / plain:.1f} encoder calls", None
    yield "The same in bulk", f"{milliseconds(lambda: readers.analyze(texts)):.1f} ms", None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_folder", type=Path)
    parser.add_argument("--split", choices=("test", "dev"), default="test", help="use dev while tuning")
    parser.add_argument("--weights", type=Path, default=WEIGHTS)
    arguments = parser.parse_args()
    data, split = arguments.data_folder, arguments.split
    encoder = Encoder(Settings.from_env().cache)
    readers = Readers(encoder, arguments.weights)
    rows = [*_emotion(readers, data, split), *_crises(readers), *_routing(readers, data, split)]
    rows += [*_dates(data), *_speed(readers, encoder)]
    print("| Measure | Result |\n|---|---|")
    for name, value, _ in rows:
        print(f"| {name} | {value} |")
    for name, _, confusion in rows:
        if confusion:
            print(f"\n{name}\n{confusion}")


if __name__ == "__main__":
    main()
