"""Trains the readers of what Nova knows, and writes their weights: python -m training.knowing DATA_FOLDER"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix, hstack
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

from novaberg_app.nlp.encoder import Encoder
from novaberg_app.nlp.life_readers import labels
from novaberg_app.nlp.life_readers.features import Features, scaled, shortened
from novaberg_app.nlp.life_readers.readers import WEIGHTS
from novaberg_app.nlp.readers.letter_runs import BUCKETS
from novaberg_app.nlp.verifier import STANDINGS, Verifier
from novaberg_app.nlp.verifier_files import fetch_verifier
from novaberg_app.settings import Settings
from training.claims.__main__ import wordings_of
from training.knowing import examples

# The wording's weights are rounded to this, so that the file compresses well.
_STEP = 0.01


@dataclass(frozen=True)
class Lesson:
    name: str
    rows: Sequence[np.ndarray]
    labels: Sequence[int]
    texts: Sequence[str] = ()
    """Those whose wording the reader sees too."""
    freedom: float = 5
    balanced: bool = False
    """Each label weighs the same, however many examples it has."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_folder", type=Path, help="holds massive")
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    parser.add_argument("--validate", action="store_true", help="also prints each reader's cross-validated accuracy")
    arguments, cache = parser.parse_args(), Settings.from_env().cache
    fetch_verifier(cache)
    weights = {}
    for lesson in lessons(Encoder(cache), Verifier(cache), arguments.data_folder):
        weights |= fitted(lesson, validate=arguments.validate)
    np.savez_compressed(arguments.out, allow_pickle=False, **weights)
    print(f"Wrote {arguments.out}")


def lessons(encoder: Encoder, verifier: Verifier, data: Path) -> Iterator[Lesson]:
    features = Features(encoder, verifier)
    yield from _of_single_texts(features, data)
    yield from _of_statements(features, verifier)
    changes = examples.changes(encoder)
    taught, messages = [labels.CHANGES.index(row[0]) for row in changes], [shortened(row[2]) for row in changes]
    pairs = [((message, old), (new, old), (old, new)) for _, old, message, new in changes]
    rows = [features.of_pairs(*each) for each in pairs]
    yield Lesson("change.raw", [row[: len(row) // 3] for row in rows], taught, messages, balanced=True)
    yield Lesson("change.restated", rows, taught, messages, balanced=True)


def _of_single_texts(features: Features, data: Path) -> Iterator[Lesson]:
    for name, pairs, classes in (
        ("purpose", examples.purposes(data), labels.PURPOSES),
        ("tells", examples.telling(), (0, 1)),
        ("sentence", examples.her_sentences(), labels.SENTENCES),
    ):
        texts, taught = [shortened(text) for text, _ in pairs], [classes.index(label) for _, label in pairs]
        meanings = [features.meaning(text) for text in texts]
        yield Lesson(f"{name}.quick", meanings, taught, texts)
        yield Lesson(f"{name}.deep", [*map(features.of_text, texts, meanings)], taught, texts, 10)


def _of_statements(features: Features, verifier: Verifier) -> Iterator[Lesson]:
    lines, rows, tokens, tags = examples.statements(), [], [], []
    for line in lines:
        reading = verifier.read(line.message, line.sentence)
        rows.append(features.of_statement(reading, line.sentence))
        # Only lasting sentences have their values marked.
        for (start, end), state in zip(reading.offsets, scaled(reading.sentence), strict=False):
            if line.standing == "lasting":
                tokens.append(state)
                tags.append(next((labels.TAGS.index(t) for a, b, t in line.spans if start < b and end > a), 0))
    more = [*((*pair, "lasting") for pair in examples.further_lasting()), *examples.copied_whole()]
    further = [features.of_statement(verifier.read(message, sentence), sentence) for message, sentence, _ in more]
    standings = [*(line.standing for line in lines), *(standing for *_, standing in more)]
    yield Lesson("standing", [*rows, *further], [*map(STANDINGS.index, standings)])
    yield Lesson("about", rows, [int(line.about == "them") for line in lines], [line.sentence for line in lines], 20)
    # News is left out: "we moved to Kiel" has a kind, though its label names none.
    typed = [
        at
        for at, line in enumerate(lines)
        if line.standing in ("lasting", "unreal") or (line.standing == "trivial" and at % 2)
    ]
    kinds, sentences = [labels.KINDS.index(lines[at].kind) for at in typed], [lines[at].sentence for at in typed]
    yield Lesson("kind", [rows[at] for at in typed], kinds, sentences, 20)
    yield Lesson("tags", tokens, tags, freedom=10)


def fitted(lesson: Lesson, *, validate: bool = False) -> dict[str, np.ndarray]:
    """The rows are standardised for fitting, and that is folded into the weights."""
    rows = np.array(lesson.rows, np.float32)
    mean, spread = rows.mean(axis=0), (rows.std(axis=0) + 1e-6) * rows.shape[1] ** 0.5 / 1.7
    given, width = (rows - mean) / spread, rows.shape[1]
    if lesson.texts:
        wording = wordings_of(lesson.texts)
        used = np.unique(wording.indices)
        given = hstack([csr_matrix(given), wording[:, used]], format="csr")
    model = LogisticRegression(C=lesson.freedom, max_iter=300, class_weight="balanced" if lesson.balanced else None)
    if validate:
        folds = np.arange(len(rows)) // 20 % 4
        splits = [(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in range(4)]
        print(f"{lesson.name}: {cross_val_score(model, given, lesson.labels, cv=splits).mean():.3f}", flush=True)
    model.fit(given, lesson.labels)
    weights, bias = model.coef_.T, model.intercept_
    if len(bias) == 1:
        weights, bias = np.hstack([0 * weights, weights]), np.r_[0, bias]
    by_row = (weights[:width] / spread[:, None]).astype(np.float16)
    exported = {"meaning": by_row, "bias": (bias - mean @ by_row.astype(np.float32)).astype(np.float32)}
    if lesson.texts:
        exported["wording"] = np.zeros((BUCKETS, len(bias)), np.float16)
        exported["wording"][used] = np.round(weights[width:] / _STEP) * _STEP + 0.0
    return {f"{lesson.name}.{part}": values for part, values in exported.items()}


if __name__ == "__main__":
    main()
